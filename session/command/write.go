package command

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/storage/catalog"
)

var writeVerbs = map[analyze.WriteKind]string{analyze.Insert: "INSERT 0", analyze.Update: "UPDATE", analyze.Delete: "DELETE"}

// writer applies the rows of a write's source to its table.
type writer struct {
	*Command
	*analyze.Write
	def        *catalog.Table
	violations []*eval.Condition // one for each check
	returned   *rowset.Set       // nil without RETURNING
	count      int64
	readers    []*catalog.View // the live views of the table
	// postponed holds the new rows of an UPDATE that changes a key, until all the old ones have gone.
	postponed *rowset.Set
	// firstNewID tells the rows that this statement wrote from older ones, for ON CONFLICT.
	firstNewID int64
}

func (c *Command) modify(statement ast.Statement) (Outcome, error) {
	w, err := c.planWrite(statement)
	if err != nil {
		return Outcome{}, err
	}
	if err := w.run(c.execution()); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Verb: writeVerbs[w.Kind], Count: w.count, Counted: true, Fields: w.Fields}
	outcome.Blind = w.Kind == analyze.Insert && w.Conflict == nil && w.returned == nil && len(c.inputs) == 1 // which is its own table
	if w.returned != nil {
		outcome.Rows = w.returned
	}
	return outcome, nil
}

func (c *Command) planWrite(statement ast.Statement) (*writer, error) {
	var table *ast.TableRef
	var verb string
	var early earlyPlan
	switch statement := statement.(type) {
	case *ast.Insert:
		table, verb, early = statement.Table, "INSERT", c.planEarly(statement)
	case *ast.Update:
		table, verb = statement.Table, "UPDATE"
	case *ast.Delete:
		table, verb = statement.Table, "DELETE"
	}
	return c.newWriter(table, verb, early, func() (*analyze.Write, error) { return analyze.Modify(statement, c.analysis()) })
}

// newWriter takes the right to change a table before planning, since taking it moves the snapshot.
func (c *Command) newWriter(table *ast.TableRef, verb string, early earlyPlan, planner func() (*analyze.Write, error)) (*writer, error) {
	target, err := c.claim(table.Name, verb)
	if err != nil {
		return nil, err
	}
	if target.isLive() {
		if target, err = c.matchesToChange(target.view, verb); err != nil {
			return nil, sqlerr.Locate(err, table.Pos())
		}
	}
	write := early.write
	if !early.standsFor(target.table, c.Tx.Functions()) {
		if write, err = planner(); err != nil {
			return nil, err
		}
		write.Source = c.improve(write.Source)
	}
	if err := c.expect(target, ast.TableObject, table.Name); err != nil {
		return nil, err
	}
	if err := c.refuseFollowing(verb, table); err != nil {
		return nil, err
	}
	w := &writer{Command: c, Write: write, def: target.table, readers: live.On(c.Tx, target.table)}
	if err := c.refuseLiveRead("update", w.def, w.updatedPlaces()...); err != nil {
		return nil, sqlerr.Locate(err, table.Pos())
	}
	for _, check := range write.Checks {
		violation, err := eval.CompileCondition(&plan.Not{Operand: check.Condition}, write.Row, c.evaluation())
		if err != nil {
			return nil, err
		}
		w.violations = append(w.violations, violation)
	}
	if write.Fields != nil {
		w.returned = rowset.New("the result of RETURNING", write.Fields, c.budget)
	}
	if w.changesKey() {
		w.postponed = rowset.New("an UPDATE of a key", w.def.Fields(), c.budget)
	}
	if write.Conflict != nil {
		w.firstNewID, err = c.Tx.NextRowID(w.def)
	}
	return w, err
}

// updatedPlaces returns the columns that the statement may change in rows that are there.
func (w *writer) updatedPlaces() []int {
	if w.Conflict == nil {
		return w.Assigned
	}
	var updated []int
	for place, value := range w.Conflict.Set {
		if !plan.SameExpr(value, w.Conflict.Existing[place].Ref()) {
			updated = append(updated, place)
		}
	}
	return updated
}

