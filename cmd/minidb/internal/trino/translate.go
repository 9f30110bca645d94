// Package trino runs minidb's queries on a Trino cluster. It is not supported API.
//
// A query is analyzed here, against table definitions read from Trino, and its typed plan is written out in Trino's
// dialect. Whatever would mean something else there is refused, with the reason.
package trino

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/plan"
)

// maxText is Trino's default limit on a query's length. It also stops the repeating of operands from running away.
const maxText = 1_000_000

// leftToTrino are the rewrites that Trino's own optimizer does better, or whose results have no syntax.
var leftToTrino = []string{"semi_joins", "push_filters", "order_joins", "push_correlations", "bound_scans"}

// translator writes one plan. After a refusal, which it keeps, the text that it returns means nothing.
type translator struct {
	env       *function.Env
	refusal   error
	lastID    int
	names     map[plan.ColumnID]string
	bound     map[plan.ColumnID]string // the text that stands for a column of a Let
	common    map[*plan.CommonTable]commonTable
	quotients *quotients
	pattern   *patternText // while a measure or a condition is written
}

// translate returns the Trino query that computes an analyzed plan.
func translate(node plan.Node, env *function.Env) (string, error) {
	t := &translator{env: env, names: map[plan.ColumnID]string{}, bound: map[plan.ColumnID]string{}, common: map[*plan.CommonTable]commonTable{}}
	node = simplify(node, env)
	t.quotients = findQuotients(node)
	input := t.relation(node)
	items := mapSlice(node.Columns(), func(c plan.Column) string { return t.nameOf(c) + " AS " + quoteName(c.Name) })
	// The qualifier keeps a key from meaning an output column of the same name.
	order := mapSlice(input.order, func(key sortKey) sortKey { return sortKey{"result." + key.column, key.Direction, key.isFloat} })
	text := selectFrom(items, input.item()+" AS result") + clause("ORDER BY", orderList(order))
	return t.bounded(text), t.refusal
}

func simplify(node plan.Node, env *function.Env) plan.Node {
	return rewrite.Plan(node, rewrite.Options{Env: env, Off: leftToTrino})
}

// refuse records why the query cannot run on Trino.
func (t *translator) refuse(what, reason string) string {
	if t.refusal == nil {
		t.refusal = sqlerr.New(sqlerr.FeatureNotSupported, "cannot translate %s for Trino", what).WithDetail("%s", reason)
	}
	return ""
}

func (t *translator) bounded(text string) string {
	if len(text) > maxText {
		return t.refuse("a query this large", "Trino takes at most a million characters.")
	}
	return text
}

// newName returns a name for a column that the plan lacks.
func (t *translator) newName(stem string) string {
	t.lastID++
	return fmt.Sprintf("%s_x%d", stem, t.lastID)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameOf returns a name that is unique in the statement, and needs no quotes.
func (t *translator) nameOf(column plan.Column) string {
	if name, ok := t.names[column.ID]; ok {
		return name
	}
	const longest = 24
	stem := strings.Trim(notInName.ReplaceAllString(strings.ToLower(column.Name), "_"), "_0123456789")
	t.names[column.ID] = fmt.Sprintf("%s_%d", cmp.Or(stem[:min(len(stem), longest)], "c"), column.ID)
	return t.names[column.ID]
}

func (t *translator) namesOf(columns []plan.Column) []string { return mapSlice(columns, t.nameOf) }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func list(items []string) string { return strings.Join(items, ", ") }

// clause returns a line of a query, or nothing if there is no text.
func clause(keyword, text string) string {
	if text == "" {
		return ""
	}
	return "\n" + keyword + " " + text
}

var selectItem = regexp.MustCompile(`(?s)^(.*?)( AS \w+)?$`)

// selectFrom begins a query. Trino has no empty select list, and its ALL ROWS PER MATCH fails on an input in which
// two columns have the same expression.
func selectFrom(items []string, from string) string {
	seen := map[string]bool{}
	for i, item := range items {
		parts := selectItem.FindStringSubmatch(item)
		value, alias := parts[1], parts[2]
		if seen[value] {
			items[i] = fmt.Sprintf("IF(%d > 0, %s)%s", i, value, cmp.Or(alias, " AS "+value))
		}
		seen[value] = true
	}
	return "SELECT " + cmp.Or(list(items), "0 AS nothing") + "\nFROM " + from
}

// nested puts a query in parentheses. Every line break in it is layout, since literals escape theirs.
func nested(query string) string { return "(\n  " + strings.ReplaceAll(query, "\n", "\n  ") + ")" }

func mapSlice[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
