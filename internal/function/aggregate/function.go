// Package aggregate is the registry of aggregate functions, and computes them for groups and for ranges of rows.
// It is not supported API.
//
// Most aggregates are a fold: a small state that takes rows and merges with other states. One fold serves
// both an Accumulator and a Ranges. The others, and calls with DISTINCT or ORDER BY, keep their rows.
package aggregate

import (
	"context"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Function is one overload of an aggregate, bound to the exact types of a call.
type Function struct {
	Name   string
	Args   []types.Type // what the arguments must be cast to; none for count(*)
	Result types.Type
	// WithinGroup means that the last argument is the key of a WITHIN GROUP clause, which the call must have.
	WithinGroup bool
	// SortsArgument means that the call's ORDER BY must be its one argument, ascending.
	SortsArgument bool
	// OrderSensitive means that the result, if only by rounding, depends on the order of rows and of merges.
	OrderSensitive bool
	// OfRows, which the caller sets, means that the argument is JSON made of a whole row. json_agg gives each a line.
	OfRows bool

	required          []int // the arguments whose NULL makes a row count for nothing
	ignoresDuplicates bool
	method            method
	percentile        *percentile // if it is one
	// newCompute, if set, makes the work of a listing that depends on the statement.
	newCompute func(env *function.Env) computeLists
}

// Lists reports whether the function needs all its rows side by side.
func (f *Function) Lists() bool {
	_, lists := f.method.(listing)
	return lists
}

// method computes a function over rows that have no NULL in a required argument.
type method interface {
	newAccumulator() Accumulator
	newRanges() Ranges
}

// Call is a function with the clauses that choose and order its rows. FILTER is left to the caller.
// Its columns, which its Accumulator and Ranges take, are the arguments and then the keys of ORDER BY.
type Call struct {
	Func     *Function
	Distinct bool
	OrderBy  []order.Direction
	Env      *function.Env // tells long work when to stop, and large results whether they fit; may be nil
}

// Accumulator computes an aggregate for groups numbered from zero. It belongs to one goroutine,
// and keeps no reference to the columns that it is given.
type Accumulator interface {
	// Grow raises the number of groups to at least n.
	Grow(n int)
	// Update adds row i to group groups[i].
	Update(groups []int32, columns []*vector.Vector) error
	// UpdateGroup adds all n rows to one group.
	UpdateGroup(group int, columns []*vector.Vector, n int) error
	// Merge adds group from[i] of other, an accumulator of the same call, to group into[i], as rows that came later.
	// It only reads other, so that several accumulators may merge from it at once.
	Merge(other Accumulator, from, into []int32) error
	// Finish replaces the rows of out by the results of the groups from to to. They are valid until the next call.
	Finish(from, to int, out *vector.Vector) error
	// Reset leaves no groups, and keeps the storage.
	Reset()
	// Footprint returns the bytes held.
	Footprint() int64
}

// Spans is a list of half-open ranges of rows. One that does not end after it starts is empty.
type Spans struct{ Starts, Ends []int32 }

// Ranges computes an aggregate over any ranges of a set of rows. It belongs to one goroutine.
type Ranges interface {
	// Load sets the n rows, which must not change until the next Load.
	Load(columns []*vector.Vector, n int)
	// Eval replaces the rows of out by a result for each frame, valid until the next call.
	// Frame i is range i of the first part, followed by range i of each further one.
	Eval(parts []Spans, out *vector.Vector) error
}

// FoldedRanges is the Ranges of a call that Folds.
type FoldedRanges interface {
	Ranges
	// Accumulate adds frame i to group groups[i] of an accumulator of the same call.
	Accumulate(parts []Spans, into Accumulator, groups []int32) error
}

// Folds reports whether the call needs only a bounded state for any number of rows.
func (c Call) Folds() bool { return !c.Func.Lists() && !c.dropsDuplicates() && !c.sorts() }

// NewAccumulator returns an accumulator without groups.
func (c Call) NewAccumulator() Accumulator {
	inner := c.Func.method.newAccumulator()
	if !c.Folds() {
		inner = newCollector(c.newMethodRanges(), c.arrangement())
	}
	return &nullSkippingAccumulator{Accumulator: inner, present: c.presentRows()}
}

// NewRanges returns a Ranges without rows, which is a FoldedRanges if the call Folds.
// Where its cost grows with the width of the ranges, it stops when ctx ends.
func (c Call) NewRanges(ctx context.Context) Ranges {
	inner := c.newMethodRanges()
	if c.Func.Lists() && !c.dropsDuplicates() && !c.sorts() {
		inner = &joinedRanges{single: inner, several: recollected{ctx: ctx, collector: newCollector(c.newMethodRanges(), c.arrangement())}}
	}
	if c.dropsDuplicates() || c.sorts() {
		inner = &recollected{ctx: ctx, collector: newCollector(inner, c.arrangement())}
	}
	if c.Func.percentile != nil && !c.Distinct {
		inner = &percentileRanges{ctx: ctx, percentile: c.Func.percentile, direction: c.OrderBy[0], narrow: inner}
	}
	if folding, ok := c.Func.method.(distinctMethod); ok && c.dropsDuplicates() && !c.Func.OrderSensitive && len(c.Func.Args) == 1 {
		inner = folding.newDistinctRanges(ctx, inner)
	}
	skipping := &nullSkippingRanges{inner: inner, present: c.presentRows()}
	if c.Folds() {
		return nullSkippingFoldedRanges{skipping}
	}
	return skipping
}

func (c Call) newMethodRanges() Ranges {
	if c.Func.newCompute != nil {
		return listing{c.Func.Args, c.Func.newCompute(c.Env)}.newRanges()
	}
	ranges := c.Func.method.newRanges()
	if c.Func.Lists() && c.Func.Result.HoldsBytes() && !c.Func.WithinGroup {
		return &reservingRanges{Ranges: ranges, env: c.Env}
	}
	return ranges
}

func (c Call) presentRows() presentRows {
	used := len(c.Func.Args)
	if c.sorts() {
		used += len(c.OrderBy)
	}
	return presentRows{required: c.Func.required, used: used}
}

func (c Call) dropsDuplicates() bool { return c.Distinct && !c.Func.ignoresDuplicates }

func (c Call) sorts() bool {
	return len(c.OrderBy) > 0 && (c.Func.OrderSensitive || c.Func.WithinGroup || c.Func.SortsArgument)
}

func (c Call) arrangement() arrangement {
	how := arrangement{env: c.Env, args: c.Func.Args, distinct: c.dropsDuplicates()}
	if c.sorts() {
		how.orderBy = c.OrderBy
	}
	return how
}
