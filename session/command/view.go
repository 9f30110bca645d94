package command

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage/catalog"
)

func (c *Command) createView(create *ast.CreateView) error {
	view, transient, err := c.defineView(create)
	if err != nil {
		return err
	}
	temporary, old, err := c.claimName(create.Name, create.Temporary || transient, "CREATE VIEW")
	if err != nil {
		return err
	}
	if !temporary {
		// Becoming the writer may have moved the snapshot.
		view, _, err = c.defineView(create)
		if err != nil {
			return err
		}
	} else if !create.Temporary && create.Name.Schema.IsZero() {
		c.notice(sqlerr.SuccessfulCompletion, "view %q will be a temporary view", view.Name)
	}
	view.Temporary = temporary
	if old.exists() {
		if !create.OrReplace {
			return duplicate(create.Name.Name)
		}
		if err := c.expect(old, ast.ViewObject, create.Name); err != nil {
			return err
		}
		if err := c.checkReplacement(old, view); err != nil {
			return sqlerr.Locate(err, create.Name.Pos())
		}
		view.Comment, view.ColumnComments = old.view.Comment, old.view.ColumnComments
	}
	return c.Tx.PutView(view)
}

// defineView analyzes a view's query, and reports whether it reads anything that ends with the session.
func (c *Command) defineView(create *ast.CreateView) (view *catalog.View, transient bool, err error) {
	if locking := create.Query.Locking; locking != nil {
		return nil, false, sqlerr.Unsupported("FOR UPDATE in a view").At(locking.Pos())
	}
	names := &scope{command: c}
	options := c.analysisIn(names)
	options.Params, options.Pins = nil, analyze.Pins{}
	var calls []string
	options.Called = noteCalls(&calls)
	node, err := analyze.Query(create.Query, options)
	if err != nil {
		return nil, false, err
	}
	if len(create.Columns) > len(node.Columns()) {
		return nil, false, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns").At(create.Name.Pos())
	}
	view = &catalog.View{Name: create.Name.Name.Name, SQL: options.Pins.Apply(create.Source), Calls: calls}
	view.Columns, err = storedFields(node.Columns(), create.Columns)
	if err != nil {
		return nil, false, sqlerr.Locate(err, create.Name.Pos())
	}
	read := fieldsRead(node)
	transient = names.sawUnstorable
	for _, seen := range names.seen {
		view.Uses = addDependency(view.Uses, seen, read[seen.relation])
		transient = transient || seen.temporary()
	}
	return view, transient, nil
}

// fieldsRead returns, for each relation that a plan scans, the places of the fields that it uses.
func fieldsRead(root plan.Node) map[rowsource.Relation][]int {
	used := plan.NewColumnSet(root.Columns()...)
	var scans []*plan.Scan
	plan.Walk(root, func(node plan.Node) {
		used.Add(plan.ColumnsRead(plan.Exprs(node)...)...)
		used.Add(plan.KeyColumns(node)...)
		if scan, ok := node.(*plan.Scan); ok {
			scans = append(scans, scan)
		}
		for _, subplan := range wholeInputs(node) {
			used.Add(subplan.Columns()...)
		}
	})
	read := map[rowsource.Relation][]int{}
	for _, scan := range scans {
		for i, column := range scan.Output {
			if _, stored := storedRelation(scan.Relation); stored && used[column.ID] {
				read[scan.Relation] = append(read[scan.Relation], scan.Fields[i])
			}
		}
	}
	return read
}

// wholeInputs returns the plans below a node whose columns it takes by place, without naming them.
func wholeInputs(node plan.Node) []plan.Node {
	var inputs []plan.Node
	switch node := node.(type) {
	case *plan.SetOperation, *plan.Recursion:
		inputs = plan.Inputs(node)
	case *plan.CommonScan:
		inputs = []plan.Node{node.Table.Plan}
	}
	for _, subquery := range plan.Subqueries(node) {
		inputs = append(inputs, subquery.Plan)
	}
	return inputs
}

func addDependency(uses []catalog.Dependency, seen sighting, read []int) []catalog.Dependency {
	at := slices.IndexFunc(uses, seen.is)
	if at < 0 {
		use := catalog.Dependency{Name: seen.name(), Original: seen.name(), Temporary: seen.temporary()}
		for _, field := range seen.fields() {
			use.Columns = append(use.Columns, catalog.UsedColumn{Name: field.Name, Original: field.Name})
		}
		at, uses = len(uses), append(uses, use)
	}
	for _, place := range read {
		uses[at].Columns[place].Read = true
	}
	return uses
}

