package function

import (
	"unicode/utf8"

	"github.com/minidb/minidb/internal/value/vector"
)

// These helpers are for functions that can make far more than they are given, or spend long on one value.
// They charge memory before it is taken, and notice when the statement must stop.

const (
	// laneBytes is what an element takes apart from its text.
	laneBytes = 8
	// maxBatchElements holds the elements that a kernel makes to about as many bytes as its texts.
	maxBatchElements = vector.MaxLength / laneBytes
	// workPerLook is how many bytes, or steps as cheap, may pass between two looks at whether to stop.
	workPerLook = 1 << 20
)

// checkRoom holds a whole batch of texts to the limit of one.
func checkRoom(dst []byte, more int64) error {
	if more > int64(vector.MaxLength-len(dst)) {
		return vector.ErrTooLong
	}
	return nil
}

// claim precedes a result of so many bytes.
func (e *Env) claim(bytes int64) error {
	if err := e.Err(); err != nil {
		return err
	}
	return e.Reserve(bytes)
}

// makeRoom returns dst with the capacity for more bytes.
func (e *Env) makeRoom(dst []byte, more int64) ([]byte, error) {
	if more <= int64(cap(dst)-len(dst)) {
		return dst, nil
	}
	if err := checkRoom(dst, more); err != nil {
		return dst, err
	}
	if err := e.claim(int64(len(dst)) + more); err != nil {
		return dst, err
	}
	return grown(dst, int(more)), nil
}

// grown is slices.Grow, except that it leaves fresh pages untouched. Clearing a gigabyte takes a second that nothing can interrupt.
func grown[T any](list []T, more int) []T {
	if more <= cap(list)-len(list) {
		return list
	}
	return append(make([]T, 0, max(len(list)+more, cap(list)+cap(list)/2)), list...)
}

func (e *Env) appendText(dst []byte, text string) ([]byte, error) {
	dst, err := e.makeRoom(dst, int64(len(text)))
	if err != nil {
		return dst, err
	}
	return append(dst, text...), nil
}

// makeElementRoom gives a vector the capacity for more elements, and for more bytes of their texts.
func (e *Env) makeElementRoom(elements *vector.Vector, more, moreBytes int) error {
	if more <= cap(elements.Data)-len(elements.Data) && moreBytes <= cap(elements.Bytes)-len(elements.Bytes) {
		return nil
	}
	count, bytes := elements.Len()+more, len(elements.Bytes)+moreBytes
	if count > maxBatchElements || bytes > vector.MaxLength {
		return vector.ErrTooLong
	}
	if err := e.claim(int64(laneBytes*count + bytes)); err != nil {
		return err
	}
	elements.Data, elements.Bytes = grown(elements.Data, more), grown(elements.Bytes, moreBytes)
	return nil
}

func (e *Env) addElement(elements *vector.Vector, text string) error {
	if err := e.makeElementRoom(elements, 1, len(text)); err != nil {
		return err
	}
	elements.SetString(addRow(elements), text)
	return nil
}

// inPieces hands a text to f in pieces of whole characters, and looks between them whether to stop.
func (e *Env) inPieces(text string, f func(piece string)) error {
	for len(text) > workPerLook+utf8.UTFMax {
		end := workPerLook
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		f(text[:end])
		text = text[end:]
		if err := e.Err(); err != nil {
			return err
		}
	}
	f(text)
	return nil
}

// watch looks whether to stop once enough work has been done since it last did.
type watch struct {
	env  *Env
	work int
}

func (w *watch) spend(work int) error {
	w.work += work
	if w.work < workPerLook {
		return nil
	}
	w.work = 0
	return w.env.Err()
}

// rowsPerLook returns after how many rows a kernel should look whether to stop: after each, if a value may be long.
func rowsPerLook(args arguments) int {
	const shortRows = 64
	for _, arg := range args {
		for v := arg; v != nil; v = v.Elems {
			if len(v.Bytes) > workPerLook || v.Len() > workPerLook/laneBytes || v.Dict != nil && len(v.Dict.Bytes) > workPerLook {
				return 1
			}
		}
	}
	return shortRows
}
