package executor

import (
	"errors"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern"
)

func (r *run) openRecognize(node *plan.Recognize) (source, error) {
	program, err := pattern.Compile(node, pattern.Options{BatchRows: r.BatchRows, Disabled: r.Disabled, Diagnosis: r.Diagnoses[node]})
	if err != nil {
		return nil, err
	}
	var furthest vector.Value
	newRunner := func(env *eval.Env) (blockRunner, error) {
		runner, err := program.NewRunner(env)
		if err == nil && program.NeedsHorizon() {
			err = runner.SetHorizon(furthest)
		}
		return patternRunner{runner}, err
	}
	if !program.NeedsHorizon() {
		return r.openPartitioned(node, node.Input, node.Partitioning, blockWork{newRunner: newRunner, seams: program.Seams(&r.env)})
	}
	horizon, err := newHorizon(node)
	if err != nil {
		return nil, err
	}
	src, err := r.openPartitioned(node, node.Input, node.Partitioning, blockWork{newRunner: newRunner, newObserver: horizon.newObserver})
	if err != nil {
		return nil, err
	}
	if furthest, err = horizon.value(); err != nil {
		return nil, errors.Join(err, src.close())
	}
	return src, nil
}

type patternRunner struct{ *pattern.Runner }

func (r patternRunner) Close() error {
	r.Runner.Close()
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
