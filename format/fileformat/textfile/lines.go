package textfile

import (
	"bytes"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// lineFields are the columns of read_lines.
var lineFields = []types.Field{{Name: "line", Type: types.Int8}, {Name: "text", Type: types.Text}}

// IsTableOfLines reports whether fields can take a file's lines: they are one text, or the columns of read_lines.
func IsTableOfLines(fields []types.Field) bool {
	isSame := func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Base() == b.Type && !a.Type.HasLength() }
	return len(fields) == 1 && fields[0].Type.TakesAnyText() || slices.EqualFunc(fields, lineFields, isSame)
}

// fieldsOfLines returns the columns of a relation of lines, given those that are declared.
func fieldsOfLines(declared []types.Field) ([]types.Field, error) {
	switch {
	case declared == nil:
		return lineFields, nil
	case IsTableOfLines(declared):
		return declared, nil
	}
	return nil, sqlerr.New(sqlerr.DatatypeMismatch, "the format lines fills one column of type text").
		WithHint("Name it, as in COPY log (message) FROM. The columns (line bigint, text text) also get the number of each line.")
}

func (c *cursor) nextLines() *vector.Batch {
	k := &c.chunk
	if k.pos == 0 {
		k.replaceInvalid()
	}
	for c.spans = c.spans[:0]; k.pos < k.end && len(c.spans) < c.request.BatchRows; {
		text, _, _ := bytes.Cut(k.data[k.pos:k.end], []byte{k.file.newline})
		end := min(k.end, k.pos+len(text)+1)
		c.spans, k.pos = append(c.spans, vector.Span(k.pos, len(bytes.TrimRight(text, "\r\n")))), end
	}
	c.batch.Len = len(c.spans)
	if c.batch.Len == 0 {
		return nil
	}
	for _, column := range c.batch.Cols {
		column.Resize(c.batch.Len)
		if column.Type.TakesAnyText() {
			column.ShareHeap(&vector.Vector{Bytes: k.data})
			copy(column.Data, c.spans)
			continue
		}
		for row := range column.Data {
			column.Data[row] = int64(c.line + row)
		}
	}
	c.line += c.batch.Len
	return &c.batch
}
