package analyze

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// relation is an analyzed item of FROM.
type relation struct {
	node   plan.Node
	scope  *scope
	joined int // how many items it joins, less one
}

func noRelation() relation { return relation{node: &plan.Values{}, scope: &scope{}} }

// fromContext is what an item of FROM can see.
type fromContext struct {
	environment
	// left holds the items before this one. Only LATERAL and the arguments of functions see them.
	left *binder
}

func (a *analyzer) fromList(items []ast.TableExpr, env environment) relation {
	if len(items) == 0 {
		return relation{node: oneRow(), scope: &scope{}}
	}
	from := fromContext{environment: env}
	joined := a.crossJoins(a.fromItem(items[0], from), items[1:], from)
	a.detection.trace(joined.node)
	return joined
}

func (a *analyzer) crossJoins(left relation, items []ast.TableExpr, from fromContext) relation {
	for _, item := range items {
		if a.err != nil {
			break
		}
		left = a.joinTo(left, &ast.Join{Loc: ast.Loc{At: item.Pos()}, Kind: ast.CrossJoin, Right: item}, from)
	}
	return left
}

func (a *analyzer) fromItem(item ast.TableExpr, from fromContext) relation {
	a.relations++
	if a.relations > maxRelations {
		a.fail(item, sqlerr.New(sqlerr.StatementTooComplex, "statement reads too many relations").
			WithDetail("The limit is %d, and those inside a view count each time that it is used.", maxRelations))
	}
	defer a.leave()
	if !a.enter(item) {
		return noRelation()
	}
	switch item := item.(type) {
	case *ast.TableRef:
		return a.tableRef(item, from.environment)
	case *ast.FileRef:
		return a.fileRef(item)
	case *ast.DerivedTable:
		env := from.apart()
		if item.Lateral {
			env = from.lateral()
		}
		return a.aliased(a.query(item.Query, env).node, "", item.Alias)
	case *ast.TableFunction:
		return a.tableFunction(item, from)
	case *ast.Join:
		joined := a.joinTo(a.fromItem(item.Left, from), item, from)
		if item.Alias != nil {
			joined.scope = a.aliasScope(joined.scope.columns, "", item.Alias)
		}
		return joined
	case *ast.MatchRecognize:
		return a.matchRecognize(item, from)
	}
	a.fail(item, sqlerr.Internal("unknown item of FROM %T", item))
	return noRelation()
}

// apart returns the environment of what cannot see the items to its left.
func (from fromContext) apart() environment {
	env := from.environment
	env.beside = from.left
	return env
}

func (from fromContext) lateral() environment {
	if from.left == nil {
		return from.environment
	}
	return from.left.inner()
}

func (a *analyzer) aliased(node plan.Node, name string, alias *ast.Alias) relation {
	a.detection.trace(node)
	return relation{node: node, scope: a.aliasScope(node.Columns(), name, alias)}
}

func (a *analyzer) aliasScope(columns []plan.Column, name string, alias *ast.Alias) *scope {
	if alias == nil {
		return tableScope(name, columns)
	}
	s := tableScope(alias.Name.Name, a.renamed(columns, alias.Columns, `table "`+alias.Name.Name+`"`, alias))
	s.tables[0].hides = name
	return s
}

// renamed gives the first of columns new names.
func (a *analyzer) renamed(columns []plan.Column, names []ast.Ident, what string, at ast.Node) []plan.Column {
	if len(names) > len(columns) {
		a.failf(at, sqlerr.InvalidColumnReference, "%s has %d columns available but %d columns specified", what, len(columns), len(names))
		return columns
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name.Name
	}
	return columns
}

func (a *analyzer) scan(source rowsource.Relation) *plan.Scan {
	fields := source.Fields()
	scan := &plan.Scan{Relation: source, Output: a.columnsFor(fields), Fields: firstPlaces(len(fields))}
	a.noteDetected(scan)
	return scan
}

var fileExtensions = []string{".csv", ".tsv", ".json", ".jsonl", ".parquet", ".log", ".txt", ".gz", ".zst", ".bz2", ".xz"}

