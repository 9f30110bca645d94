package analyze

import (
	"maps"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// commonTables is the scope of one WITH clause.
type commonTables struct {
	parent *commonTables
	byName map[string]*commonTable
	done   []*plan.CommonTable // each after those that it reads
}

type commonTable struct {
	syntax  *ast.CommonTable
	home    *commonTables
	env     environment
	started bool
	table   *plan.CommonTable // once it is analyzed
	columns []plan.Column

	// These are set while the second term of a recursive UNION is analyzed.
	work      *plan.WorkTable
	workScans int
	added     int // how many of the last columns SEARCH and CYCLE have added
}

// with analyzes a WITH clause, which may be nil.
func (a *analyzer) with(clause *ast.With, env environment) *commonTables {
	if clause == nil {
		return nil
	}
	scope := &commonTables{parent: env.common, byName: map[string]*commonTable{}}
	env.common = scope
	tables := mapSlice(clause.Tables, func(syntax *ast.CommonTable) *commonTable {
		return &commonTable{syntax: syntax, home: scope, env: env}
	})
	declare := func(t *commonTable) {
		name := t.syntax.Name
		if scope.byName[name.Name] != nil {
			a.failf(name, sqlerr.DuplicateAlias, `WITH query name "%s" specified more than once`, name.Name)
		}
		scope.byName[name.Name] = t
	}
	for _, t := range tables {
		if !clause.Recursive {
			a.defineCommon(t, false)
		}
		declare(t)
	}
	for _, t := range tables {
		if !t.started {
			a.defineCommon(t, true)
		}
	}
	return scope
}

func (c *commonTables) environment(env environment) environment {
	if c != nil {
		env.common = c
	}
	return env
}

// around puts node in the scope of the tables.
func (c *commonTables) around(node plan.Node) plan.Node {
	if c == nil {
		return node
	}
	return &plan.With{Tables: c.done, Input: node}
}

func (c *commonTables) find(name string) *commonTable {
	for ; c != nil; c = c.parent {
		if t := c.byName[name]; t != nil {
			return t
		}
	}
	return nil
}

func (c *commonTables) names() []string {
	var names []string
	for ; c != nil; c = c.parent {
		names = append(names, slices.Sorted(maps.Keys(c.byName))...)
	}
	return names
}

func (a *analyzer) defineCommon(t *commonTable, recursive bool) {
	t.started, a.defining = true, append(a.defining, t)
	defer func() { a.defining = a.defining[:len(a.defining)-1] }()
	var node plan.Node
	if union, ok := t.syntax.Query.Body.(*ast.SetOperation); ok && recursive && union.Op == ast.Union {
		node = a.recursiveUnion(t, union)
	} else {
		node = a.query(t.syntax.Query, t.env).node
	}
	if t.workScans == 0 && (t.syntax.Traversal != nil || t.syntax.Cycle != nil) {
		a.failf(t.syntax, sqlerr.SyntaxError, "WITH query is not recursive")
	}
	t.columns, t.added = a.commonColumns(t, node), 0
	t.table = &plan.CommonTable{Name: t.syntax.Name.Name, Plan: node, Materialized: t.syntax.Materialization == ast.Materialized}
	t.home.done = append(t.home.done, t.table)
}

func (a *analyzer) commonColumns(t *commonTable, node plan.Node) []plan.Column {
	return a.renamed(node.Columns(), t.syntax.Columns, `WITH query "`+t.syntax.Name.Name+`"`, t.syntax)
}

// recursiveUnion analyzes a UNION of a WITH RECURSIVE, whose second term may read the table itself.
func (a *analyzer) recursiveUnion(t *commonTable, union *ast.SetOperation) plan.Node {
	query := t.syntax.Query
	common := a.with(query.With, t.env)
	env := common.environment(t.env)
	patterns := a.patterns
	seed := a.query(union.Left, env)
	t.work, t.columns = &plan.WorkTable{Name: t.syntax.Name.Name}, a.commonColumns(t, seed.node)
	for i := range t.columns {
		// Later rounds need not keep within the first one's length or precision.
		t.columns[i].Type = t.columns[i].Type.WithoutLength()
		t.columns[i].Type.Precision = 0
	}
	walk := a.newWalk(t)
	seed = walk.begin(seed)
	step := walk.advance(a.query(walk.carrying(union.Right), env), union.Right)
	if t.workScans == 0 {
		return common.around(a.orderAndLimit(a.setOperation(union, seed, step), query, env).node)
	}
	if a.patterns != patterns {
		a.failf(t.syntax, sqlerr.InvalidRecursion, "row pattern recognition is not allowed in a recursive query")
	}
	if query.OrderBy != nil || query.Limit != nil || query.Offset != nil {
		a.fail(query, sqlerr.Unsupported("ORDER BY, LIMIT or OFFSET in a recursive query"))
	}
	a.checkRecursiveTerm(t, step.node, union.Right)
	inputs, output := a.matchColumns(union, result{node: seed.node}, step)
	for i, column := range output {
		if first := t.columns[i].Type; first.Base() != column.Type.Base() {
			a.fail(union.Left, sqlerr.New(sqlerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`, t.work.Name, i+1, first, column.Type).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		}
	}
	return common.around(walk.finish(&plan.Recursion{Work: t.work, Seed: inputs[0], Step: inputs[1], Distinct: !union.All, Output: output}))
}

// checkRecursiveTerm refuses to read the work table where more rows in it could mean fewer rows out.
func (a *analyzer) checkRecursiveTerm(t *commonTable, step plan.Node, at ast.Node) {
	refuse := func(where string) {
		a.failf(at, sqlerr.InvalidRecursion, `recursive reference to query "%s" must not appear within %s`, t.work.Name, where)
	}
	var reads func(n plan.Node) bool
	reads = func(n plan.Node) bool {
		for _, subquery := range plan.Subqueries(n) {
			if reads(subquery.Plan) {
				refuse("a subquery")
			}
		}
		below := mapSlice(plan.Inputs(n), reads)
		switch n := n.(type) {
		case *plan.WorkScan:
			return n.Work == t.work
		case *plan.Join:
			if below[0] && n.Kind.KeepsRight() || below[1] && n.Kind.KeepsLeft() {
				refuse("an outer join")
			}
			if below[1] && n.Limit > 0 {
				refuse("the right side of an ASOF JOIN")
			}
		case *plan.SetOperation:
			if n.Op == plan.Except && below[1] || (n.Op == plan.ExceptAll || n.Op == plan.IntersectAll) && (below[0] || below[1]) {
				refuse("EXCEPT or INTERSECT ALL")
			}
		case *plan.Aggregate:
			if below[0] && len(n.Calls) > 0 {
				a.failf(at, sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
			}
		}
		return slices.Contains(below, true)
	}
	reads(step)
}

// commonScan reads a common table, or the work table of the recursion that defines it.
func (a *analyzer) commonScan(t *commonTable, at ast.Node) plan.Node {
	name := t.syntax.Name.Name
	if !t.started {
		patterns := a.patterns
		a.defineCommon(t, true)
		a.patterns = patterns
	}
	output := a.columnsFor(fieldsOf(t.columns))
	switch {
	case t.table != nil:
		return &plan.CommonScan{Table: t.table, Output: output, Fields: firstPlaces(len(output))}
	case t.work == nil:
		a.fail(at, sqlerr.New(sqlerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, name))
	case a.defining[len(a.defining)-1] != t && a.defining[len(a.defining)-1].home == t.home:
		a.fail(at, sqlerr.Unsupported("mutual recursion between WITH items"))
	case t.workScans > 0:
		a.failf(at, sqlerr.InvalidRecursion, `recursive reference to query "%s" must not appear more than once`, name)
	}
	t.workScans++
	return &plan.WorkScan{Work: t.work, Output: output}
}
