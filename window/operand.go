package window

import (
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// operands evaluates expressions on chosen rows of a block, touching only the columns that they read.
type operands struct {
	list   *eval.List
	places []int // in the block, of the columns that the expressions read
	rows   vector.Batch
	chosen *vector.Batch
}

func newOperands(input []plan.Column, env *eval.Env, exprs ...plan.Expr) (*operands, error) {
	o := &operands{chosen: &vector.Batch{}}
	wanted := plan.NewColumnSet(plan.ColumnsRead(exprs...)...)
	var read []plan.Column
	for place, column := range input {
		if wanted[column.ID] {
			read, o.places = append(read, column), append(o.places, place)
			o.chosen.Cols = append(o.chosen.Cols, vector.New(column.Type))
		}
	}
	var err error
	o.list, err = eval.CompileList(exprs, read, env)
	return o, err
}

func (o *operands) load(rows *vector.Batch) {
	o.rows.Cols, o.rows.Len = o.rows.Cols[:0], rows.Len
	for _, place := range o.places {
		o.rows.Cols = append(o.rows.Cols, rows.Cols[place])
	}
}

// between evaluates the rows from to to.
func (o *operands) between(from, to int) ([]*vector.Vector, error) {
	o.chosen.View(&o.rows, from, to)
	return o.evalChosen()
}

// listed evaluates the given rows.
func (o *operands) listed(rows []int32) ([]*vector.Vector, error) {
	o.chosen.Gather(&o.rows, rows)
	return o.evalChosen()
}

func (o *operands) evalChosen() ([]*vector.Vector, error) {
	results, err := o.list.Eval(o.chosen)
	if err != nil {
		return nil, err
	}
	return results.Cols, nil
}

// lookup gives the value of an expression on any rows of a block, and fails only where it fails on one of those.
// It tries the whole block first, which nearly always succeeds.
type lookup struct {
	*operands
	tried        bool
	whole        *vector.Vector // nil if some row fails
	real, places []int32
}

func newLookup(input []plan.Column, env *eval.Env, e plan.Expr) (*lookup, error) {
	o, err := newOperands(input, env, e)
	return &lookup{operands: o}, err
}

func (l *lookup) load(rows *vector.Batch) {
	l.operands.load(rows)
	l.tried, l.whole = false, nil
}

// at replaces the rows of out by the values on the given rows, which may be vector.NoRow.
func (l *lookup) at(rows []int32, out *vector.Vector) error {
	if !l.tried {
		if values, err := l.between(0, l.rows.Len); err == nil {
			l.whole = values[0]
		}
		l.tried = true
	}
	if l.whole != nil {
		out.GatherOrNull(l.whole, rows)
		return nil
	}
	l.real, l.places = l.real[:0], slices.Grow(l.places[:0], len(rows))
	for _, row := range rows {
		place := int32(vector.NoRow)
		if row != vector.NoRow {
			place, l.real = int32(len(l.real)), append(l.real, row)
		}
		l.places = append(l.places, place)
	}
	values, err := l.listed(l.real)
	if err == nil {
		out.GatherOrNull(values[0], l.places)
	}
	return err
}
