package command

import (
	"slices"
	"time"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/storage/catalog"
)

// LiveHost returns what live views need of the statement's transaction.
func (c *Command) LiveHost() live.Host {
	return live.Host{Context: c.Context, Tx: c.Tx, Settings: c.Settings, Plan: c.planLiveView}
}

// liveDefinition is a CREATE LIVE VIEW that has been checked.
type liveDefinition struct {
	view    *catalog.View
	plan    plan.Node
	query   *live.Query
	options live.Options
}

func (c *Command) createLiveView(create *ast.CreateLiveView) error {
	temporary, old, err := c.claimName(create.Name, false, "CREATE LIVE VIEW")
	switch {
	case err != nil:
		return err
	case temporary:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "a live view cannot be temporary").At(create.Name.Pos())
	case create.OrReplace && create.IfNotExists:
		return sqlerr.New(sqlerr.SyntaxError, "OR REPLACE cannot be used with IF NOT EXISTS").At(create.Name.Pos())
	case old.exists() && !create.OrReplace:
		return c.nameTaken(create.Name, create.IfNotExists)
	}
	defined, err := c.defineLiveView(create)
	if err != nil {
		return err
	}
	if old.exists() {
		err = c.replaceLiveView(old, defined, create)
	} else {
		err = c.live.Create(c.LiveHost(), defined.view, defined.options.Backfill)
	}
	if err != nil {
		return err
	}
	return c.warnIfUnbounded(defined.query)
}

func (c *Command) warnIfUnbounded(query *live.Query) error {
	warning, err := query.UnboundedWarning()
	if warning != nil {
		c.client.Warn(warning)
	}
	return err
}

func (c *Command) defineLiveView(create *ast.CreateLiveView) (defined liveDefinition, err error) {
	given, functions, err := c.liveOptions(create.Options)
	if err != nil {
		return defined, err
	}
	names := &liveScope{scope: scope{command: c}}
	var calls []string
	options := c.analysisIn(names)
	options.Routines, options.Called = c.routinesAmong(functions, names), noteCalls(&calls)
	options.Params, options.Pins = nil, analyze.Pins{}
	node, err := analyze.Query(create.Query, options)
	if err != nil {
		return defined, err
	}
	if err := live.CheckExprs(node); err != nil {
		return defined, err
	}
	view := &catalog.View{Name: create.Name.Name.Name, SQL: options.Pins.Apply(create.Source)}
	view.Columns, err = storedFields(node.Columns(), nil)
	if err != nil {
		return defined, sqlerr.Locate(err, create.Name.Pos())
	}
	if slices.Contains(types.Names(view.Columns), live.Seq.Name) {
		return defined, sqlerr.New(sqlerr.DuplicateColumn, `a live view cannot have a column named "seq"`).At(create.Name.Pos()).
			WithDetail("That is the name of the number that each of its rows gets.").WithHint("Rename the column with AS.")
	}
	read := fieldsRead(node)
	node = rewrite.Plan(node, rewrite.Options{Env: c.env})
	query, err := live.Split(node, create.Query)
	if err != nil {
		return defined, err
	}
	// A WITH query that is never used may have named other tables.
	seen := names.seen[slices.IndexFunc(names.seen, func(s sighting) bool { return s.relation == query.Scan.Relation })]
	view.Uses = addDependency(nil, seen, read[seen.relation])
	for _, other := range names.seen {
		if other.table != seen.table {
			return defined, live.Refusal("name more than one table").At(create.Query.Pos())
		}
	}

	view.Live = &catalog.LiveView{
		EventType: query.EventType(), Zone: c.env.Zone.String(), FrameNavigation: c.Settings.FrameNavigation, Created: c.env.Now.UnixMicro(),
		Functions: reachedFunctions(calls, functions),
	}
	for _, place := range query.Scan.Fields {
		view.Live.Reads = append(view.Live.Reads, seen.table.Columns[place].ID)
	}
	for _, option := range given {
		view.Live.Options = append(view.Live.Options, catalog.LiveOption{Name: option.Name, Value: option.Value})
	}
	defined = liveDefinition{view: view, plan: node, query: query}
	defined.options, err = live.ParseOptions(given, query.EventType(), create.Name.Pos())
	return defined, err
}

