package executor

import (
	"math"
	"slices"
	"sort"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// axis gives the values of a column, and limits on them, integer coordinates that keep their order,
// so that a search is written once for all types.
type axis struct {
	values    *vector.Vector
	sorted    []int32 // the rows by value, for a type whose coordinate is its rank
	ofFloats  bool
	nonFinite bool // some float is infinite or NaN
	flipped   bool // the coordinates run against the values
}

// newAxis also returns the coordinate of each row. That of a NULL means nothing.
// Sorted is needed only where the coordinate is the rank.
func newAxis(values *vector.Vector, sorted []int32) (*axis, []int64) {
	a := &axis{values: values, sorted: sorted, ofFloats: values.Type.IsFloat()}
	if values.Type.OrdersAsInteger() {
		return a, values.Data
	}
	coordinates := make([]int64, values.Len())
	if a.ofFloats {
		for row, f := range values.Floats() {
			coordinates[row] = floatCoordinate(f)
			a.nonFinite = a.nonFinite || !isFiniteFloat(f)
		}
		return a, coordinates
	}
	rank := 0
	for place, row := range a.sorted {
		if vector.Compare(values, int(a.sorted[rank]), values, int(row)) != 0 {
			rank = place
		}
		coordinates[row] = int64(rank)
	}
	return a, coordinates
}

func floatCoordinate(f float64) int64 { return int64(order.FloatKey(f) ^ 1<<63) }

func isFiniteFloat(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// flip reverses the axis, and the given coordinates with it.
func (a *axis) flip(coordinates []int64) {
	a.flipped = !a.flipped
	for i := range coordinates {
		coordinates[i] = ^coordinates[i]
	}
}

// confine narrows, for each probe row, the coordinates from lows to highs inclusive to those that meet a bound.
func (a *axis) confine(lows, highs []int64, b bound, limits *vector.Vector) {
	if b.finiteOnly && a.nonFinite {
		return
	}
	isUpper := b.op.IsLess() != a.flipped
	for row := range lows {
		if b.finiteOnly && !isFiniteFloat(limits.Floats()[row]) {
			continue
		}
		edge, exists := a.edge(b.op, limits, row)
		if !exists {
			lows[row], highs[row] = math.MaxInt64, math.MinInt64
			continue
		}
		if a.flipped {
			edge = ^edge
		}
		if isUpper {
			highs[row] = min(highs[row], edge)
		} else {
			lows[row] = max(lows[row], edge)
		}
	}
}

// edge returns the coordinate nearest to a limit at which "value op limit" holds, if there is one.
func (a *axis) edge(op compare.Op, limits *vector.Vector, row int) (edge int64, exists bool) {
	if limits.IsNull(row) {
		return 0, false
	}
	if a.sorted != nil {
		// The count of the values before the limit, or of those up to it.
		skipsEqual := op == compare.Greater || op == compare.LessOrEqual
		count := sort.Search(len(a.sorted), func(i int) bool {
			sign := vector.Compare(a.values, int(a.sorted[i]), limits, row)
			return sign > 0 || sign == 0 && !skipsEqual
		})
		return int64(count) - vector.BoolLane(op.IsLess()), true
	}
	edge = limits.Data[row]
	if a.ofFloats {
		edge = floatCoordinate(limits.Floats()[row])
	}
	switch op {
	case compare.Less:
		return edge - 1, edge > math.MinInt64
	case compare.Greater:
		return edge + 1, edge < math.MaxInt64
	}
	return edge, true
}

// bandIndex holds the rows of each key of a table, sorted by the first value of a band.
// It leaves out those with a NULL, which meet no bound.
type bandIndex struct {
	band    *band // the plan's, perhaps with its two values exchanged
	stopped func() error
	starts  []int32 // where each key's rows begin in members
	members []int32
	inOrder bool // each key's rows are in the table's order too

	first       *axis
	coordinates []int64 // of each member
	byFirst     *sortedRuns

	// The second axis runs so that its bounds are lower ones. Both of these help to skip the members that fall short.
	second  *axis
	reached *sortedRuns // the greatest coordinate of each member and those of its key before it
	maxima  [][]int64   // level n has the greatest coordinate of each block of blockFanOut^n members
}

const (
	blockBits   = 3
	blockFanOut = 1 << blockBits
)

// newBandIndex takes over the band's one or two values for each row of a table. It returns nil if it is stopped.
func newBandIndex(table *joinTable, b *band, values []*vector.Vector, stopped func() error) *bandIndex {
	x := &bandIndex{band: b, stopped: stopped}
	x.starts, x.members = make([]int32, table.keys.Len()+1), make([]int32, 0, len(table.members))
	first, second := values[0], values[len(values)-1]
	for id := range table.keys.Len() {
		for _, row := range table.members[table.starts[id]:table.starts[id+1]] {
			if !first.IsNull(int(row)) && !second.IsNull(int(row)) {
				x.members = append(x.members, row)
			}
		}
		x.starts[id+1] = int32(len(x.members))
	}
	// A value that is in order already spares the sort, and lets a search that wants few rows stop early.
	if b.second != nil && !x.orderBy(first) && x.orderBy(second) {
		x.band, first, second = &band{first: b.second, second: b.first}, second, first
	}
	if !x.orderBy(first) {
		x.sort()
	}
	x.byFirst = newSortedRuns(x.coordinates, x.starts)
	if b.second != nil {
		var coordinates []int64
		x.second, coordinates = x.place(second)
		if x.band.second.bounds[0].op.IsLess() {
			x.second.flip(coordinates)
		}
		x.summarize(coordinates)
	}
	if stopped() != nil {
		return nil
	}
	return x
}

// place returns the axis of a column, and the coordinate of each member.
func (x *bandIndex) place(values *vector.Vector) (*axis, []int64) {
	var sorted []int32
	if !values.Type.OrdersAsInteger() && !values.Type.IsFloat() {
		sorted = x.sortRows(values)
	}
	a, coordinates := newAxis(values, sorted)
	return a, gathered(coordinates, x.members)
}

func gathered[T any](items []T, places []int32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// orderBy makes values the first axis, and reports whether each key's members ascend along it.
// Where they descend, as an as-of join's do, it turns the axis round.
func (x *bandIndex) orderBy(values *vector.Vector) bool {
	x.first, x.coordinates = x.place(values)
	for range 2 {
		x.inOrder = x.ascends()
		if x.inOrder {
			break
		}
		x.first.flip(x.coordinates)
	}
	return x.inOrder
}

// sort orders each key's members by their coordinates.
func (x *bandIndex) sort() {
	ids := make([]int64, len(x.members))
	for id, from := range x.starts[:len(x.starts)-1] {
		for i := from; i < x.starts[id+1]; i++ {
			ids[i] = int64(id)
		}
	}
	places := x.sortRows(&vector.Vector{Type: types.Int8, Data: ids}, &vector.Vector{Type: types.Int8, Data: x.coordinates})
	x.members, x.coordinates = gathered(x.members, places), gathered(x.coordinates, places)
}

// sortRows returns the rows of columns in order. If the statement is stopped meanwhile they stay as they are.
func (x *bandIndex) sortRows(columns ...*vector.Vector) []int32 {
	n := columns[0].Len()
	rows, _, err := new(order.Sorter).SortUntil(x.stopped, columns, n, order.Ascending(len(columns)))
	if err != nil {
		return firstRows(n)
	}
	return rows
}

func (x *bandIndex) ascends() bool {
	for id, from := range x.starts[:len(x.starts)-1] {
		if !slices.IsSorted(x.coordinates[from:x.starts[id+1]]) {
			return false
		}
	}
	return true
}

func (x *bandIndex) summarize(coordinates []int64) {
	reached := slices.Clone(coordinates)
	for id, from := range x.starts[:len(x.starts)-1] {
		for i := from + 1; i < x.starts[id+1]; i++ {
			reached[i] = max(reached[i], reached[i-1])
		}
	}
	x.reached = newSortedRuns(reached, x.starts)
	x.maxima = [][]int64{coordinates}
	for level := coordinates; len(level) > blockFanOut; {
		var above []int64
		for block := range slices.Chunk(level, blockFanOut) {
			above = append(above, slices.Max(block))
		}
		x.maxima, level = append(x.maxima, above), above
	}
}

// appendReaching appends, until there are most, the members from from to to whose second coordinate is at least low.
// It skips the largest blocks that have none, so one long interval among many short ones costs a logarithm.
func (x *bandIndex) appendReaching(rows []int32, from, to int, low int64, most int) []int32 {
	if to-from <= min(most, 2*blockFanOut) {
		// A few are all copied, and kept without a branch.
		kept := len(rows)
		rows = slices.Grow(rows, to-from)[:kept+to-from]
		for at := from; at < to; at++ {
			rows[kept] = x.members[at]
			kept += int(vector.BoolLane(x.maxima[0][at] >= low))
		}
		return rows[:kept]
	}
	for at := from; at < to && len(rows) < most; {
		if x.maxima[0][at] >= low {
			rows = append(rows, x.members[at])
			at++
			continue
		}
		shift := 0
		for _, level := range x.maxima[1:] {
			if level[at>>(shift+blockBits)] >= low {
				break
			}
			shift += blockBits
		}
		at = (at>>shift + 1) << shift
	}
	return rows
}