func (o object) is(use catalog.Dependency) bool {
	return use.Name == o.name() && use.Temporary == o.temporary()
}

func (o object) fields() []types.Field {
	if o.isLive() {
		return append(slices.Clip(o.view.Columns), live.Seq)
	}
	if o.view != nil {
		return o.view.Columns
	}
	return o.table.Fields()
}

// checkReplacement lets a new definition only add columns, since other views may rely on the old ones.
func (c *Command) checkReplacement(old object, view *catalog.View) error {
	if len(view.Columns) < len(old.view.Columns) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.view.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change name of view column %q to %q", was.Name, now.Name)
		case now.Type.Base() == was.Type.Base() && now.Type.Elem().TakesAnyText():
			// A text may lose its limit, or become a varchar. The statement that made a view in format 1 may now give such a type.
		case now.Type.String() != was.Type.String():
			return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change data type of view column %q from %s to %s",
				was.Name, was.Type, now.Type)
		}
	}
	above := []object{old}
	for _, d := range c.dependents(old, "") {
		above = append(above, d.view)
	}
	for _, candidate := range above {
		if slices.ContainsFunc(view.Uses, candidate.is) {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, "view %q would depend on itself", view.Name)
		}
	}
	return nil
}

// dependent is a view, and a thing that it needs.
type dependent struct {
	view object
	on   string
}

// dependents returns the views that need an object, or only one column of it, and then those that need them in turn.
func (c *Command) dependents(needed object, column string) []dependent {
	views := c.Tx.Views()
	var found []dependent
	listed := map[*catalog.View]bool{}
	search := func(on object, column, description string) {
		for _, view := range views {
			at := slices.IndexFunc(view.Uses, on.is)
			if at >= 0 && !listed[view] && (column == "" || readsColumn(view.Uses[at], column)) {
				listed[view] = true
				found = append(found, dependent{object{view: view}, description})
			}
		}
	}
	search(needed, column, describeTarget(needed, column))
	for i := 0; i < len(found); i++ {
		search(found[i].view, "", found[i].view.String())
	}
	return found
}

func readsColumn(use catalog.Dependency, name string) bool {
	return slices.ContainsFunc(use.Columns, func(column catalog.UsedColumn) bool { return column.Read && column.Name == name })
}

func describeTarget(o object, column string) string {
	if column == "" {
		return o.String()
	}
	return "column " + column + " of " + o.String()
}

// editUses changes what every view that names an object records about it.
func (c *Command) editUses(used object, edit func(*catalog.Dependency)) error {
	for _, view := range c.Tx.Views() {
		at := slices.IndexFunc(view.Uses, used.is)
		if at < 0 {
			continue
		}
		edited := *view
		edited.Uses = slices.Clone(view.Uses)
		edited.Uses[at].Columns = slices.Clone(view.Uses[at].Columns)
		edit(&edited.Uses[at])
		if err := c.Tx.PutView(&edited); err != nil {
			return err
		}
	}
	return nil
}

// viewScope is the analyze.Catalog of a view's text. It shows each table and view with the name and the columns
// that it had when the view was made, so that nothing done to them since changes the view's meaning.
type viewScope struct {
	scope
	view *catalog.View
}

func (s *viewScope) Table(schema, name string) (*analyze.Table, error) {
	c := s.command
	var use *catalog.Dependency
	for i, candidate := range s.view.Uses {
		inSchema := schema == "" || schema == sysview.SchemaOf(candidate.Temporary)
		if candidate.Original == name && inSchema && (use == nil || candidate.Temporary) {
			use = &s.view.Uses[i]
		}
	}
	if use == nil {
		if relation := c.registered(schema, name); relation != nil && s.view.Temporary {
			return s.scope.Table(schema, name)
		}
		return c.builtin(schema, name)
	}
	found := c.lookup(use.Name, use.Temporary)
	if !found.exists() {
		return nil, nil
	}
	table, err := c.open(found)
	if err != nil {
		return nil, err
	}
	return table, restore(table, found, use)
}
