package executor

import (
	"errors"
	"slices"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern"
)

func (r *run) openRecognize(node *plan.Recognize) (source, error) {
	options := pattern.Options{BatchRows: r.BatchRows, Disabled: r.Disabled, Diagnosis: r.Diagnoses[node]}
	if node.Timeouts {
		return r.openWithHorizon(node, options)
	}
	inOrder, err := r.isInOrder(node, node.Input, partitioningKeys(node.Partitioning), true)
	if err != nil {
		return nil, err
	}
	matched := node
	if inOrder && options.Diagnosis == nil {
		matched = withoutUnreadKeys(node)
	}
	program, err := pattern.Compile(matched, options)
	if err != nil {
		return nil, err
	}
	work := blockWork{inOrder: inOrder, seams: program.Seams(&r.env)}
	work.wholePieces = work.seams == nil && r.Threads > 1 && program.WantsRelay()
	work.newRunner = func(env *eval.Env) (blockRunner, error) {
		if work.wholePieces {
			relay, err := program.NewRelay(env, r.Threads)
			return patternRunner{relay}, err
		}
		runner, err := program.NewRunner(env)
		return patternRunner{runner}, err
	}
	return r.openPartitioned(node, matched.Input, matched.Partitioning, work)
}

// withoutUnreadKeys drops the ordering keys that only a sort would read, so that they are not copied into blocks.
func withoutUnreadKeys(node *plan.Recognize) *plan.Recognize {
	read := plan.NewColumnSet(slices.Concat(plan.ColumnsRead(plan.Exprs(node)...), node.Pass, node.PartitionBy)...)
	unread := slices.IndexFunc(node.OrderBy, func(key plan.SortKey) bool { return !read[key.Column.ID] })
	if unread < 0 {
		return node
	}
	input := &plan.Project{Input: node.Input}
	for _, column := range node.Input.Columns() {
		if read[column.ID] {
			input.Output, input.Exprs = append(input.Output, column), append(input.Exprs, column.Ref())
		}
	}
	narrower := *node
	narrower.Input, narrower.OrderBy = input, node.OrderBy[:unread]
	return &narrower
}

// openWithHorizon reads all the input first, since whether a partial match has timed out depends on how far that goes.
func (r *run) openWithHorizon(node *plan.Recognize, options pattern.Options) (source, error) {
	program, err := pattern.Compile(node, options)
	if err != nil {
		return nil, err
	}
	horizon, err := newHorizon(node)
	if err != nil {
		return nil, err
	}
	var furthest vector.Value
	newRunner := func(env *eval.Env) (blockRunner, error) {
		runner, err := program.NewRunner(env)
		if err != nil {
			return nil, err
		}
		return patternRunner{runner}, runner.SetHorizon(furthest)
	}
	src, err := r.openPartitioned(node, node.Input, node.Partitioning, blockWork{newRunner: newRunner, newObserver: horizon.newObserver})
	if err != nil {
		return nil, err
	}
	furthest, err = horizon.value()
	if err != nil {
		return nil, errors.Join(err, src.close())
	}
	return src, nil
}

// blockMatcher is a pattern.Runner or a pattern.Relay.
type blockMatcher interface {
	Load(block window.Block) error
	Next() (*vector.Batch, error)
	Keep() int
	Close()
}

// patternRunner is a blockRunner whose Close cannot fail.
type patternRunner struct{ blockMatcher }

func (r patternRunner) Close() error {
	r.blockMatcher.Close()
	return nil
}

// horizon finds how far the first ordering key goes in the whole input.
type horizon struct {
	extreme      aggregate.Call
	place        int
	accumulators []aggregate.Accumulator
}

func newHorizon(node *plan.Recognize) (*horizon, error) {
	key, name := node.OrderBy[0], "max"
	if key.Desc {
		name = "min"
	}
	extreme, err := aggregate.Resolve(name, []types.Type{key.Column.Type})
	return &horizon{extreme: aggregate.Call{Func: extreme}, place: placeOf(key.Column, node.Input.Columns())}, err
}

func (h *horizon) newObserver() sinkFunc {
	accumulator := h.extreme.NewAccumulator()
	accumulator.Grow(1)
	h.accumulators = append(h.accumulators, accumulator)
	return func(_ int, batch *vector.Batch) error {
		return accumulator.UpdateGroup(0, batch.Cols[h.place:h.place+1], batch.Len)
	}
}

func (h *horizon) value() (vector.Value, error) {
	all, only := h.accumulators[0], []int32{0}
	for _, other := range h.accumulators[1:] {
		if err := all.Merge(other, only, only); err != nil {
			return vector.Value{}, err
		}
	}
	result := vector.New(h.extreme.Func.Result)
	if err := all.Finish(0, 1, result); err != nil {
		return vector.Value{}, err
	}
	return result.Value(0), nil
}
