package aggregate

import (
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// picking is the method of the aggregates that return the first argument of one row.
type picking struct {
	args  []types.Type
	sense preference
}

// preference tells which row is picked. Least and greatest go by the last argument, and take the earliest of a tie.
type preference uint8

const (
	earliest preference = iota
	latest
	least
	greatest
)

// beats reports whether row i is preferred to row j, which came before it.
func (p preference) beats(compare func(i, j int) int, i, j int) bool {
	switch p {
	case least:
		return compare(i, j) < 0
	case greatest:
		return compare(i, j) > 0
	}
	return p == latest
}

// Edge returns first_value or last_value as an aggregate, which SQL cannot call.
func Edge(t types.Type, last, ignoreNulls bool) *Function {
	args, sense := []types.Type{t}, earliest
	if last {
		sense = latest
	}
	f := &Function{Args: args, Result: t, OrderSensitive: true, method: picking{args, sense}}
	if ignoreNulls {
		f.required = []int{0}
	}
	return f
}

func (m picking) newAccumulator() Accumulator {
	return &pickAccumulator{fold: pickFold{sense: m.sense}, kept: vector.NewBatch(m.args), spare: vector.NewBatch(m.args)}
}

func (m picking) newRanges() Ranges {
	r := &pickRanges{picker: pickFold{sense: m.sense}}
	r.fold = &r.picker
	return r
}

// pick is a row's number plus one, so that zero is none.
type pick int32

func (p pick) row() int { return int(p) - 1 }

// pickFold folds the rows of the columns that it is bound to.
type pickFold struct {
	sense   preference
	values  *vector.Vector
	compare func(i, j int) int
	rows    []int32
}

func (f *pickFold) bind(args []*vector.Vector) {
	keys := args[len(args)-1]
	f.values, f.compare = args[0], order.Comparer(keys, keys)
}

func (f *pickFold) offer(state *pick, row int) {
	if *state == 0 || f.sense.beats(f.compare, row, state.row()) {
		*state = pick(row + 1)
	}
}

func (f *pickFold) add(states []pick, groups []int32, _ []*vector.Vector) {
	for row, group := range groups {
		f.offer(&states[group], row)
	}
}

func (f *pickFold) addRange(state *pick, _ []*vector.Vector, from, to int) {
	for row := from; row < to; row++ {
		f.offer(state, row)
	}
}

func (f *pickFold) merge(into, later *pick) {
	if *later != 0 {
		f.offer(into, later.row())
	}
}

func (f *pickFold) finish(states []pick, out *vector.Vector) error {
	f.rows = vector.Sized(f.rows, len(states))
	for i, state := range states {
		f.rows[i] = int32(state.row())
	}
	out.GatherOrNull(f.values, f.rows)
	return nil
}

type pickRanges struct {
	foldRanges[pick]
	picker pickFold
}

func (r *pickRanges) Load(columns []*vector.Vector, n int) {
	r.picker.bind(columns)
	r.foldRanges.Load(columns, n)
}

func (r *pickRanges) Accumulate(parts []Spans, into Accumulator, groups []int32) error {
	a, picks := into.(*pickAccumulator), r.foldFrames(parts)
	for i, group := range groups {
		r.picker.merge(&a.candidates[group], &picks[i])
	}
	return a.challenge(groups, r.args)
}

// pickAccumulator keeps a copy of each row that has led its group, and now and then drops those that no longer do.
type pickAccumulator struct {
	fold        pickFold
	kept, spare *vector.Batch
	leaders     []pick // of each group, in kept
	candidates  []pick // of each group, in the rows being added; all zero between calls
	winners     []int32
}

func (a *pickAccumulator) Grow(n int) {
	a.leaders, a.candidates = grown(a.leaders, n), grown(a.candidates, n)
}

func (a *pickAccumulator) Update(groups []int32, columns []*vector.Vector) error {
	a.fold.bind(columns)
	a.fold.add(a.candidates, groups, columns)
	return a.challenge(groups, columns)
}

func (a *pickAccumulator) UpdateGroup(group int, columns []*vector.Vector, n int) error {
	a.fold.bind(columns)
	a.fold.addRange(&a.candidates[group], columns, 0, n)
	return a.challenge([]int32{int32(group)}, columns)
}

func (a *pickAccumulator) Merge(other Accumulator, from, into []int32) error {
	theirs := other.(*pickAccumulator)
	a.fold.bind(theirs.kept.Cols)
	for i, group := range from {
		a.fold.merge(&a.candidates[into[i]], &theirs.leaders[group])
	}
	return a.challenge(into, theirs.kept.Cols)
}

// challenge lets the candidates of the given groups replace the leaders that they beat.
func (a *pickAccumulator) challenge(groups []int32, columns []*vector.Vector) error {
	last := len(columns) - 1
	compare, sense := order.Comparer(columns[last], a.kept.Cols[last]), a.fold.sense
	a.winners = a.winners[:0]
	for _, group := range groups {
		candidate, leader := a.candidates[group], a.leaders[group]
		a.candidates[group] = 0
		if candidate != 0 && (leader == 0 || sense.beats(compare, candidate.row(), leader.row())) {
			a.winners = append(a.winners, int32(candidate.row()))
			a.leaders[group] = pick(a.kept.Len + len(a.winners))
		}
	}
	if len(a.winners) == 0 {
		return nil
	}
	if err := a.kept.AppendRows(&vector.Batch{Cols: columns}, a.winners); err != nil {
		return err
	}
	const slackRows = 64
	if a.kept.Len > 2*len(a.leaders)+slackRows {
		return a.dropBeaten()
	}
	return nil
}

func (a *pickAccumulator) dropBeaten() error {
	a.winners = a.winners[:0]
	for group, leader := range a.leaders {
		if leader != 0 {
			a.winners = append(a.winners, int32(leader.row()))
			a.leaders[group] = pick(len(a.winners))
		}
	}
	a.kept, a.spare = a.spare, a.kept
	a.kept.Reset()
	return a.kept.AppendRows(a.spare, a.winners)
}

func (a *pickAccumulator) Finish(from, to int, out *vector.Vector) error {
	a.fold.bind(a.kept.Cols)
	return a.fold.finish(a.leaders[from:to], out)
}

func (a *pickAccumulator) Reset() {
	a.leaders, a.candidates = a.leaders[:0], a.candidates[:0]
	a.kept.Reset()
}

func (a *pickAccumulator) Footprint() int64 {
	return a.kept.Footprint() + a.spare.Footprint() + footprint(a.leaders) + footprint(a.candidates)
}
