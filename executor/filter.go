package executor

import (
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// transformer turns a batch into another, or into nil for no rows.
type transformer func(*vector.Batch) (*vector.Batch, error)

type transformCursor struct {
	rowsource.Cursor
	transform transformer
}

func (c *transformCursor) Next() (*vector.Batch, error) {
	for {
		batch, err := c.Cursor.Next()
		if err != nil || batch == nil {
			return nil, err
		}
		batch, err = c.transform(batch)
		if err != nil || batch != nil {
			return batch, err
		}
	}
}

// transformed returns src with each batch passed through a worker's own transformer.
func transformed(src source, newTransformer func(*eval.Env) (transformer, error)) source {
	return &wrapped{src, func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
		transform, err := newTransformer(env)
		return &transformCursor{input, transform}, err
	}}
}

func (r *run) openProject(node *plan.Project, d demand) (source, error) {
	d.columns = node.Exprs
	if d.columns == nil {
		d.columns = []plan.Expr{}
	}
	src, err := r.openFor(node.Input, d)
	if err != nil {
		return nil, err
	}
	return &wrapped{src, func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
		list, err := eval.CompileList(node.Exprs, node.Input.Columns(), env)
		return &projectCursor{Cursor: input, env: env, list: list}, err
	}}, nil
}

// projectCursor makes several batches of one whose results are wide.
type projectCursor struct {
	rowsource.Cursor
	env   *eval.Env
	list  *eval.List
	input *vector.Batch // nil once all of it has been computed
	from  int
}

func (c *projectCursor) Next() (_ *vector.Batch, err error) {
	if c.input == nil {
		c.input, err = c.Cursor.Next()
		c.from = 0
	} else {
		err = c.env.Context.Err()
	}
	if err != nil || c.input == nil {
		return nil, err
	}
	out, err := c.list.EvalSome(c.input, c.from)
	if err != nil {
		return nil, err
	}
	c.from += out.Len
	if c.from == c.input.Len {
		c.input = nil
	}
	return out, nil
}

func (r *run) openFilter(node *plan.Filter, d demand) (source, error) {
	src, condition, err := r.lookUp(node)
	if err == nil && src == nil {
		below := demand{limit: allRows}
		if d.columns != nil {
			below.columns = append([]plan.Expr{condition}, d.columns...)
		}
		src, err = r.openFor(node.Input, below)
	}
	if err != nil || condition == nil {
		return src, err
	}
	columns := node.Input.Columns()
	return transformed(src, func(env *eval.Env) (transformer, error) {
		test, err := eval.CompileCondition(condition, columns, env)
		f := &filter{test: test, selector: selector{columns: columns, demand: d}}
		return f.apply, err
	}), nil
}

type filter struct {
	test *eval.Condition
	selector
}

func (f *filter) apply(batch *vector.Batch) (*vector.Batch, error) {
	passed, err := f.test.Test(batch)
	if err != nil {
		return nil, err
	}
	return f.keep(batch, passed), nil
}

// selector keeps some rows of a batch. It leaves empty the columns that the demand does not want.
type selector struct {
	columns []plan.Column
	demand  demand
	wanted  []int
	rows    []int32
	out     *vector.Batch
}

// keep returns the rows whose bits are set, or nil if there are none.
func (s *selector) keep(batch *vector.Batch, rows vector.Bitmap) *vector.Batch {
	switch count := rows.Count(); count {
	case 0:
		return nil
	case batch.Len:
		return batch
	default:
		s.prepare()
		s.rows = vector.Sized(s.rows, count)
		if len(s.wanted) > 0 {
			s.rows = rows.AppendRows(s.rows[:0])
		}
	}
	return s.gather(batch, s.rows)
}

func (s *selector) prepare() {
	if s.out == nil {
		s.out, s.wanted = vector.NewBatch(columnTypes(s.columns)), s.demand.wanted(s.columns)
	}
}

// gather returns the listed rows, or nil if there are none.
func (s *selector) gather(batch *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == 0 {
		return nil
	}
	s.prepare()
	for _, place := range s.wanted {
		s.out.Cols[place].Gather(batch.Cols[place], rows)
	}
	s.out.Len = len(rows)
	return s.out
}

// pick sets the columns of out to those of batch at the given places.
func pick(out, batch *vector.Batch, places []int) *vector.Batch {
	out.Cols, out.Len = out.Cols[:0], batch.Len
	for _, place := range places {
		out.Cols = append(out.Cols, batch.Cols[place])
	}
	return out
}

func placesOf(wanted, columns []plan.Column) []int {
	places := make([]int, len(wanted))
	for i, column := range wanted {
		places[i] = placeOf(column, columns)
	}
	return places
}
