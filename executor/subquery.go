package executor

import (
	"context"
	"errors"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
)

var subqueryMemos = shortcut.Register("subquery_memos")

var errManyRows = sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")

// boundRows is the rows of a node for one row of an enclosing query.
type boundRows struct {
	*stream
	scope *scope
}

func (r *run) openBound(ctx context.Context, node plan.Node, columns []plan.Column, vectors []*vector.Vector, row int) (*boundRows, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	inner := r.scope.bindRow(columns, vectors, row)
	rows, err := r.within(ctx, inner).openStream(node)
	if err != nil {
		return nil, closeAfter(err, inner.close)
	}
	rows.thrifty = true
	return &boundRows{rows, inner}, nil
}

func (b *boundRows) close() error { return errors.Join(b.stream.close(), b.scope.close()) }

// subquery computes one subquery for one worker.
type subquery struct {
	*plan.Subquery
	run  *run
	env  *eval.Env
	args []plan.Column // the columns of the current row that it reads
}

// Kernel implements eval.SubqueryRunner.
func (r *run) Kernel(node *plan.Subquery, env *eval.Env) (function.Kernel, []plan.Column, error) {
	type reads struct{ columns []plan.Column }
	read := prepared(r, node, func() *reads { return &reads{plan.ColumnsRead(node)} })
	s := &subquery{Subquery: node, run: r, env: env, args: slices.DeleteFunc(slices.Clone(read.columns), r.scope.binds)}
	d := r.dependenciesOf(node.Plan)
	isCorrelated := slices.ContainsFunc(d.columns, func(column plan.Column) bool { return !r.scope.binds(column) })
	switch {
	case !isCorrelated && node.Kind == plan.AnySubquery:
		kernel, err := s.sharedAny()
		return kernel, s.args, err
	case !isCorrelated:
		return s.shared, nil, nil
	}
	compute, err := s.perRow()
	if err != nil {
		return nil, nil, err
	}
	m := &memo{run: r, compute: compute, results: vector.New(node.Result)}
	if !plan.IsVolatile(node) && !r.Disabled.Has(subqueryMemos) {
		m.keyTypes, m.computeBatch = exactKeyTypes(s.args), s.perBatch()
	}
	return m.kernel, s.args, nil
}

// shared computes an uncorrelated subquery, once for all workers.
func (s *subquery) shared(_ []*vector.Vector, n int, out *vector.Vector) error {
	home := s.run.home(s.Plan)
	value, err := keep(home, s.Subquery, func() (*vector.Value, error) {
		rows, err := s.run.within(s.env.Context, home).openStream(s.Plan)
		if err != nil {
			return nil, err
		}
		rows.thrifty = true
		result := vector.New(s.Result)
		if err := closeAfter(s.appendResult(result, rows), rows.close); err != nil {
			return nil, err
		}
		return new(result.Value(0)), nil
	})
	if err != nil {
		return err
	}
	return out.Fill(*value, n)
}

// rowFunction appends its result for one row of args.
type rowFunction func(out *vector.Vector, args []*vector.Vector, row int) error

func (s *subquery) perRow() (rowFunction, error) {
	var tester *anyTester
	if s.Kind == plan.AnySubquery {
		var err error
		tester, err = newAnyTester(s.Test, s.args, s.Plan.Columns(), s.env)
		if err != nil {
			return nil, err
		}
	}
	return func(out *vector.Vector, args []*vector.Vector, row int) error {
		rows, err := s.run.openBound(s.env.Context, s.Plan, s.args, args, row)
		if err != nil {
			return err
		}
		if tester == nil {
			return closeAfter(s.appendResult(out, rows.stream), rows.close)
		}
		value, err := tester.test(args, row, rows.next)
		if err == nil {
			err = out.AppendValue(value)
		}
		return closeAfter(err, rows.close)
	}, nil
}

// appendResult reads as many rows as a subquery other than ANY needs.
func (s *subquery) appendResult(out *vector.Vector, rows *stream) error {
	if s.Kind == plan.ArraySubquery {
		return s.appendArray(out, rows)
	}
	batch, err := rows.next()
	switch {
	case err != nil:
		return err
	case s.Kind == plan.ExistsSubquery:
		return out.AppendValue(vector.BoolValue(batch != nil))
	case batch == nil:
		out.AppendNulls(1)
		return nil
	}
	if batch.Len == 1 {
		if err := out.Append(batch.Cols[0]); err != nil {
			return err
		}
		if err := s.run.Memory.Check("a subquery", int64(len(out.Bytes))); err != nil {
			return err
		}
		batch, err = rows.next()
		if err != nil || batch == nil {
			return err
		}
	}
	return errManyRows
}

func (s *subquery) appendArray(out *vector.Vector, rows *stream) error {
	account := s.run.Memory.Account("an array subquery")
	defer account.Release()
	array := vector.New(s.Result)
	err := rows.each(func(batch *vector.Batch) error {
		if err := array.Elems.Append(batch.Cols[0]); err != nil {
			return err
		}
		if array.Elems.Len() > vector.MaxLength {
			return vector.ErrTooLong
		}
		return account.Hold(array.Footprint())
	})
	if err != nil {
		return err
	}
	array.Data = append(array.Data, vector.Span(0, array.Elems.Len()))
	return out.Append(array)
}

// memo applies a row function once to each distinct row of arguments, as far as memory allows.
type memo struct {
	run          *run
	compute      rowFunction
	computeBatch batchFunction
	keyTypes     []types.Type // nil if results must not be reused
	keys         *keyset.Set
	results      *vector.Vector
	account      *memory.Account
}

// exactKeyTypes returns types under which only identical values are equal, or nil if there are none.
// A subquery can tell 0 from -0, and '1 day' from '24 hours'.
func exactKeyTypes(columns []plan.Column) []types.Type {
	keyTypes := columnTypes(columns)
	for i, t := range keyTypes {
		switch {
		case t.IsFloat():
			keyTypes[i] = types.Int8
		case t.Kind == types.IntervalKind, t.Elem().IsFloat():
			return nil
		}
	}
	return keyTypes
}

func (m *memo) kernel(args []*vector.Vector, n int, out *vector.Vector) error {
	if m.keyTypes == nil {
		out.Reset()
		for row := range n {
			if err := m.compute(out, args, row); err != nil {
				return err
			}
		}
		return nil
	}
	if m.keys == nil || !m.fits() {
		m.keys, m.results = keyset.New(m.keyTypes, m.run.Disabled), vector.New(m.results.Type)
	}
	ids, added := m.keys.Insert(args, n)
	done, err := m.computeBatch(m.results, args, added)
	for i := 0; i < len(added) && !done && err == nil; i++ {
		err = m.compute(m.results, args, int(added[i]))
	}
	if err != nil {
		m.keys = nil
		return err
	}
	out.Gather(m.results, ids)
	return nil
}

// fits reports whether the memo may keep what it holds. It only saves time, so it takes a small part of the budget.
func (m *memo) fits() bool {
	const uncharged, budgetShare = 1 << 16, 16
	size := keysFootprint(m.keys) + m.results.Footprint()
	if size <= uncharged {
		return true
	}
	if m.account == nil {
		m.account = m.run.Memory.Account("a subquery")
		m.run.scope.onClose(func() error { m.account.Release(); return nil })
	}
	if size <= m.run.Memory.Limit()/budgetShare/int64(m.run.Threads) && m.run.mayGrow(m.account, size) {
		return true
	}
	m.account.Release()
	return false
}
