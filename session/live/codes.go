package live

import (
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
		code, known := c.codes[string(text)]
		if !known {
			if len(c.spans) == mostCodes || len(c.bytes)+len(text) > mostCodeBytes {
				*c = textCoder{}
				return nil
			}
			code = int64(len(c.spans))
			c.codes[string(text)] = code
			c.spans, c.bytes = append(c.spans, vector.Span(len(c.bytes), len(text))), append(c.bytes, text...)
			c.dict = nil
		}
		c.coded.Data[row] = code
	}
	if c.dict == nil {
		c.dict = &vector.Dictionary{Spans: slices.Clip(c.spans), Bytes: slices.Clip(c.bytes)}
	}
	c.coded.Dict = c.dict
	return &c.coded
}
