package minidb

import (
	"database/sql/driver"
	"io"
	"math"
	"reflect"
	"strings"

	"github.com/minidb/minidb/format/gotypes"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
)

// rows streams a result, a batch at a time.
type rows struct {
	connector *connector
	query     string
	result    *session.Result
	exporter  *gotypes.Exporter
	// batch is our own copy: the engine's is gone once another statement runs on the connection, or the database closes.
	batch *vector.Batch
	next  int
}

var (
	_ driver.RowsColumnTypeDatabaseTypeName = (*rows)(nil)
	_ driver.RowsColumnTypeLength           = (*rows)(nil)
	_ driver.RowsColumnTypePrecisionScale   = (*rows)(nil)
	_ driver.RowsColumnTypeScanType         = (*rows)(nil)
)

func newRows(s *stmt, result *session.Result) *rows {
	columns := make([]types.Type, len(result.Fields))
	for i, field := range result.Fields {
		columns[i] = field.Type
	}
	return &rows{
		connector: s.conn.connector, query: s.query, result: result,
		exporter: gotypes.NewExporter(result.Zone), batch: vector.NewBatch(columns),
	}
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.result.Fields))
	for i, field := range r.result.Fields {
		names[i] = field.Name
	}
	return names
}

func (r *rows) Close() error {
	r.result.Close()
	return nil
}

func (r *rows) Next(dest []driver.Value) error {
	found, err := r.read(dest)
	if !found && err == nil {
		return io.EOF
	}
	return err
}

func (r *rows) read(dest []driver.Value) (found bool, err error) {
	defer export(&err, r.query)
	if r.connector.closed.Load() {
		return false, session.ErrClosed
	}
	for r.next == r.batch.Len {
		batch, err := r.result.Next()
		if batch == nil {
			return false, err
		}
		if err := r.keep(batch); err != nil {
			return false, err
		}
	}
	for i, v := range r.batch.Cols {
		dest[i] = r.exporter.Value(v, r.next)
	}
	r.next++
	return true, nil
}

func (r *rows) keep(batch *vector.Batch) error {
	r.connector.mu.RLock()
	defer r.connector.mu.RUnlock()
	if r.connector.closed.Load() {
		return session.ErrClosed
	}
	r.batch.Reset()
	r.next = 0
	return r.batch.Append(batch)
}

var shortNames = strings.NewReplacer(" without time zone", "", " with time zone", "tz", "character varying", "varchar")

// ColumnTypeDatabaseTypeName returns a name such as BIGINT, VARCHAR, TIMESTAMPTZ or TEXT[].
func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	t := r.result.Fields[i].Type
	return strings.ToUpper(shortNames.Replace(t.Unmodified().String()))
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	return gotypes.ResultType(r.result.Fields[i].Type)
}

func (r *rows) ColumnTypeLength(i int) (int64, bool) {
	switch t := r.result.Fields[i].Type; {
	case !t.HoldsText() && t != types.Bytea:
		return 0, false
	case t.HasLength():
		return int64(t.Length), true
	}
	return math.MaxInt64, true
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	if t := r.result.Fields[i].Type; t.Is(types.NumericKind) && t.Precision > 0 {
		return int64(t.Precision), int64(t.Scale), true
	}
	return 0, 0, false
}