// liveOptions returns the options of a definition, and the stored functions that its query may call.
func (c *Command) liveOptions(written []*ast.LiveOption) (options []live.Option, functions []*catalog.Function, err error) {
	functions = c.Tx.Functions()
	for _, option := range written {
		text, err := c.liveOptionText(option)
		switch {
		case err != nil:
		case option.Name == keptFunctionsOption:
			functions, err = live.RestoreFunctions(text)
		default:
			options = append(options, live.Option{Name: option.Name, Value: text, Pos: option.Pos()})
		}
		if err != nil {
			return nil, nil, sqlerr.Locate(err, option.Pos())
		}
	}
	return options, functions, nil
}

// liveOptionText lets a bare word stand for itself.
func (c *Command) liveOptionText(option *ast.LiveOption) (string, error) {
	if word, ok := option.Value.(*ast.ColumnRef); ok && len(word.Qualifier) == 0 {
		return word.Name.Name, nil
	}
	value, err := c.Constant(option.Value, types.Unknown)
	if err == nil && value.Null {
		err = sqlerr.New(sqlerr.NullValueNotAllowed, "option %q cannot be NULL", option.Name)
	}
	if err != nil {
		return "", err
	}
	return textio.Format(value, c.env.Zone), nil
}

// routinesAmong is Command.routines for the given stored functions. One in Go is found so that it can be refused by name.
func (c *Command) routinesAmong(functions []*catalog.Function, tables analyze.Catalog) func(name string) []*analyze.Routine {
	return func(name string) []*analyze.Routine {
		named := slices.DeleteFunc(slices.Clone(functions), func(f *catalog.Function) bool { return f.Name != name })
		if len(named) == 0 {
			return c.client.Functions[name]
		}
		return routinesOf(named, tables)
	}
}

// reachedFunctions returns the functions that have the given signatures, and those that they call in turn.
func reachedFunctions(signatures []string, functions []*catalog.Function) (reached []*catalog.Function) {
	for i := 0; i < len(signatures); i++ {
		at := slices.IndexFunc(functions, func(f *catalog.Function) bool { return f.Signature() == signatures[i] })
		if at >= 0 && !slices.Contains(reached, functions[at]) {
			reached, signatures = append(reached, functions[at]), append(signatures, functions[at].Calls...)
		}
	}
	return reached
}

func (c *Command) replaceLiveView(old object, defined liveDefinition, create *ast.CreateLiveView) error {
	if err := c.expect(old, ast.LiveViewObject, create.Name); err != nil {
		return err
	}
	view := defined.view
	refuse := func(what string) *sqlerr.Error {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "cannot change the %s of live view %q", what, view.Name).
			At(create.Name.Pos()).WithHint("Drop the view and create it again, which loses its matches.")
	}
	sameField := func(a, b types.Field) bool { return a.Name == b.Name && a.Type.String() == b.Type.String() }
	switch {
	case view.Uses[0].Name != old.view.Uses[0].Name:
		return refuse("table").WithDetail("It reads %q.", old.view.Uses[0].Name)
	case !slices.EqualFunc(view.Columns, old.view.Columns, sameField):
		return refuse("columns").WithDetail("They must keep their names, types and order.")
	}
	was, err := c.planLiveView(old.view)
	if err != nil {
		return err
	}
	if !defined.query.SameEventTime(was) || view.Live.Zone != old.view.Live.Zone && was.EventTimeNeedsZone() {
		return refuse("event time")
	}
	view.Live.Tables, view.Columns = old.view.Live.Tables, old.view.Columns
	view.Comment, view.ColumnComments = old.view.Comment, old.view.ColumnComments
	openKeys, err := c.live.Replace(c.LiveHost(), view)
	if openKeys > 0 {
		c.client.Notify(sqlerr.New(sqlerr.SuccessfulCompletion, "the open attempts of live view %q were dropped", view.Name).
			WithDetail("Keys that had some: %d.", openKeys))
	}
	return err
}

