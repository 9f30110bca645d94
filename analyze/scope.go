package analyze

import (
	"slices"
	"strings"
	"unicode"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// scope holds the names that a FROM clause brings in.
type scope struct {
	columns   []plan.Column // what a bare name or * can mean
	tables    []*namedTable
	unstarred []plan.Column // those of columns that * leaves out
	dropped   []plan.Column // the input of ONE ROW PER MATCH; for a hint
}

// namedTable is an item of FROM that can qualify a column.
type namedTable struct {
	schema, name string
	hides        string // the name that an alias replaced
	columns      []plan.Column
	primaryKey   []plan.Column
	scalar       bool     // it is a function with one column, for which its own name also stands
	ownNames     []string // of a stored table's columns, which its whole row keeps whatever the aliases are
	padding      padding
}

func tableScope(name string, columns []plan.Column) *scope {
	s := &scope{columns: columns}
	if name != "" {
		s.tables = []*namedTable{{name: name, columns: columns}}
	}
	return s
}

// environment is what a query can see from outside.
type environment struct {
	outer  *binder
	common *commonTables
	beside *binder // earlier items of the same FROM, which are out of reach; for a hint
}

// binder analyzes the expressions of one clause.
type binder struct {
	*analyzer
	environment
	scope  *scope
	clause string // for messages

	// Each of these is nil where the clause allows no such call.
	grouping *grouping
	windows  *windowSet
	sets     *setCalls
	pattern  *patternScope

	noSubqueries bool
	inAggregate  bool
	tested       []ast.Expr // the conjuncts of the clause, if it asks only whether they are true
	ownWith      *ast.With  // analyzed afresh for each subquery
	outputs      []target   // what a name means if it is no column, in QUALIFY
	correlated   bool       // a query inside has read a column of scope
}

func (a *analyzer) binder(env environment, s *scope, clause string) *binder {
	return &binder{analyzer: a, environment: env, scope: s, clause: clause}
}

// forClause returns a binder of the same names, in which no aggregate, window or set-returning call is allowed.
func (b *binder) forClause(clause string) *binder { return b.binder(b.environment, b.scope, clause) }

// inner returns the environment of a query inside b's clause.
func (b *binder) inner() environment { return environment{outer: b, common: b.common} }

// matchName returns the places of the items that name may mean. An exact match hides those that differ in case.
func matchName[T any](name ast.Ident, items []T, nameOf func(T) string) []int {
	var exact, asTyped, folded []int
	for i, item := range items {
		switch candidate := nameOf(item); {
		case candidate == name.Name:
			exact = append(exact, i)
		case candidate == name.Spelling:
			asTyped = append(asTyped, i)
		case strings.EqualFold(candidate, name.Name):
			folded = append(folded, i)
		}
	}
	switch {
	case exact != nil:
		return exact
	case asTyped != nil:
		return asTyped
	}
	return folded
}

// pick returns the column that name means, if there is one.
func (a *analyzer) pick(name ast.Ident, columns []plan.Column, at ast.Node) (plan.Column, bool) {
	places := matchName(name, columns, columnName)
	if len(places) == 0 {
		return plan.Column{}, false
	}
	if slices.ContainsFunc(places, func(place int) bool { return columns[place].ID != columns[places[0]].ID }) {
		a.failf(at, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name.Name)
	}
	return columns[places[0]], true
}

func (s *scope) table(qualifier []ast.Ident) *namedTable {
	last := len(qualifier) - 1
	for _, table := range s.tables {
		if table.name == qualifier[last].Name && (last == 0 || table.schema == qualifier[last-1].Name) {
			return table
		}
	}
	return nil
}

func (b *binder) columnRef(ref *ast.ColumnRef) plan.Expr {
	if b.pattern != nil {
		return b.patternColumn(ref)
	}
	for level := b; level != nil; level = level.outer {
		columns := level.scope.columns
		if len(ref.Qualifier) > 0 {
			if level.pattern.names(ref.Qualifier) {
				return b.fail(ref, errPatternSubquery)
			}
			table := level.scope.table(ref.Qualifier)
			if table == nil {
				continue
			}
			columns = table.columns
		}
		if column, found := b.pick(ref.Name, columns, ref); found {
			b.reach(level, ref)
			return b.read(column, ref)
		}
		if len(ref.Qualifier) > 0 {
			return b.fail(ref, b.noSuchColumn(ref, columns))
		}
		if places := matchName(ref.Name, level.outputs, targetName); len(places) == 1 {
			return level.outputs[places[0]].expr
		}
	}
	if len(ref.Qualifier) > 0 {
		return b.fail(ref, b.noSuchTable(ref.Qualifier))
	}
	var visible []plan.Column
	for level := b; level != nil; level = level.outer {
		if table := level.scope.table([]ast.Ident{ref.Name}); table != nil && table.scalar {
			b.reach(level, ref)
			column := table.columns[0]
			column.Name = table.name
			return b.read(column, ref)
		} else if table != nil {
			return b.tableValue(b.wholeTable(ref), ref)
		}
		visible = append(visible, level.scope.columns...)
	}
	dropped := matchName(ref.Name, b.scope.dropped, columnName) != nil
	if user := b.sessionUser(ref, visible); user != nil && !dropped {
		return user
	}
	err := b.noSuchColumn(ref, visible)
	if dropped {
		err = err.WithHint("ONE ROW PER MATCH gives only the partition columns and the measures. Add a measure, or write ALL ROWS PER MATCH.")
	}
	if over := b.windows.measuring(ref.Name); over != "" {
		err = err.WithHint("Read a window's measure as %s OVER %s.", ref.Name.Spelling, over)
	}
	return b.fail(ref, err)
}

var errWholeRow = sqlerr.Unsupported("a whole row as a value")

// reach notes that b reads a column of an enclosing level, which no pattern's expression may lie between.
func (b *binder) reach(owner *binder, at ast.Node) {
	for level := b; level != owner.outer; level = level.outer {
		if level.pattern != nil {
			b.fail(at, errPatternSubquery)
		}
	}
	owner.correlated = owner.correlated || owner != b
}

// read returns a reference whose position a later check of grouping can report.
func (a *analyzer) read(column plan.Column, at ast.Node) plan.Expr {
	ref := column.Ref()
	a.readAt[ref] = at.Pos()
	return ref
}

// starColumns returns the columns of * or t.*.
func (b *binder) starColumns(star *ast.Star) []plan.Column {
	if len(star.Qualifier) == 0 {
		if len(b.scope.columns) == 0 && len(b.scope.tables) == 0 {
			b.failf(star, sqlerr.SyntaxError, "SELECT * with no tables specified is not valid")
		}
		return b.scope.starred(b.scope.columns)
	}
	for level := b; level != nil; level = level.outer {
		if table := level.scope.table(star.Qualifier); table != nil {
			b.reach(level, star)
			return level.scope.starred(table.columns)
		}
	}
	b.fail(star, b.noSuchTable(star.Qualifier))
	return nil
}

func (s *scope) starred(columns []plan.Column) []plan.Column {
	if s.unstarred == nil {
		return columns
	}
	left := plan.NewColumnSet(s.unstarred...)
	return slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return left[c.ID] })
}