// lookup returns a table or a view of the catalog, or nil after an error.
func (a *analyzer) lookup(name ast.ObjectName, common *commonTables) *Table {
	table, err := a.Catalog.Table(name.Schema.Name, name.Name.Name)
	if err != nil || table != nil {
		a.fail(name, err)
		return table
	}
	written := name.Name.Name
	if !name.Schema.IsZero() {
		written = name.Schema.Name + "." + written
	}
	missing := sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, written)
	if slices.Contains(fileExtensions, strings.ToLower(filepath.Ext(written))) {
		missing = missing.WithHint("A file's name takes single quotes.")
	}
	if written == "dual" {
		missing = missing.WithHint("Leave out FROM: a SELECT needs none.")
	}
	a.fail(name, missing.Suggest(name.Name.Name, append(common.names(), a.Catalog.TableNames(name.Schema.Name)...)))
	return nil
}

func (a *analyzer) tableRef(ref *ast.TableRef, env environment) relation {
	name := ref.Name.Name.Name
	if common := env.common.find(name); common != nil && ref.Name.Schema.IsZero() {
		rel := a.aliased(a.commonScan(common, ref), name, ref.Alias)
		if common.added > 0 {
			rel.scope.unstarred = rel.scope.columns[len(rel.scope.columns)-common.added:]
		}
		return rel
	}
	table := a.lookup(ref.Name, env.common)
	switch {
	case a.err != nil:
		return noRelation()
	case table.View != nil:
		return a.tableRelation(a.view(table, ref), table, ref)
	}
	return a.tableRelation(a.scan(table.Relation), table, ref)
}

func (a *analyzer) tableRelation(node plan.Node, table *Table, ref *ast.TableRef) relation {
	rel := a.aliased(node, ref.Name.Name.Name, ref.Alias)
	named := rel.scope.tables[0]
	named.ownNames = mapSlice(node.Columns(), columnName)
	if table.Unstarred > 0 {
		rel.scope.unstarred = named.columns[len(named.columns)-table.Unstarred:]
	}
	if ref.Alias == nil {
		named.schema = cmp.Or(ref.Name.Schema.Name, table.Schema, "public")
	}
	for _, key := range table.Keys {
		if key.Primary {
			named.primaryKey = mapSlice(key.Fields, func(field int) plan.Column { return named.columns[field] })
		}
	}
	return rel
}

func (a *analyzer) view(table *Table, at ast.Node) plan.Node {
	if slices.ContainsFunc(a.views, func(open *Table) bool { return open.Schema == table.Schema && open.Name == table.Name }) {
		a.failf(at, sqlerr.InvalidObjectDefinition, `infinite recursion detected in view "%s"`, table.Name)
	}
	node := noResult().node
	a.views = append(a.views, table)
	catalog := a.Catalog
	if table.View.Catalog != nil {
		a.Catalog = table.View.Catalog
	}
	a.storedIn(table.View.Format1, at, table.View.Calls, func() {
		parse := parser.Parse
		if table.View.Format1 {
			parse = parser.ParseFormat1
		}
		statement, err := parse(table.View.SQL)
		if query, ok := statement.(*ast.Query); ok && err == nil {
			node = a.query(query, environment{}).node
		} else {
			a.failf(at, sqlerr.DataCorrupted, `the definition of view "%s" is not a query`, table.Name)
		}
	})
	a.views, a.Catalog = a.views[:len(a.views)-1], catalog
	columns := slices.Clone(node.Columns())
	for i, name := range table.View.Columns[:min(len(columns), len(table.View.Columns))] {
		columns[i].Name = name
	}
	return passOn(node, columns)
}

func (a *analyzer) fileRef(ref *ast.FileRef) relation {
	if ref.Param != nil {
		ref = &ast.FileRef{Loc: ref.Loc, Path: a.fileNamedBy(ref.Param), Alias: ref.Alias}
		if a.err != nil {
			return noRelation()
		}
	}
	source, err := a.Catalog.File(ref.Path)
	if err != nil {
		a.fail(ref, err)
		return noRelation()
	}
	return a.aliased(a.scan(source), ref.Name(), ref.Alias)
}

