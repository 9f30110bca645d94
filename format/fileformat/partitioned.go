package fileformat

import (
	"slices"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// PartitionKeys returns the places of the fields that the option PARTITION_BY lists. The rows must be written in their order.
func PartitionKeys(fields []types.Field, options []Option) ([]int, error) {
	at := slices.IndexFunc(options, func(o Option) bool { return o.key() == "partition_by" })
	if at < 0 {
		return nil, nil
	}
	keys, err := partitionKeys(fields, options[at])
	return keys, sqlerr.Locate(err, options[at].Pos)
}

func partitionKeys(fields []types.Field, option Option) (keys []int, _ error) {
	names := option.Columns
	if names == nil {
		names = []string{option.Value}
	}
	for _, name := range names {
		key := slices.IndexFunc(fields, func(field types.Field) bool { return field.Name == name })
		if key < 0 {
			key = findField(fields, name)
		}
		switch {
		case key < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, "column %q of PARTITION_BY does not exist", name)
		case slices.Contains(keys, key):
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "column %q specified more than once", name)
		case fields[key].Type.Array || fields[key].Type.IsJSON():
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot partition by column %q of type %s", name, fields[key].Type)
		}
		keys = append(keys, key)
	}
	if len(keys) == len(fields) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "PARTITION_BY must leave a column for the files")
	}
	return keys, nil
}

// partitionedWriter writes a file for each run of rows with the same keys, in Hive's folders, which hold the keys in place of the files.
// As the rows come sorted, one file is open at a time, however many there are.
type partitionedWriter struct {
	settings *settings
	tree     *fileio.Tree
	fields   []types.Field
	keys     []int

	current *fileWriter
	key     []*vector.Vector // of the current file, a row each
}

func (w *partitionedWriter) Write(batch *vector.Batch) error {
	for from := 0; from < batch.Len; {
		if !w.belongs(batch, from) {
			if err := w.nextFile(batch, from); err != nil {
				return err
			}
		}
		to := from + 1
		for to < batch.Len && w.belongs(batch, to) {
			to++
		}
		run := &vector.Batch{Len: to - from}
		for place, column := range batch.Cols {
			if !slices.Contains(w.keys, place) {
				run.Cols = append(run.Cols, column.Slice(from, to))
			}
		}
		if err := w.current.Write(run); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// belongs reports whether a row has the keys of the current file.
func (w *partitionedWriter) belongs(batch *vector.Batch, row int) bool {
	for i, key := range w.key {
		column := batch.Cols[w.keys[i]]
		if column.IsNull(row) != key.IsNull(0) || !key.IsNull(0) && vector.Compare(column, row, key, 0) != 0 {
			return false
		}
	}
	return w.current != nil
}

func (w *partitionedWriter) nextFile(batch *vector.Batch, row int) error {
	if err := w.finishFile(); err != nil {
		return err
	}
	var folders []string
	w.key = nil
	for _, place := range w.keys {
		key := vector.New(w.fields[place].Type)
		if err := key.AppendRange(batch.Cols[place], row, row+1); err != nil {
			return err
		}
		w.key = append(w.key, key)
		folders = append(folders, hiveFolder(w.fields[place].Name, key.Value(0), w.settings.text.Zone))
	}
	var stored []types.Field
	for place, field := range w.fields {
		if !slices.Contains(w.keys, place) {
			stored = append(stored, field)
		}
	}
	output, err := w.tree.Create(folders, "data"+w.settings.extension(), w.settings.wholeCompression())
	if err != nil {
		return err
	}
	w.current, err = newFileWriter(output, w.settings, stored)
	return err
}

func (w *partitionedWriter) finishFile() error {
	if w.current == nil {
		return nil
	}
	return w.current.Commit()
}

func (w *partitionedWriter) Commit() error {
	if err := w.finishFile(); err != nil {
		return err
	}
	return w.tree.Commit()
}

func (w *partitionedWriter) Abort() {
	if w.current != nil {
		w.current.Abort()
	}
	w.tree.Abort()
}
