package command

import (
	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/rowset"
)

// Loader inserts batches that its caller hands over one at a time.
type Loader struct {
	writer *writer
	input  *rowset.Set // the source of the write reads the batch being added from here
}

// Load starts to insert into the listed columns of a table, or into all. The condition may be nil.
func (c *Command) Load(table *ast.TableRef, columns []ast.Ident, where ast.Expr, verb string) (*Loader, error) {
	l := &Loader{}
	open := func(fields []types.Field) (rowsource.Relation, error) {
		l.input = rowset.New("appended rows", fields, nil)
		return l.input, nil
	}
	var err error
	l.writer, err = c.newWriter(table, verb, earlyPlan{}, func() (*analyze.Write, error) {
		return analyze.Load(table, columns, where, open, c.analysis())
	})
	return l, err
}

// Fields returns the columns that each batch must have.
func (l *Loader) Fields() []types.Field { return l.input.Fields() }

// Add inserts a batch, after casting its columns as INSERT would.
func (l *Loader) Add(batch *vector.Batch) error {
	fields := l.Fields()
	if len(batch.Cols) != len(fields) {
		return sqlerr.New(sqlerr.SyntaxError, "a batch of %d columns cannot be appended to %d", len(batch.Cols), len(fields))
	}
	cast := &vector.Batch{Cols: make([]*vector.Vector, len(fields)), Len: batch.Len}
	for i, field := range fields {
		var err error
		if cast.Cols[i], err = l.assign(batch.Cols[i], field); err != nil {
			return err
		}
	}
	l.input.Borrow(cast)
	options := l.writer.execution()
	options.Threads = 1
	return l.writer.run(options)
}

func (l *Loader) assign(column *vector.Vector, field types.Field) (*vector.Vector, error) {
	if column.Type == field.Type {
		return column, nil
	}
	cast, err := function.Cast(column.Type, field.Type, function.Assignment)
	if err != nil {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "column %q is of type %s but the value is of type %s", field.Name, field.Type, column.Type)
	}
	out := vector.New(cast.Result)
	return out, cast.NewKernel(l.writer.env)([]*vector.Vector{column}, column.Len(), out)
}
