package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// jsonRows prints an object for each row, as the elements of an array or as JSON Lines.
type jsonRows struct {
	printer
	keys    [][]byte
	started bool
	compact bytes.Buffer
}

func newJSON(base printer) *jsonRows {
	j := &jsonRows{printer: base}
	// A reader keeps one value of a repeated key, so repeats get a number.
	taken := map[string]bool{}
	for _, field := range j.fields {
		name := field.Name
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", field.Name, n)
		}
		taken[name] = true
		j.keys = append(j.keys, append(appendJSONString(nil, []byte(name)), ':'))
	}
	return j
}

func (j *jsonRows) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		switch {
		case j.Format == JSON && j.started:
			j.buffer = append(j.buffer, ",\n"...)
		case j.Format == JSON:
			j.buffer, j.started = append(j.buffer, "[\n"...), true
		}
		j.buffer = append(j.buffer, '{')
		for i, column := range batch.Cols {
			if i > 0 {
				j.buffer = append(j.buffer, ',')
			}
			j.buffer = append(j.buffer, j.keys[i]...)
			j.appendValue(column, row)
		}
		if j.buffer = append(j.buffer, '}'); j.Format == JSONL {
			j.buffer = append(j.buffer, '\n')
		}
		if err := j.flushIfFull(); err != nil {
			return err
		}
	}
	return j.flush()
}

func (j *jsonRows) Finish() error {
	switch {
	case j.Format == JSON && j.started:
		j.buffer = append(j.buffer, "\n]\n"...)
	case j.Format == JSON:
		j.buffer = append(j.buffer, "[]\n"...)
	}
	return j.flush()
}

func (j *jsonRows) appendValue(v *vector.Vector, row int) {
	switch {
	case v.IsNull(row):
		j.buffer = append(j.buffer, "null"...)
	case v.Type.Array:
		j.buffer = append(j.buffer, '[')
		from, to := vector.SpanBounds(v.Data[row])
		for element := from; element < to; element++ {
			if element > from {
				j.buffer = append(j.buffer, ',')
			}
			j.appendValue(v.Elems, element)
		}
		j.buffer = append(j.buffer, ']')
	case v.Type.Kind == types.BoolKind && v.Data[row] != 0:
		j.buffer = append(j.buffer, "true"...)
	case v.Type.Kind == types.BoolKind:
		j.buffer = append(j.buffer, "false"...)
	case v.Type.Kind == types.JSONKind && j.compacts(v.Text(row)):
		j.buffer = append(j.buffer, j.compact.Bytes()...)
	default:
		j.scratch = textio.Append(j.scratch[:0], v, row, j.zone)
		// NaN and Infinity end in a letter, and JSON has no such numbers.
		if v.Type.IsNumber() && j.scratch[len(j.scratch)-1] <= '9' {
			j.buffer = append(j.buffer, j.scratch...)
		} else {
			j.buffer = appendJSONString(j.buffer, j.scratch)
		}
	}
}

// compacts puts a JSON value on one line in j.compact, if it is valid.
func (j *jsonRows) compacts(value []byte) bool {
	j.compact.Reset()
	return json.Compact(&j.compact, value) == nil
}

func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); {
		c := text[i]
		if isPlain(c) && c != '"' && c != '\\' {
			dst, i = append(dst, c), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		switch i += size; {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', c)
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case drivesTerminal(r):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
