package trino

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
)

// rows reads Trino's answer into batches.
type rows struct {
	ctx    context.Context
	source *sql.Rows
	batch  *vector.Batch
	cells  []any
	finish *eval.List // makes the result from batch
	result *vector.Batch
}

func newRows(ctx context.Context, source *sql.Rows, sent []types.Type, finish *eval.List, result []types.Type) *rows {
	// A result without columns has one all the same in Trino.
	cells := make([]any, max(len(sent), 1))
	return &rows{ctx: ctx, source: source, batch: vector.NewBatch(sent), cells: cells, finish: finish, result: vector.NewBatch(result)}
}

func (r *rows) Next() (*vector.Batch, error) {
	r.batch.Reset()
	pointers := addresses(r.cells)
	for ; r.batch.Len < vector.DefaultBatchRows && r.source.Next(); r.batch.Len++ {
		if err := r.source.Scan(pointers...); err != nil {
			return nil, failure(r.ctx, err)
		}
		for i, column := range r.batch.Cols {
			value, err := decode(r.cells[i], column.Type)
			if err != nil {
				return nil, err
			}
			if err := column.AppendValue(value); err != nil {
				return nil, err
			}
		}
	}
	if err := r.source.Err(); err != nil {
		return nil, failure(r.ctx, err)
	}
	if r.batch.Len == 0 {
		return nil, nil
	}
	finished, err := r.finish.Eval(r.batch)
	if err != nil {
		return nil, err
	}
	// The views keep the types that the query declared, which tell how a numeric is printed.
	r.result.View(finished, 0, finished.Len)
	return r.result, nil
}

// Close cancels a query that is still running. A failure to do so changes nothing for the caller, and Trino drops
// a query that nobody reads.
func (r *rows) Close() error {
	_ = r.source.Close()
	return nil
}

// decode turns a cell, as the driver gives it, into a value of a type.
func decode(cell any, of types.Type) (vector.Value, error) {
	switch cell := cell.(type) {
	case nil:
		return vector.Null(of), nil
	case []any:
		array := vector.Value{Type: of, Elems: make([]vector.Value, len(cell))}
		for i, element := range cell {
			var err error
			if array.Elems[i], err = decode(element, of.Elem()); err != nil {
				return array, err
			}
		}
		return array, nil
	case time.Time:
		layouts := map[types.Type]string{types.Date: time.DateOnly, types.Time: "15:04:05.999999"}
		return textio.Parse(cell.Format(cmp.Or(layouts[of], "2006-01-02 15:04:05.999999")), of, time.UTC)
	}
	if of != types.Interval {
		return textio.Parse(fmt.Sprint(cell), of, time.UTC)
	}
	micros, err := textio.Parse(fmt.Sprint(cell), types.Int8, time.UTC)
	return vector.Value{Type: of, Lane: micros.Lane % microsPerDay, High: vector.PackMonthsDays(0, int32(micros.Lane/microsPerDay))}, err
}