// noteInserted tells the table's live views of new rows.
func (w *writer) noteInserted(rows *vector.Batch) error {
	if len(w.readers) == 0 || rows.Len == 0 {
		return nil
	}
	return w.live.Insert(w.LiveHost(), w.def, w.readers, rows)
}

func (w *writer) changesKey() bool {
	assigned := func(place int) bool { return slices.Contains(w.Assigned, place) }
	return slices.ContainsFunc(w.def.Keys, func(key catalog.Key) bool { return slices.ContainsFunc(key.Columns, assigned) })
}

// numbersRows reports whether the source may draw serial numbers, which only a single worker gives in row order.
func (w *writer) numbersRows() bool {
	return slices.ContainsFunc(w.def.Columns, func(column catalog.Column) bool { return column.Serial }) && plan.HasVolatile(w.Source)
}

func (w *writer) run(options executor.Options) error {
	if w.numbersRows() {
		options.Threads = 1
	}
	if err := w.each(w.Source, options, w.apply); err != nil || w.postponed == nil {
		return err
	}
	return Drain(w.postponed, func(rows *vector.Batch) error { return w.Tx.Append(w.def, rows) })
}

// apply writes a batch of the source.
func (w *writer) apply(batch *vector.Batch) error {
	rows := &vector.Batch{Cols: batch.Cols[:len(w.Row)], Len: batch.Len}
	if w.Kind != analyze.Delete {
		if err := w.check(rows); err != nil {
			return err
		}
	}
	var err error
	switch {
	case w.Conflict != nil:
		return w.upsert(rows)
	case w.Kind == analyze.Insert:
		if err = w.Tx.Append(w.def, rows); err == nil {
			err = w.noteInserted(rows)
		}
	case w.Kind == analyze.Update && w.postponed == nil:
		err = w.Tx.Update(w.def, batch.Cols[len(w.Row)].Data, rows)
	default:
		if _, err = w.Tx.Delete(w.def, batch.Cols[len(w.Row)].Data); err == nil && w.postponed != nil {
			err = w.postponed.Add(rows)
		}
	}
	if err != nil {
		return err
	}
	return w.wrote(batch, w.Source.Columns())
}

// wrote counts rows and computes RETURNING for them.
func (w *writer) wrote(batch *vector.Batch, columns []plan.Column) error {
	w.count += int64(batch.Len)
	if w.returned == nil {
		return nil
	}
	results, err := w.compute(w.Returning, nil, columns, batch)
	if err != nil {
		return err
	}
	return w.returned.Add(results)
}

// check enforces NOT NULL and CHECK on whole rows, which must hold even for one that ON CONFLICT then drops.
func (w *writer) check(rows *vector.Batch) error {
	for i, column := range w.def.Columns {
		if !column.NotNull {
			continue
		}
		if row := slices.Index(rows.Cols[i].Nulls, true); row >= 0 {
			return w.failing(rows, row, sqlerr.New(sqlerr.NotNullViolation,
				"null value in column %q of relation %q violates not-null constraint", column.Name, w.def.Name).OnColumn(w.def.Name, column.Name))
		}
	}
	for i, violation := range w.violations {
		broken, err := violation.Test(rows)
		if err != nil {
			// Its position is in the text of the check.
			return sqlerr.From(err).At(0)
		}
		if broken.Count() > 0 {
			return w.failing(rows, int(broken.AppendRows(nil)[0]), sqlerr.New(sqlerr.CheckViolation,
				"new row for relation %q violates check constraint %q", w.def.Name, w.Checks[i].Name).OnConstraint(w.def.Name, w.Checks[i].Name))
		}
	}
	return nil
}

func (w *writer) failing(rows *vector.Batch, row int, err *sqlerr.Error) error {
	const longestValue = 64
	values := make([]string, len(rows.Cols))
	for i, column := range rows.Cols {
		if values[i] = "null"; !column.IsNull(row) {
			values[i] = string(textio.Append(nil, column, row, w.env.Zone))
		}
		if len(values[i]) > longestValue {
			values[i] = strings.ToValidUTF8(values[i][:longestValue], "") + "..."
		}
	}
	return err.WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
}
