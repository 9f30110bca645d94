package condition

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// columns computes the formulas' sources for a block, and turns them into numbers as they are asked for.
type columns struct {
	conditions *Conditions
	bitmaps    *Bitmaps
	space      *rowindex.Workspace
	rows       int
	sources    []source
	made       []*column // by formula.Column.Place
	sorter     order.Sorter
}

type source struct {
	expr   *eval.Expr
	values *vector.Vector // NULL where there is a fault
	faults vector.Bitmap  // nil if there is none
}

func newColumns(c *Conditions, bitmaps *Bitmaps, space *rowindex.Workspace) (*columns, error) {
	all := &columns{conditions: c, bitmaps: bitmaps, space: space, made: make([]*column, formula.Places(len(c.lowered)))}
	all.sources = make([]source, len(c.lowered))
	for i, e := range c.lowered {
		if e == nil {
			continue
		}
		var err error
		if all.sources[i].expr, err = eval.Compile(e, c.rowReads.Columns, bitmaps.env); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all *columns) loadSources() error {
	all.rows = all.bitmaps.operands.Len
	for i := range all.sources {
		s := &all.sources[i]
		if s.expr == nil {
			continue
		}
		values, err := s.expr.Eval(all.bitmaps.operands)
		s.values, s.faults = values, nil
		if operand.IsDataError(err) {
			err = all.loadWithFaults(s, all.conditions.lowered[i].Type())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (all *columns) load() error {
	clear(all.made)
	if err := all.loadSources(); err != nil {
		return err
	}
	for _, key := range all.conditions.compared {
		if all.made[key.Place()] != nil {
			continue
		}
		if err := all.makeComparable(all.peersOf(key)); err != nil {
			return err
		}
	}
	return nil
}

func (all *columns) loadWithFaults(s *source, t types.Type) error {
	s.values, s.faults = vector.New(t), all.space.Words(all.rows)
	compute := func(int) error {
		values, err := s.expr.Eval(all.bitmaps.part)
		if err != nil {
			return err
		}
		return s.values.Append(values)
	}
	return all.bitmaps.isolateFaults(0, all.rows, compute, func(row int) {
		s.values.AppendNulls(1)
		s.faults.Set(row)
	})
}

// get returns a column, which it makes on first use.
func (all *columns) get(key formula.Column) *column {
	c := all.made[key.Place()]
	if c == nil {
		c = all.make(key)
		all.made[key.Place()] = c
	}
	return c
}

func (all *columns) make(key formula.Column) *column {
	if key.Source == formula.EveryRow {
		return all.indicator(all.rows, func(int) bool { return true })
	}
	s := &all.sources[key.Source]
	switch {
	case key.Negated:
		return all.get(formula.Column{Source: key.Source, View: key.View}).negated()
	case key.View == formula.Presence && !s.values.HasNulls():
		return all.get(formula.Column{Source: formula.EveryRow, View: formula.Presence})
	case key.View == formula.Presence:
		return all.indicator(all.rows-countTrue(s.values.Nulls), func(row int) bool { return !s.values.Nulls[row] })
	case key.View == formula.Faults:
		return all.indicator(s.faults.Count(), s.faults.Has)
	case key.View == formula.Oddities:
		oddities := all.get(formula.Column{Source: key.Source}).oddities
		return all.indicator(oddities.Count(), oddities.Has)
	}
	return all.numbersOf(s)
}

func countTrue(flags []bool) (count int) {
	for _, flag := range flags {
		count += int(vector.BoolLane(flag))
	}
	return count
}

func (all *columns) newColumn() *column {
	return &column{space: all.space, rows: all.rows, whole: true}
}

// indicator returns a column that is 1 for so many rows, and NULL for the others.
func (all *columns) indicator(count int, has func(row int) bool) *column {
	c := all.newColumn()
	c.present, c.low, c.high = count, 1, 1
	c.fill = func(numbers []float64) {
		for row := range numbers {
			numbers[row] = rowindex.Null
			if count > 0 && has(row) {
				numbers[row] = 1
			}
		}
	}
	return c
}

func (all *columns) numbersOf(s *source) *column {
	c, values := all.newColumn(), s.values
	c.numbers = all.space.Numbers(all.rows)
	c.scale, c.oddities = formula.ScaleOf(values), slices.Clone(s.faults)
	if !values.Type.IsFloat() && values.IsNarrow() && !values.HasNulls() && c.adoptLanes(values.Data) {
		return c
	}
	c.low, c.high = math.Inf(1), math.Inf(-1)
	c.whole = values.IsNarrow() || values.Type.Is(types.IntervalKind)
	for row := range c.numbers {
		c.numbers[row] = rowindex.Null
		if values.IsNull(row) {
			continue
		}
		number, ordinary := formula.NumberAt(values, row)
		if !ordinary {
			c.markOdd(row)
			continue
		}
		c.numbers[row] = number
		c.present++
		c.low, c.high = min(c.low, number), max(c.high, number)
		c.whole = c.whole && number == math.Trunc(number)
	}
	c.whole = c.whole && c.magnitude() < formula.ExactFloats
	return c
}