func (a *analyzer) noSuchColumn(ref *ast.ColumnRef, candidates []plan.Column) *sqlerr.Error {
	name := `"` + ref.Name.Name + `"`
	if len(ref.Qualifier) > 0 {
		name = dotted(ref.Qualifier) + "." + ref.Name.Name
	}
	err := sqlerr.New(sqlerr.UndefinedColumn, "column %s does not exist", name).Suggest(ref.Name.Name, mapSlice(candidates, columnName))
	if advice, isForeign := foreignColumns[ref.Name.Name]; isForeign && len(ref.Qualifier) == 0 {
		return err.WithHint("Write %s.", advice)
	}
	if a.detection != nil && a.detection.hint != "" {
		return err.WithHint("%s", strings.TrimSpace(err.Hint+" "+a.detection.hint))
	}
	if err.Hint != "" {
		return err
	}
	for _, column := range candidates {
		// A file's header has names such as "Close/Last" and "Price ($)".
		words := strings.FieldsFunc(column.Name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) > 0 && words[0] != column.Name && strings.EqualFold(words[0], ref.Name.Name) {
			return err.WithHint(`Perhaps you meant "%s", which needs its double quotes.`, column.Name)
		}
	}
	if ref.Name.Quoted && len(ref.Qualifier) == 0 {
		return err.WithHint("Double quotes enclose a name. Text takes single quotes.")
	}
	return err
}

func (b *binder) noSuchTable(qualifier []ast.Ident) *sqlerr.Error {
	name := qualifier[len(qualifier)-1].Name
	var visible []string
	for level := b; level != nil; level = level.outer {
		for beside := level.beside; beside != nil; beside = beside.outer {
			if beside.scope.table(qualifier) != nil {
				return sqlerr.New(sqlerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).
					WithHint("A join's condition sees only that join's tables, and a subquery sees the items before it only with LATERAL.")
			}
		}
		for _, table := range level.scope.tables {
			if table.hides == name {
				return sqlerr.New(sqlerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).
					WithHint(`Perhaps you meant to reference the table alias "%s".`, table.name)
			}
			if table.name != numberedArguments {
				visible = append(visible, table.name)
			}
		}
	}
	if b.clause == "RETURNING" && (name == "old" || name == "new") {
		return sqlerr.Unsupported("OLD or NEW in RETURNING")
	}
	return sqlerr.New(sqlerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name).Suggest(name, visible)
}

func identName(name ast.Ident) string { return name.Name }

func dotted(names []ast.Ident) string { return strings.Join(mapSlice(names, identName), ".") }
