package live

import (
	"bytes"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
)

// A column stops being coded when its dictionary would outgrow either of these.
const (
	mostCodes     = 4096
	mostCodeBytes = 128 << 10
)

// textCoder gives a column of few distinct texts one dictionary, which only grows. Held rows are read from all over
// their shelf, again and again, and a code spares the matcher a second jump through memory to each text.
type textCoder struct {
	codes map[string]int64 // nil for a column that is not coded, or has proved to have too many texts
	spans []int64
	bytes []byte
	dict  *vector.Dictionary
	coded vector.Vector
	// guesses spares most look-ups in codes. It has the code that was last seen with some length, first byte and last two.
	guesses [256]uint16
}

func newTextCoder() *textCoder { return &textCoder{codes: map[string]int64{}} }

// code returns texts as codes, valid until the next call, or nil. Earlier codes keep their meaning in the result's dictionary.
func (c *textCoder) code(texts *vector.Vector) *vector.Vector {
	if c.codes == nil {
		return nil
	}
	if texts.Dict != nil && texts.Dict == c.dict {
		return texts
	}
	c.coded.Type = texts.Type
	c.coded.Resize(texts.Len())
	c.coded.MergeNulls(texts)
	for row := range c.coded.Data {
		var text []byte
		if !texts.IsNull(row) {
			text = texts.Text(row)
		}
		code, fits := c.codeOf(text)
		if !fits {
			*c = textCoder{}
			return nil
		}
		c.coded.Data[row] = code
	}
	if c.dict == nil {
		c.dict = &vector.Dictionary{Spans: slices.Clip(c.spans), Bytes: slices.Clip(c.bytes)}
	}
	c.coded.Dict = c.dict
	return &c.coded
}

// codeOf adds a text that is new, or reports that there is no room for it.
func (c *textCoder) codeOf(text []byte) (code int64, fits bool) {
	var sketch byte
	if n := len(text); n > 1 {
		sketch = byte(n) + 7*text[0] + 41*text[n-2] + 3*text[n-1]
	} else if n == 1 {
		sketch = text[0]
	}
	guess := &c.guesses[sketch]
	if int(*guess) < len(c.spans) {
		from, to := vector.SpanBounds(c.spans[*guess])
		if bytes.Equal(c.bytes[from:to], text) {
			return int64(*guess), true
		}
	}
	code, known := c.codes[string(text)]
	if !known {
		if len(c.spans) == mostCodes || len(c.bytes)+len(text) > mostCodeBytes {
			return 0, false
		}
		code = int64(len(c.spans))
		c.codes[string(text)] = code
		c.spans, c.bytes = append(c.spans, vector.Span(len(c.bytes), len(text))), append(c.bytes, text...)
		c.dict = nil
	}
	*guess = uint16(code)
	return code, true
}