// planLiveView plans a stored live view, with the settings of its definition.
func (c *Command) planLiveView(view *catalog.View) (*live.Query, error) {
	statement, err := parser.Parse(view.SQL)
	written, isQuery := statement.(*ast.Query)
	if err != nil || !isQuery {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "the definition of live view %q is not a query", view.Name)
	}
	zone, err := datetime.LoadZone(view.Live.Zone)
	if err != nil {
		return nil, err
	}
	env := &function.Env{Zone: zone, Now: time.UnixMicro(view.Live.Created), Context: c.Context, Memory: c.budget}
	// A command of its own keeps the view's table from being counted among what this statement reads.
	names := &viewScope{scope{command: &Command{Context: c.Context, Tx: c.Tx, Settings: c.Settings, views: c.views, client: c.client}}, view}
	node, err := analyze.Query(written, analyze.Options{
		Catalog: names, Env: env, FrameNavigation: view.Live.FrameNavigation, Routines: c.routinesAmong(view.Live.Functions, names),
	})
	if err != nil {
		return nil, sqlerr.From(err).At(0)
	}
	query, err := live.Split(rewrite.Plan(node, rewrite.Options{Env: env}), written)
	if err != nil {
		return nil, sqlerr.From(err).At(0)
	}
	if shape, changed := query.Scan.Relation.(*formerShape); changed {
		for i, field := range query.Scan.Fields {
			query.Scan.Fields[i] = shape.places[field]
		}
	}
	return query, nil
}

// liveScope is the analyze.Catalog of a live view that is being defined. It refuses all that is not a stored table.
type liveScope struct{ scope }

func (s *liveScope) Table(schema, name string) (*analyze.Table, error) {
	table, err := s.scope.Table(schema, name)
	switch found := s.command.find(schema, name); {
	case table == nil || err != nil:
		return table, err
	case found.isLive():
		return nil, live.Refusal("read another live view")
	case found.view != nil:
		return nil, live.Refusal("read a view").WithDetail("The view's definition could change under it.").
			WithHint("Write the view's query in FROM or in WITH.")
	case found.table == nil || found.temporary():
		return nil, live.Refusal("read %q, which is not a permanent table", name)
	}
	return table, nil
}

var errLiveFile = sqlerr.New(sqlerr.FeatureNotSupported, "a live view must read a table").
	WithHint("COPY table FROM 'file' (FOLLOW) feeds a table from a file.")

func (s *liveScope) File(string) (rowsource.Relation, error) { return nil, errLiveFile }

func (s *liveScope) TableFunction(name string) analyze.TableFunction {
	if s.scope.TableFunction(name) == nil {
		return nil
	}
	return func([]analyze.Argument) (rowsource.Relation, error) { return nil, errLiveFile }
}

func (s *liveScope) Function(name string, args []types.Type) (*function.Scalar, error) {
	if found, err := s.scope.Function(name, args); found == nil {
		return nil, err
	}
	return nil, live.Refusal("call %s, which belongs to a session", name).
		WithDetail("The view is matched in whichever transaction inserts a row.")
}

// refuseLiveRead refuses to change a column of a table if a live view reads it.
func (c *Command) refuseLiveRead(verb string, table *catalog.Table, places ...int) error {
	for _, view := range live.On(c.Tx, table) {
		for _, place := range places {
			if column := table.Columns[place]; slices.Contains(view.Live.Reads, column.ID) {
				return sqlerr.New(sqlerr.FeatureNotSupported, "cannot %s column %q of table %q, which live view %q reads",
					verb, column.Name, table.Name, view.Name).WithDetail("A live view matches rows as they were inserted.")
			}
		}
	}
	return nil
}
