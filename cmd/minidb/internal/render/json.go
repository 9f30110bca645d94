package render

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
)

// jsonStyle keeps each value on one line and safe for a terminal, and prints timestamps as the other formats do.
var jsonStyle = &textio.JSONStyle{
	Escapes:        jsontext.Escapes{Short: "\n\t", Also: drivesTerminal},
	AppendDocument: appendCompact,
}

func appendCompact(dst, document []byte) []byte {
	out := bytes.NewBuffer(dst)
	_ = json.Compact(out, document) // a json value is valid
	return out.Bytes()
}

// jsonRows prints an object for each row, as the elements of an array or as JSON Lines.
type jsonRows struct {
	printer
	keys    [][]byte
	started bool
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
		j.keys = append(j.keys, append(jsonStyle.AppendString(nil, []byte(name)), ':'))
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
			j.buffer = jsonStyle.Append(j.buffer, column, row, j.zone)
		}
		j.buffer = append(j.buffer, '}')
		if j.Format == JSONL {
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
