package condition

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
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
	made       map[formula.Column]*column
	sorter     order.Sorter
}

type source struct {
	expr   *eval.Expr
	values *vector.Vector // NULL where there is a fault
	faults vector.Bitmap  // nil if there is none
}

// column is a formula.Column for one block.
type column struct {
	space   *rowindex.Workspace
	numbers []float64 // nil until fill has been called
	fill    func(numbers []float64)
	lanes   []int64 // the numbers, if they are whole and none is NULL
	rows    int

	present   int // rows that are not NULL
	low, high float64
	scale     int  // the numbers are the values times ten to this power
	whole     bool // they are whole and exact
	oddities  vector.Bitmap
	distinct  int // for identities, how many there are

	prefix []float64
	tree   *rowindex.Tree
	marks  *rowindex.Marks
}

func newColumns(c *Conditions, bitmaps *Bitmaps, space *rowindex.Workspace) (*columns, error) {
	all := &columns{conditions: c, bitmaps: bitmaps, space: space, made: map[formula.Column]*column{}}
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

func (all *columns) load() error {
	clear(all.made)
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
	for _, key := range all.conditions.compared {
		if all.made[key] != nil {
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
	c := all.made[key]
	if c == nil {
		c = all.make(key)
		all.made[key] = c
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
	c.scale, c.oddities = formula.ScaleOf(values), slices.Clone(s.faults)
	if !values.Type.IsFloat() && values.IsNarrow() && !values.HasNulls() && c.adoptLanes(values.Data) {
		return c
	}
	c.numbers, c.low, c.high = all.space.Numbers(all.rows), math.Inf(1), math.Inf(-1)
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

// adoptLanes is the common case of numbersOf. It reports false if a lane is too large for a float.
func (c *column) adoptLanes(lanes []int64) bool {
	low, high := extremesOf(lanes)
	if low <= -formula.ExactFloats || high >= formula.ExactFloats {
		return false
	}
	c.lanes, c.present, c.low, c.high = lanes, len(lanes), float64(low), float64(high)
	c.fill = func(numbers []float64) {
		for row, lane := range lanes[:len(numbers)] {
			numbers[row] = float64(lane)
		}
	}
	return true
}

// extremesOf takes the lanes in pairs, which halves the chain of dependent comparisons.
func extremesOf(lanes []int64) (low, high int64) {
	low, high = lanes[0], lanes[0]
	for lanes = lanes[len(lanes)%2:]; len(lanes) >= 2; lanes = lanes[2:] {
		low, high = min(low, min(lanes[0], lanes[1])), max(high, max(lanes[0], lanes[1]))
	}
	return low, high
}

func (c *column) markOdd(row int) {
	if c.oddities == nil {
		c.oddities = c.space.Words(c.rows)
	}
	c.oddities.Set(row)
}

// peersOf returns the columns that may be compared with one: those of the same view and type.
func (all *columns) peersOf(key formula.Column) []formula.Column {
	t := all.conditions.lowered[key.Source].Type().Base()
	return slices.DeleteFunc(slices.Clone(all.conditions.compared), func(other formula.Column) bool {
		u := all.conditions.lowered[other.Source].Type().Base()
		return other.View != key.View || t != u && !(t.IsInteger() && u.IsInteger()) && !(t.IsFloat() && u.IsFloat())
	})
}

// makeComparable makes the columns of some peers, whose numbers must agree.
func (all *columns) makeComparable(peers []formula.Column) error {
	switch first := all.sources[peers[0].Source].values; {
	case len(peers) == 1 && first.CodesIdentify():
		all.made[peers[0]] = all.fromCodes(first, peers[0].View)
	case peers[0].View == formula.Identity:
		all.identify(peers)
	case all.orderAsNumbers(peers):
		for _, key := range peers {
			all.made[key] = all.get(formula.Column{Source: key.Source})
		}
	default:
		return all.rank(peers)
	}
	return nil
}

// fromCodes numbers values by their dictionary.
func (all *columns) fromCodes(values *vector.Vector, view formula.View) *column {
	c := numbered(all, values.Data, values.Nulls)
	c.high = float64(values.Dict.Len())
	if view == formula.Identity {
		c.distinct = values.Dict.Len()
	} else if !values.CodesOrder() {
		ranks := order.Ranks(values.Dict)
		for row, code := range values.Data {
			if !values.IsNull(row) {
				c.numbers[row] = float64(ranks[code])
			}
		}
	}
	return c
}

// orderAsNumbers reports whether floats hold the values of some sources without changing their order.
func (all *columns) orderAsNumbers(peers []formula.Column) bool {
	scale := 0
	for _, key := range peers {
		scale = max(scale, formula.ScaleOf(all.sources[key.Source].values))
	}
	return !slices.ContainsFunc(peers, func(key formula.Column) bool {
		s := &all.sources[key.Source]
		t := s.values.Type
		if !t.OrdersAsInteger() && !t.IsNumber() && !t.Is(types.IntervalKind) {
			return true
		}
		c := all.get(formula.Column{Source: key.Source})
		exact := t.IsFloat() || c.whole && c.magnitude()*math.Pow10(scale-c.scale) < formula.ExactFloats
		return !exact || c.oddities.Count() > s.faults.Count()
	})
}

// identify numbers the different values of some sources.
func (all *columns) identify(peers []formula.Column) {
	set := keyset.New([]types.Type{all.sources[peers[0].Source].values.Type}, all.conditions.query.Disabled)
	defer set.Release()
	for _, key := range peers {
		values := all.sources[key.Source].values
		ids, _ := set.Insert([]*vector.Vector{values}, all.rows)
		all.made[key] = numbered(all, ids, values.Nulls)
	}
	for _, key := range peers {
		all.made[key].distinct, all.made[key].high = set.Len(), float64(set.Len())
	}
}

// rank numbers the values of some sources in their order.
func (all *columns) rank(peers []formula.Column) error {
	joined := vector.New(all.sources[peers[0].Source].values.Type)
	for _, key := range peers {
		if err := joined.Append(all.sources[key.Source].values); err != nil {
			return err
		}
	}
	sorted, _ := all.sorter.Sort([]*vector.Vector{joined}, joined.Len(), order.Ascending(1))
	ranks, rank := make([]int32, len(sorted)), int32(0)
	for i, row := range sorted {
		if i > 0 && vector.Compare(joined, int(sorted[i-1]), joined, int(row)) != 0 {
			rank++
		}
		ranks[row] = rank
	}
	for i, key := range peers {
		all.made[key] = numbered(all, ranks[i*all.rows:][:all.rows], all.sources[key.Source].values.Nulls)
		all.made[key].high = float64(rank)
	}
	return nil
}

func numbered[T int32 | int64](all *columns, numbers []T, nulls []bool) *column {
	c := all.newColumn()
	c.numbers, c.present = all.space.Numbers(all.rows), all.rows
	for row, number := range numbers {
		c.numbers[row] = float64(number)
	}
	for row, null := range nulls {
		if null {
			c.numbers[row] = rowindex.Null
			c.present--
		}
	}
	return c
}

func (c *column) negated() *column {
	negated := &column{space: c.space, rows: c.rows, present: c.present, low: -c.high, high: -c.low, scale: c.scale, whole: c.whole}
	negated.fill = func(numbers []float64) {
		for row, number := range c.values()[:len(numbers)] {
			numbers[row] = 0 - number
		}
		if c.hasNull() {
			normalizeNulls(numbers)
		}
	}
	return negated
}

// normalizeNulls makes Null of every NaN. Arithmetic keeps a NaN, but not always its sign.
func normalizeNulls(numbers []float64) {
	for row, number := range numbers {
		if math.IsNaN(number) {
			numbers[row] = rowindex.Null
		}
	}
}

func (c *column) hasNull() bool { return c.present < c.rows }

func (c *column) magnitude() float64 {
	if c.present == 0 {
		return 0
	}
	return max(-c.low, c.high)
}

func (c *column) values() []float64 {
	if c.numbers == nil {
		c.numbers = c.space.Numbers(c.rows)
		c.fill(c.numbers)
	}
	return c.numbers
}

// sums returns the sum of the first rows, for none, one, two... of them. If only is not nil, other rows add nothing.
func (c *column) sums(only *rowindex.Marks) []float64 {
	if only == nil && c.prefix != nil {
		return c.prefix
	}
	sums, sum := c.space.Numbers(c.rows+1), 0.0
	sums[0] = 0
	switch after := sums[1:]; {
	case only == nil && !c.hasNull() && c.low == 1 && c.high == 1:
		for row := range after {
			after[row] = float64(row + 1)
		}
	case only == nil && c.lanes != nil && c.magnitude()*float64(c.rows) < formula.ExactFloats:
		// Adding integers takes one cycle, and floats three.
		var total int64
		for row, lane := range c.lanes[:len(after)] {
			total += lane
			after[row] = float64(total)
		}
	case only == nil && !c.hasNull():
		for row, number := range c.values()[:len(after)] {
			sum += number
			after[row] = sum
		}
	default:
		for row, number := range c.masked(only)[:len(after)] {
			sum += orZero(number)
			after[row] = sum
		}
	}
	if only == nil {
		c.prefix = sums
	}
	return sums
}

// orZero returns zero for Null, without a branch.
func orZero(number float64) float64 {
	bits := math.Float64bits(number)
	if bits == math.Float64bits(rowindex.Null) {
		bits = 0
	}
	return math.Float64frombits(bits)
}

// masked returns the numbers with Null in the rows that are not marked. Nil marks every row.
func (c *column) masked(only *rowindex.Marks) []float64 { return c.space.Masked(c.values(), only) }

// presentRows returns the rows that are not NULL.
func (c *column) presentRows() *rowindex.Marks {
	if c.marks == nil {
		c.marks = c.space.NullRows(c.values(), nil).Complement(c.rows)
	}
	return c.marks
}

// index returns a tree of the marked rows.
func (c *column) index(only *rowindex.Marks) *rowindex.Tree {
	if only == nil && c.tree != nil {
		return c.tree
	}
	tree := c.space.NewMaskedTree(c.values(), c.hasNull(), only)
	if c.distinct > 0 {
		tree.HoldsIdentities(c.distinct)
	}
	if only == nil {
		c.tree = tree
	}
	return tree
}
