package executor

import (
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

type scan struct {
	reading rowsource.Reading
	workers int
}

func (r *run) openScan(node *plan.Scan) (source, error) {
	request := rowsource.ScanRequest{Fields: node.Fields, Bounds: node.Bounds, BatchRows: r.BatchRows, Memory: r.Memory}
	reading, err := node.Relation.Open(r.env.Context, request)
	if err != nil {
		return nil, err
	}
	rows := node.Relation.EstimateRows()
	if bounded, ok := reading.(rowsource.BoundedReading); ok {
		rows = min(rows, bounded.MostRows())
	}
	return &scan{reading, r.widthOf(rows)}, nil
}

// widthOf returns how many workers the given number of rows is worth.
func (r *run) widthOf(rows int64) int {
	return int(min(1+max(rows, 0)/int64(batchesPerMorsel*r.BatchRows), int64(r.Threads)))
}

// inputSize is what a node's inputs tell of its size.
type inputSize struct {
	rows    int64 // of the largest
	endless bool
}

// estimateWidth guesses the width of a node without opening it. What may be endless is not read ahead.
func (r *run) estimateWidth(node plan.Node) int {
	if size := r.estimate(node); !size.endless {
		return r.widthOf(size.rows)
	}
	return 1
}

func (r *run) estimate(node plan.Node) *inputSize {
	return prepared(r, node, func() *inputSize {
		e, visited := &inputSize{}, map[*plan.CommonTable]bool{}
		var visit func(node plan.Node)
		visit = func(node plan.Node) {
			switch node := node.(type) {
			case *plan.Scan:
				e.rows = max(e.rows, node.Relation.EstimateRows())
			case *plan.Expand:
				e.rows = max(e.rows, r.estimateSeries(node))
			case *plan.Recursion:
				e.endless = true
			case *plan.CommonScan:
				if !visited[node.Table] {
					visited[node.Table] = true
					plan.Walk(node.Table.Plan, visit)
				}
			}
		}
		plan.Walk(node, visit)
		return e
	})
}

func (s *scan) width() int   { return s.workers }
func (s *scan) close() error { return s.reading.Close() }

func (s *scan) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	return &scanCursor{s.reading.NewCursor(), env}, nil
}

type scanCursor struct {
	rowsource.Cursor
	env *eval.Env
}

func (c *scanCursor) Next() (*vector.Batch, error) {
	for {
		if err := c.env.Context.Err(); err != nil {
			return nil, err
		}
		if batch, err := c.Cursor.Next(); err != nil || batch == nil || batch.Len > 0 {
			return batch, err
		}
	}
}

func (r *run) openValues(node *plan.Values) source {
	rows, out := node.Rows, vector.NewBatch(columnTypes(node.Output))
	return &serial{next: func() (*vector.Batch, error) {
		if err := r.env.Context.Err(); err != nil || len(rows) == 0 {
			return nil, err
		}
		out.Reset()
		out.Len = min(len(rows), r.BatchRows)
		for _, row := range rows[:out.Len] {
			for i, e := range row {
				value, err := eval.Constant(e, &r.env)
				if err == nil {
					err = out.Cols[i].AppendValue(value)
				}
				if err != nil {
					return nil, err
				}
			}
		}
		rows = rows[out.Len:]
		return out, nil
	}}
}