func (a *analyzer) fileNamedBy(p *ast.Param) string {
	given, known := a.param(p).(*plan.Const)
	switch {
	case !known || len(a.inlining) > 0:
		a.fail(p, sqlerr.Unsupported("a parameter as a file's name in a prepared statement or a function").
			WithDetail("The columns are not known until the file is."))
		return ""
	case given.Value.Null || !given.Type().IsString():
		a.failf(p, sqlerr.DatatypeMismatch, "the name of a file must be a text that is not null")
	}
	return given.Value.Text
}

func (a *analyzer) tableFunction(item *ast.TableFunction, from fromContext) relation {
	call, name := item.Call, item.Call.Func.Name.Name
	b := a.binder(from.lateral(), &scope{}, "functions in FROM")
	// The one column of a function is named after the function's alias.
	columnName := name
	if item.Alias != nil {
		columnName = item.Alias.Name.Name
	}
	if strings.Contains(name, "_array_elements") {
		columnName = "value" // PostgreSQL declares that name
	}
	var node plan.Node
	open := a.Catalog.TableFunction(name)
	if open != nil {
		node = b.openTableFunction(open, call)
	} else if returnsRecords(name) {
		node = b.records(item)
	} else if returnsSet(name) {
		node = b.setFunction(call, columnName)
	} else {
		value := b.typed(b.expr(call), call)
		node = &plan.Values{Output: []plan.Column{a.column(columnName, value.Type())}, Rows: [][]plan.Expr{{value}}}
	}
	a.refuseDecorations(call)
	if item.Definitions != nil && !takesDefinitions(name) {
		a.failf(item.Definitions[0], sqlerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	}
	if item.Ordinality {
		ordinality := a.column("ordinality", types.Int8)
		if expansion, ok := node.(*plan.Expand); ok {
			expansion.Ordinality = &ordinality
		} else {
			node = numbered(node, ordinality)
		}
	}
	result := a.aliased(node, name, item.Alias)
	result.scope.tables[0].scalar = open == nil && item.Definitions == nil && len(node.Columns()) == 1
	return result
}

func (b *binder) setFunction(call *ast.Call, columnName string) plan.Node {
	name, args := b.functionMeant(call), b.operands(call.Args...)
	node := &plan.Expand{Input: oneRow()}
	if name == "unnest" && len(args) > 1 {
		node.Calls = mapSlice(args, func(arg operand) plan.SetCall { return b.setCall(name, call, []operand{arg}) })
		return node
	}
	node.Calls = []plan.SetCall{b.setCall(name, call, args)}
	node.Calls[0].Output.Name = columnName
	if row := b.setRow(node.Calls[0].Output, call); !is[*plan.ColumnRef](row) {
		return &plan.Project{Input: node, Output: []plan.Column{b.column(columnName, row.Type())}, Exprs: []plan.Expr{row}}
	}
	return node
}

// openTableFunction calls a function whose arguments decide its columns, so that they must be known now.
func (b *binder) openTableFunction(open TableFunction, call *ast.Call) plan.Node {
	args := mapSlice(call.Args, func(e ast.Expr) Argument {
		arg := Argument{Pos: b.pos(e)}
		if named, ok := e.(*ast.NamedArg); ok {
			arg.Name, e = named.Name.Name, named.Value
		} else if equation, ok := e.(*ast.Binary); ok && equation.Op == "=" {
			b.failf(e, sqlerr.SyntaxError, "an option of %s is written name => value", call.Func.Name.Name)
		}
		value := b.typed(b.expr(e), e)
		if len(plan.ColumnsRead(value)) > 0 || plan.HasSubquery(value) || plan.Contains(value, is[*parameter]) {
			b.fail(e, sqlerr.Unsupported("an argument of "+call.Func.Name.Name+" that is not a constant"))
		}
		arg.Value, _ = b.evaluate(value, e)
		return arg
	})
	if b.err != nil {
		return noResult().node
	}
	source, err := open(args)
	if err != nil {
		b.fail(call, err)
		return noResult().node
	}
	return b.scan(source)
}
