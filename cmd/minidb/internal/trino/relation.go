package trino

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// relation is a translated node.
//
// Trino keeps no order between the levels of a query. So where minidb's rows are in a known order, the columns
// that give it travel with them, and whatever depends on it sorts by them again.
type relation struct {
	query string
	order []sortKey
}

type sortKey struct {
	column string
	compare.Direction
	isFloat bool
}

func (r relation) item() string { return nested(r.query) }

// carrying adds to a select list, whose columns have the given names, those of r's order that it lacks.
func (r relation) carrying(items, names []string) []string {
	for _, key := range r.order {
		if !slices.Contains(names, key.column) {
			items = append(items, key.column)
		}
	}
	return items
}

// thenBy appends to keys those of more that are new.
func thenBy(keys, more []sortKey) []sortKey {
	var all []sortKey
	for _, key := range slices.Concat(keys, more) {
		if !slices.ContainsFunc(all, func(other sortKey) bool { return other.column == key.column }) {
			all = append(all, key)
		}
	}
	return all
}

func (t *translator) sortKeys(keys []plan.SortKey) []sortKey {
	return mapSlice(keys, func(key plan.SortKey) sortKey {
		return sortKey{t.nameOf(key.Column), key.Direction, key.Column.Type.IsFloat()}
	})
}

// plainKeys replaces each key that is a float by two, since in Trino NaN goes where NULL does, and -0 is less than 0.
// The function column returns how a computed key is read.
func plainKeys(keys []sortKey, column func(value string) string) []sortKey {
	var plain []sortKey
	for _, key := range keys {
		if !key.isFloat {
			plain = append(plain, key)
			continue
		}
		for _, part := range []string{"is_nan($1)", "IF(is_nan($1), 0, $1 + 0)"} {
			plain = append(plain, sortKey{column: column(fill(part, key.column)), Direction: key.Direction})
		}
	}
	return plain
}

// orderList spells out where NULLs go, since Trino puts them last in both directions.
func orderList(keys []sortKey) string {
	keys = plainKeys(keys, func(value string) string { return value })
	return list(mapSlice(keys, func(key sortKey) string {
		text := key.column
		if key.Desc {
			text += " DESC"
		}
		if key.NullsFirst {
			text += " NULLS FIRST"
		}
		return text
	}))
}

func (t *translator) relation(n plan.Node) relation {
	if t.refusal != nil {
		return relation{}
	}
	r := t.node(n)
	r.query = t.bounded(r.query)
	return r
}

func (t *translator) node(n plan.Node) relation {
	switch n := n.(type) {
	case *plan.Scan:
		return t.scan(n)
	case *plan.Values:
		return t.values(n)
	case *plan.Expand:
		return t.expand(n)
	case *plan.Filter:
		input := t.relation(n.Input)
		return relation{"SELECT *\nFROM " + input.item() + clause("WHERE", t.expr(n.Condition)), input.order}
	case *plan.Project:
		return t.project(n)
	case *plan.Join:
		return t.join(n)
	case *plan.Aggregate:
		return t.grouping(n)
	case *plan.Sort:
		input := t.relation(n.Input)
		return relation{input.query, thenBy(t.sortKeys(n.Keys), input.order)}
	case *plan.DistinctOn:
		input, place := t.relation(n.Input), t.newName("place")
		over := windowSpec(t.namesOf(n.Keys), input.order)
		numbered := selectFrom([]string{"*", "row_number() OVER (" + over + ") AS " + place}, input.item())
		return relation{"SELECT *\nFROM " + nested(numbered) + clause("WHERE", place+" = 1"), input.order}
	case *plan.Limit:
		return t.limit(n)
	case *plan.SetOperation:
		return t.setOperation(n)
	case *plan.With:
		return t.with(n)
	case *plan.CommonScan:
		return t.commonScan(n)
	case *plan.Window:
		return t.window(n)
	case *plan.Recognize:
		return t.recognize(n)
	}
	return relation{query: t.refuse("WITH RECURSIVE", "Trino unrolls a recursion to a fixed depth.")}
}

func (t *translator) scan(n *plan.Scan) relation {
	source := n.Relation.(*table)
	items := make([]string, len(n.Output))
	for i, field := range n.Fields {
		column := source.columns[field]
		if column.read == "" {
			t.refuse("column "+quoteName(column.Name), "minidb has no type like "+column.trinoType+".")
		}
		items[i] = fmt.Sprintf(column.read, quoteName(column.Name)) + " AS " + t.nameOf(n.Output[i])
	}
	return relation{query: selectFrom(items, source.path)}
}

func (t *translator) values(n *plan.Values) relation {
	place := t.newName("place")
	rows := make([]string, len(n.Rows))
	for i, row := range n.Rows {
		rows[i] = "(" + list(append(mapSlice(row, t.expr), strconv.Itoa(i))) + ")"
	}
	names := append(t.namesOf(n.Output), place)
	if len(rows) == 0 {
		nulls := mapSlice(n.Output, func(c plan.Column) string { return t.constant(vector.Null(c.Type)) + " AS " + t.nameOf(c) })
		return relation{query: selectFrom(nulls, "(VALUES 0)") + clause("WHERE", "false")}
	}
	r := relation{query: "SELECT *\nFROM (VALUES " + list(rows) + ") AS v(" + list(names) + ")"}
	if len(rows) > 1 {
		r.order = []sortKey{{column: place}}
	}
	return r
}

