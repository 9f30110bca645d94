package codec

import "slices"

// Option is a field of a definition that most definitions leave at zero. It is written with its tag, and only if it is set.
// One list of options serves both writing and reading, so a new field takes one line, and older files read it as zero.
type Option struct {
	tag   int // from one, and never used for another field
	set   bool
	write func(*Writer)
	read  func(*Reader)
}

func scalarOption[T comparable](tag int, field *T, write func(*Writer, T), read func(*Reader) T) Option {
	var zero T
	return Option{
		tag:   tag,
		set:   *field != zero,
		write: func(w *Writer) { write(w, *field) },
		read:  func(r *Reader) { *field = read(r) },
	}
}

// BoolOption stores a flag.
func BoolOption(tag int, field *bool) Option {
	return scalarOption(tag, field, (*Writer).Bool, (*Reader).Bool)
}

// TextOption stores a text.
func TextOption(tag int, field *string) Option {
	return scalarOption(tag, field, (*Writer).Text, (*Reader).Text)
}

// IntOption stores a number, or one of a type's constants.
func IntOption[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](tag int, field *T) Option {
	return scalarOption(tag, field, func(w *Writer, n T) { w.Int(int64(n)) }, func(r *Reader) T { return T(r.Int()) })
}

// PointerOption stores what a pointer points at.
func PointerOption[T any](tag int, field **T, write func(*Writer, *T), read func(*Reader) *T) Option {
	return scalarOption(tag, field, write, read)
}

// ListOption stores a list.
func ListOption[T any](tag int, field *[]T, write func(*Writer, T), read func(*Reader) T) Option {
	return Option{
		tag:   tag,
		set:   len(*field) > 0,
		write: func(w *Writer) { List(w, *field, func(item T) { write(w, item) }) },
		read:  func(r *Reader) { *field = ReadList(r, func() T { return read(r) }) },
	}
}

// Options writes the options that are set, and then a zero.
func (w *Writer) Options(options []Option) {
	for _, option := range options {
		if option.set {
			w.Count(option.tag)
			option.write(w)
		}
	}
	w.Count(0)
}

// Options reads what Writer.Options wrote into the options' fields. Format 1 had none.
func (r *Reader) Options(options []Option) {
	if r.Format == 1 {
		return
	}
	for tag := r.Uint(); tag != 0; tag = r.Uint() {
		i := slices.IndexFunc(options, func(option Option) bool { return uint64(option.tag) == tag })
		if r.Require(i >= 0) {
			options[i].read(r)
		}
	}
}
