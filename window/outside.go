package window

import (
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// outside computes frames with an unbounded end in a partition too large to hold.
// It keeps the aggregate's state for the rows before the block and for those after it.
type outside struct {
	reader *aggregateReader
	ranges aggregate.FoldedRanges

	before aggregate.Accumulator // of one group
	// A survey makes a group of each stretch of the partition, and from those one of each stretch with all that follow.
	stretches, tails aggregate.Accumulator
	surveyed, loaded int // stretches

	frames          aggregate.Accumulator
	sources, groups []int32
	out             *vector.Vector
}

// newOutside returns nil for a call that has no bounded state.
func newOutside(call *plan.WindowCall, input []plan.Column, env *eval.Env) (*outside, error) {
	asAggregate := call.Aggregate
	switch call.Func {
	case plan.NthValue:
		return nil, nil
	case plan.FirstValue, plan.LastValue:
		edge := aggregate.Edge(call.Args[0].Type(), call.Func == plan.LastValue, call.IgnoreNulls)
		asAggregate = &plan.AggregateCall{Func: edge, Args: call.Args}
	}
	bound, _ := bindAggregate(asAggregate)
	if !bound.Folds() {
		return nil, nil
	}
	reader, err := newAggregateReader(asAggregate, input, env)
	if err != nil {
		return nil, err
	}
	return &outside{
		reader: reader, ranges: reader.ranges.(aggregate.FoldedRanges), out: vector.New(bound.Func.Result),
		before: bound.NewAccumulator(), stretches: bound.NewAccumulator(), tails: bound.NewAccumulator(), frames: bound.NewAccumulator(),
	}, nil
}

func (o *outside) load(rows *vector.Batch, beginsPartition bool) {
	o.reader.load(rows)
	if beginsPartition {
		o.before.Reset()
	}
}

func (o *outside) accumulate(parts []aggregate.Spans, into aggregate.Accumulator, groups []int32) error {
	parts, err := o.reader.prepare(parts)
	if err != nil {
		return err
	}
	return o.ranges.Accumulate(parts, into, groups)
}

// addFirstRows adds the first rows of the block to one group.
func (o *outside) addFirstRows(rows int, into aggregate.Accumulator, group int) error {
	into.Grow(group + 1)
	return o.accumulate([]aggregate.Spans{{Starts: []int32{0}, Ends: []int32{int32(rows)}}}, into, []int32{int32(group)})
}

func (o *outside) addBefore(rows int) error { return o.addFirstRows(rows, o.before, 0) }

// survey takes the next stretch of a partition.
func (o *outside) survey(rows *vector.Batch) error {
	o.reader.load(rows)
	o.surveyed++
	return o.addFirstRows(rows.Len, o.stretches, o.surveyed-1)
}

func (o *outside) endSurvey() error {
	o.tails.Reset()
	o.tails.Grow(o.surveyed)
	o.frames.Reset()
	o.frames.Grow(1)
	for stretch := int32(o.surveyed - 1); stretch >= 0; stretch-- {
		// An accumulator cannot merge from itself, so the tail that follows passes through another.
		this, only := []int32{stretch}, []int32{0}
		if err := o.tails.Merge(o.stretches, this, this); err != nil {
			return err
		}
		if err := o.tails.Merge(o.frames, only, this); err != nil {
			return err
		}
		o.frames.Reset()
		o.frames.Grow(1)
		if err := o.frames.Merge(o.tails, this, only); err != nil {
			return err
		}
	}
	o.stretches.Reset()
	o.surveyed = 0
	return nil
}

// eval computes frames that also hold all the rows before the block, or after it, or both.
func (o *outside) eval(parts []aggregate.Spans, before, after bool) (*vector.Vector, error) {
	n := len(parts[0].Starts)
	o.frames.Reset()
	o.frames.Grow(n)
	o.groups = vector.Sized(o.groups, n)
	for i := range o.groups {
		o.groups[i] = int32(i)
	}
	var err error
	if before {
		err = o.addToAll(o.before, 0)
	}
	if err == nil {
		err = o.accumulate(parts, o.frames, o.groups)
	}
	if err == nil && after {
		err = o.addToAll(o.tails, o.loaded)
	}
	if err != nil {
		return nil, err
	}
	return o.out, o.frames.Finish(0, n, o.out)
}

func (o *outside) addToAll(source aggregate.Accumulator, group int) error {
	o.sources = vector.Sized(o.sources, len(o.groups))
	for i := range o.sources {
		o.sources[i] = int32(group)
	}
	return o.frames.Merge(source, o.sources, o.groups)
}