func (t *translator) expand(n *plan.Expand) relation {
	input, place := t.relation(n.Input), t.newName("place")
	if n.Ordinality != nil {
		place = t.nameOf(*n.Ordinality)
	}
	var arrays, names []string
	for _, call := range n.Calls {
		arrays, names = append(arrays, t.setCall(call)), append(names, t.nameOf(call.Output))
	}
	query := fmt.Sprintf("SELECT *\nFROM %s\nCROSS JOIN UNNEST(%s) WITH ORDINALITY AS u(%s, %s)", input.item(), list(arrays), list(names), place)
	if values, ok := n.Input.(*plan.Values); len(input.order) > 0 || ok && len(values.Rows) == 1 {
		return relation{query, thenBy(input.order, []sortKey{{column: place}})}
	}
	return relation{query: query}
}

func (t *translator) setCall(call plan.SetCall) string {
	args := mapSlice(call.Args, t.expr)
	if call.Func == plan.Unnest {
		return args[0]
	}
	if !call.Output.Type.IsInteger() {
		return t.refuse("generate_series over type "+call.Output.Type.String(), "Trino's sequence counts in integers and milliseconds.")
	}
	// Trino raises an error for a series that is empty.
	return fill("CAST(IF(IF($3 > 0, $1 <= $2, $1 >= $2), sequence($1, $2, $3)) AS array("+t.typeName(call.Output.Type)+"))", args...)
}

func (t *translator) project(n *plan.Project) relation {
	input := t.relation(n.Input)
	names := t.namesOf(n.Output)
	items := mapSlice(n.Exprs, t.expr)
	for i, name := range names {
		if items[i] != name {
			items[i] += " AS " + name
		}
	}
	return relation{selectFrom(input.carrying(items, names), input.item()), input.order}
}

func (t *translator) join(n *plan.Join) relation {
	keywords := map[plan.JoinKind]string{plan.InnerJoin: "JOIN", plan.LeftJoin: "LEFT JOIN", plan.RightJoin: "RIGHT JOIN", plan.FullJoin: "FULL JOIN"}
	left, right, on := t.relation(n.Left).item(), t.relation(n.Right).item(), "true"
	if n.Limit > 0 {
		t.refuse("ASOF JOIN", "Trino has no such join. Use lag or last_value over the union of both sides.")
	}
	if n.Lateral {
		right = "LATERAL " + right
	}
	if n.Condition != nil {
		on = t.expr(n.Condition)
	}
	return relation{query: selectFrom(t.namesOf(n.Columns()), left) + clause(keywords[n.Kind], right) + " ON " + on}
}

func (t *translator) grouping(n *plan.Aggregate) relation {
	input := t.relation(n.Input)
	items := t.namesOf(n.Keys)
	for i, call := range n.Calls {
		items = append(items, t.aggregate(call, aggregateSite{grouped: true, order: input.order})+" AS "+t.nameOf(n.Results[i]))
	}
	return relation{query: selectFrom(items, input.item()) + clause("GROUP BY", cmp.Or(list(t.namesOf(n.Keys)), "()"))}
}

func (t *translator) limit(n *plan.Limit) relation {
	input := t.relation(n.Input)
	order, count := input.order, t.rowCount(n.Count)
	limit := clause("LIMIT", count)
	if n.Ties != nil && count != "" && count != "0" {
		order, limit = t.sortKeys(n.Ties), "\nFETCH FIRST "+count+" ROWS WITH TIES"
	}
	query := "SELECT *\nFROM " + input.item() + clause("ORDER BY", orderList(order)) + clause("OFFSET", t.rowCount(n.Offset)) + limit
	return relation{query, input.order}
}

func (t *translator) rowCount(e plan.Expr) string {
	constant, ok := e.(*plan.Const)
	switch {
	case e == nil || ok && constant.Value.Null:
		return ""
	case !ok || constant.Value.Lane < 0:
		return t.refuse("this LIMIT or OFFSET", "Trino takes only a constant that is not negative.")
	}
	return strconv.FormatInt(constant.Value.Lane, 10)
}

var setOperators = [...]string{
	plan.UnionAll: "UNION ALL", plan.Intersect: "INTERSECT", plan.IntersectAll: "INTERSECT ALL", plan.Except: "EXCEPT", plan.ExceptAll: "EXCEPT ALL",
}

func (t *translator) setOperation(n *plan.SetOperation) relation {
	terms := mapSlice(n.Inputs, func(input plan.Node) string {
		items := t.namesOf(input.Columns())
		for i, column := range n.Output {
			items[i] += " AS " + t.nameOf(column)
		}
		return selectFrom(items, t.relation(input).item())
	})
	return relation{query: strings.Join(terms, "\n"+setOperators[n.Op]+"\n")}
}

// commonTable is a translated WITH query.
type commonTable struct {
	name  string
	order []sortKey
}

func (t *translator) with(n *plan.With) relation {
	definitions := mapSlice(n.Tables, func(table *plan.CommonTable) string {
		body := t.relation(table.Plan)
		t.common[table] = commonTable{t.newName("common"), body.order}
		return t.common[table].name + " AS " + body.item()
	})
	input := t.relation(n.Input)
	return relation{"WITH " + list(definitions) + "\nSELECT *\nFROM " + input.item(), input.order}
}

func (t *translator) commonScan(n *plan.CommonScan) relation {
	table, columns := t.common[n.Table], n.Table.Plan.Columns()
	var items []string
	for i, field := range n.Fields {
		items = append(items, t.nameOf(columns[field])+" AS "+t.nameOf(n.Output[i]))
	}
	order := mapSlice(table.order, func(key sortKey) sortKey {
		name := t.newName("key")
		items = append(items, key.column+" AS "+name)
		key.column = name
		return key
	})
	return relation{selectFrom(items, table.name), order}
}
