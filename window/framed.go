package window

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// Framed computes an aggregate, first_value, last_value or nth_value over any ranges of a set of rows.
// A row that no range reads raises no error. It belongs to one goroutine.
type Framed struct {
	reader frameReader
	pos    sqlerr.Pos
	out    *vector.Vector
	part   [1]aggregate.Spans
}

// frameReader is a function of the frames of consecutive rows.
type frameReader interface {
	load(rows *vector.Batch)
	read(first int, parts []aggregate.Spans, out *vector.Vector) error
}

// NewFramed prepares a call for rows of the given columns. The call's own frame is ignored.
func NewFramed(call *plan.WindowCall, input []plan.Column, env *eval.Env) (*Framed, error) {
	f := &Framed{pos: call.Pos}
	var err error
	if call.Func == plan.WindowAggregate {
		f.out = vector.New(call.Aggregate.Func.Result)
		f.reader, err = newAggregateReader(call.Aggregate, input, env)
	} else {
		f.out = vector.New(call.Args[0].Type())
		f.reader, err = newValueReader(call, input, env)
	}
	return f, err
}

// Load sets the rows, which must not change until the next Load. All work on them waits for Eval.
func (f *Framed) Load(rows *vector.Batch) error {
	if rows.Len >= math.MaxInt32 {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a frame cannot be chosen from more than %d rows", math.MaxInt32)
	}
	f.reader.load(rows)
	return nil
}

// Eval returns the result for each half-open range, valid until the next call. Range i is the frame of row first+i.
func (f *Framed) Eval(first int, starts, ends []int32) (*vector.Vector, error) {
	f.part[0] = aggregate.Spans{Starts: starts, Ends: ends}
	return f.evalParts(first, f.part[:])
}

func (f *Framed) evalParts(first int, parts []aggregate.Spans) (*vector.Vector, error) {
	return f.out, sqlerr.Locate(f.reader.read(first, parts, f.out), f.pos)
}

type aggregateReader struct {
	*selection
	ranges aggregate.Ranges
}

func newAggregateReader(call *plan.AggregateCall, input []plan.Column, env *eval.Env) (*aggregateReader, error) {
	bound, columns := bindAggregate(call)
	bound.Env = env.Functions
	selected, err := newSelection(input, env, call.Filter, columns...)
	return &aggregateReader{selection: selected, ranges: bound.NewRanges(env.Context)}, err
}

// bindAggregate also returns the expressions of the call's columns.
func bindAggregate(call *plan.AggregateCall) (aggregate.Call, []plan.Expr) {
	bound, columns := aggregate.Call{Func: call.Func, Distinct: call.Distinct}, slices.Clone(call.Args)
	for _, key := range call.OrderBy {
		bound.OrderBy, columns = append(bound.OrderBy, order.Direction(key.Direction)), append(columns, key.Expr)
	}
	return bound, columns
}

func (r *aggregateReader) read(_ int, parts []aggregate.Spans, out *vector.Vector) error {
	parts, err := r.prepare(parts)
	if err != nil {
		return err
	}
	return r.ranges.Eval(parts, out)
}

// prepare gives ranges the rows that the frames need, and returns the frames in terms of those.
func (r *aggregateReader) prepare(parts []aggregate.Spans) ([]aggregate.Spans, error) {
	parts, changed, err := r.cover(parts)
	if changed {
		r.ranges.Load(r.columns, r.n)
	}
	return parts, err
}

// valueReader is first_value, last_value or nth_value.
type valueReader struct {
	function plan.WindowFunc
	value    *lookup    // under RESPECT NULLS
	present  *selection // under IGNORE NULLS
	nth      *operands
	rows     []int32
}

func newValueReader(call *plan.WindowCall, input []plan.Column, env *eval.Env) (r *valueReader, err error) {
	r = &valueReader{function: call.Func}
	if call.IgnoreNulls {
		r.present, err = newSelection(input, env, isNotNull(call.Args[0]), call.Args[0])
	} else {
		r.value, err = newLookup(input, env, call.Args[0])
	}
	if err == nil && call.Func == plan.NthValue {
		r.nth, err = newOperands(input, env, call.Args[1])
	}
	return r, err
}

func isNotNull(e plan.Expr) plan.Expr { return &plan.Not{Operand: &plan.IsNull{Operand: e}} }

func (r *valueReader) load(rows *vector.Batch) {
	if r.present != nil {
		r.present.load(rows)
	} else {
		r.value.load(rows)
	}
	if r.nth != nil {
		r.nth.load(rows)
	}
}

func (r *valueReader) read(first int, parts []aggregate.Spans, out *vector.Vector) (err error) {
	if r.present != nil {
		parts, _, err = r.present.cover(parts)
		if err != nil {
			return err
		}
	}
	r.rows = vector.Sized(r.rows, len(parts[0].Starts))
	for i := range r.rows {
		r.rows[i] = vector.NoRow
	}
	switch r.function {
	case plan.FirstValue:
		for _, part := range slices.Backward(parts) {
			pickWhereNotEmpty(r.rows, part, part.Starts, 0)
		}
	case plan.LastValue:
		for _, part := range parts {
			pickWhereNotEmpty(r.rows, part, part.Ends, -1)
		}
	default:
		if err := r.pickNth(first, parts); err != nil {
			return err
		}
	}
	if r.present != nil {
		out.GatherOrNull(r.present.columns[0], r.rows)
		return nil
	}
	return r.value.at(r.rows, out)
}

func pickWhereNotEmpty(rows []int32, part aggregate.Spans, bounds []int32, shift int32) {
	for i, bound := range bounds {
		row := rows[i]
		if part.Starts[i] < part.Ends[i] {
			row = bound + shift
		}
		rows[i] = row
	}
}

func (r *valueReader) pickNth(first int, parts []aggregate.Spans) error {
	columns, err := r.nth.between(first, first+len(r.rows))
	if err != nil {
		return err
	}
	for i, n := range columns[0].Data {
		if columns[0].IsNull(i) {
			continue
		}
		if n <= 0 {
			return sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
		}
		for _, part := range parts {
			length := int64(max(part.Ends[i]-part.Starts[i], 0))
			if n <= length {
				r.rows[i] = part.Starts[i] + int32(n-1)
				break
			}
			n -= length
		}
	}
	return nil
}
