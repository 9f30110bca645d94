package live

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// stage is a compiled selection.
type stage struct {
	condition *eval.Condition // nil if every row passes
	exprs     *eval.List
	passed    []int32
	filtered  *vector.Batch
}

func newStage(s selection, env *eval.Env) (*stage, error) {
	exprs, err := eval.CompileList(s.exprs, s.input, env)
	if err != nil {
		return nil, err
	}
	compiled := &stage{exprs: exprs, filtered: vector.NewBatch(columnTypes(s.input))}
	if len(s.conditions) > 0 {
		compiled.condition, err = eval.CompileCondition(plan.Conjunction(s.conditions), s.input, env)
	}
	return compiled, err
}

// apply gives use the results for rows, in order, and failed each row that has an error instead.
func (s *stage) apply(rows *vector.Batch, use func(*vector.Batch) error, failed func(row *vector.Batch, err error)) error {
	results, err := s.compute(rows)
	switch {
	case err == nil && results.Len == 0:
		return nil
	case err == nil:
		return use(results)
	case !blamesRow(err):
		return err
	case rows.Len == 1:
		failed(rows, err)
		return nil
	}
	// Halving finds a bad row among n in about 2 log n tries.
	half := vector.NewBatch(rows.Types())
	half.View(rows, 0, rows.Len/2)
	if err := s.apply(half, use, failed); err != nil {
		return err
	}
	half.View(rows, rows.Len/2, rows.Len)
	return s.apply(half, use, failed)
}

func (s *stage) compute(rows *vector.Batch) (*vector.Batch, error) {
	if s.condition != nil {
		passes, err := s.condition.Test(rows)
		if err != nil {
			return nil, err
		}
		s.passed = passes.AppendRows(s.passed[:0])
		s.filtered.Gather(rows, s.passed)
		rows = s.filtered
	}
	if rows.Len == 0 {
		return rows, nil
	}
	return s.exprs.Eval(rows)
}

// appendUndropped appends those of the listed rows that the condition does not refuse. One on which it fails is among them.
func (s *stage) appendUndropped(kept []int32, rows *vector.Batch, listed []int32) ([]int32, error) {
	if s.condition == nil || len(listed) == 0 {
		return append(kept, listed...), nil
	}
	s.filtered.Gather(rows, listed)
	passes, err := s.condition.Test(s.filtered)
	switch {
	case err == nil:
		for i, row := range listed {
			if passes.Has(i) {
				kept = append(kept, row)
			}
		}
		return kept, nil
	case !blamesRow(err):
		return nil, err
	case len(listed) == 1:
		return append(kept, listed[0]), nil
	}
	half := len(listed) / 2
	if kept, err = s.appendUndropped(kept, rows, listed[:half]); err != nil {
		return nil, err
	}
	return s.appendUndropped(kept, rows, listed[half:])
}

// blamesRow tells an error that a row's values caused from a cancellation, a lack of resources or a bug.
func blamesRow(err error) bool {
	switch class := sqlerr.From(err).Code[:2]; class {
	case "08", "53", "57", "58", "XX":
		return false
	}
	return true
}

func columnTypes(columns []plan.Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type
	}
	return list
}

// narrow makes view the listed columns of rows, and returns it.
func narrow(view, rows *vector.Batch, places []int) *vector.Batch {
	view.Cols, view.Len = view.Cols[:0], rows.Len
	for _, place := range places {
		view.Cols = append(view.Cols, rows.Cols[place])
	}
	return view
}
