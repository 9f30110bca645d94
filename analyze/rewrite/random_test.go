package rewrite_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/sqlerr"
)

var randomQueries = flag.Int("queries", 200, "how many random queries to compare")

// generator makes queries whose every relation has the integer columns a and b, and whose results do not depend on
// the order of any input.
type generator struct {
	*rand.Rand
	aliases int
	common  []string
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *generator) value(depth int, scope []string) string {
	column := func() string { return g.pick(scope...) + g.pick(".a", ".b") }
	switch g.IntN(12) {
	case 0:
		return g.pick("0", "1", "1 + 1", "NULL::integer")
	case 1:
		return "coalesce(" + column() + ", 1)"
	case 2:
		return "(" + column() + " + " + column() + ") % 4"
	case 3:
		if depth > 0 {
			return "(SELECT max(a) FROM (" + g.query(depth-1, scope) + "))"
		}
	}
	return column()
}

func (g *generator) condition(depth int, scope []string) string {
	value := func() string { return g.value(depth, scope) }
	switch n := g.IntN(12); {
	case n == 0:
		return value() + g.pick(" IS NULL", " IS NOT NULL", " IN (1, 2)", " + 1 BETWEEN 2 AND 3")
	case n <= 3:
		return "(" + g.condition(depth, scope) + g.pick(" AND ", " AND ", " OR ") + g.condition(depth, scope) + ")"
	case n == 4 && depth > 0:
		return g.pick("", "NOT ") + "EXISTS (" + g.query(depth-1, scope) + ")"
	case n == 5 && depth > 0:
		r := g.alias()
		return fmt.Sprintf("%s (SELECT %s.a FROM %s %[2]s WHERE %[2]s.b = %[4]s)",
			g.pick("EXISTS", "NOT EXISTS", value()+" IN", value()+" NOT IN"), r, g.table(), g.value(0, scope))
	}
	return value() + g.pick(" = ", " = ", " = ", " < ", " <> ", " IS NOT DISTINCT FROM ") + value()
}

func (g *generator) table() string { return g.pick(append([]string{"s", "t"}, g.common...)...) }

func (g *generator) item(depth int, outer []string) string {
	if depth == 0 || g.IntN(2) == 0 {
		return g.table()
	}
	return "(" + g.query(depth-1, outer) + ")"
}

func (g *generator) from(depth int, outer []string) (text string, scope []string) {
	scope = []string{g.alias()}
	text = g.item(depth, outer) + " " + scope[0]
	for range max(g.IntN(4)-1, 0) {
		r, join := g.alias(), g.pick(" JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ")
		item := g.item(depth, outer)
		if (join == " JOIN " || join == " LEFT JOIN ") && depth > 0 && g.IntN(3) == 0 {
			item = "LATERAL (" + g.pick(g.query(depth-1, slices.Concat(outer, scope)),
				fmt.Sprintf("SELECT n AS a, %s AS b FROM generate_series(1, %s) n", g.value(0, scope), g.value(0, scope))) + ")"
		}
		if (join == " JOIN " || join == " LEFT JOIN ") && g.IntN(5) == 0 {
			// Rows that tie are equal, so it does not matter which is taken.
			text += fmt.Sprintf(" ASOF%s%s %s ON %s.a = %[3]s.a AND %[4]s.b %s %[3]s.b",
				join, g.item(depth, outer), r, g.pick(scope...), g.pick(">=", "<"))
			scope = append(scope, r)
			continue
		}
		scope = append(scope, r)
		text += join + item + " " + r + " ON " + g.condition(depth/2, slices.Concat(scope, scope, outer))
	}
	return text, scope
}

func (g *generator) query(depth int, outer []string) string {
	if depth > 0 {
		inner := func() string { return "(" + g.query(depth-1, outer) + ")" }
		switch g.IntN(12) {
		case 0:
			return inner() + g.pick(" UNION ALL ", " UNION ALL ", " UNION ", " EXCEPT ", " INTERSECT ALL ") + inner() +
				g.pick("", " ORDER BY a, 2")
		case 1:
			name, body := g.alias(), inner()
			g.common = append(g.common, name, name)
			defer func() { g.common = g.common[:len(g.common)-2] }()
			return "WITH " + name + " AS " + body + " SELECT * FROM " + inner()
		case 2:
			return "SELECT a, n::integer AS b FROM " + inner() + " MATCH_RECOGNIZE (PARTITION BY a ORDER BY b MEASURES count(*) AS n, " +
				"max(b) AS top " + g.pick("", "ALL ROWS PER MATCH") + " PATTERN (x y*) DEFINE y AS b >= PREV(b))"
		case 3:
			return fmt.Sprintf(g.pick("SELECT a, rank() OVER (PARTITION BY a ORDER BY b)::integer AS b FROM %s", "SELECT a, max(b) AS b FROM %s GROUP BY a",
				"SELECT count(*)::integer AS a, max(b) AS b FROM %s", "SELECT DISTINCT ON (a) a, b FROM %s ORDER BY a, b",
				"SELECT b AS a, a AS b FROM (SELECT * FROM %s ORDER BY a, b) LIMIT 3", "SELECT DISTINCT b AS a, b FROM %s"), inner())
		}
	}
	from, scope := g.from(depth, outer)
	scope = slices.Concat(scope, scope, outer)
	query := fmt.Sprintf("SELECT %s AS a, %s AS b FROM %s", g.value(depth, scope), g.value(depth, scope), from)
	if g.IntN(3) > 0 {
		query += " WHERE " + g.condition(depth, scope)
	}
	return query
}

const smallTables = `CREATE TABLE s (a integer, b integer); INSERT INTO s VALUES (1, 1), (1, 2), (2, NULL), (3, 1);
	CREATE TABLE t (a integer, b integer); INSERT INTO t VALUES (NULL, 1), (2, 2), (2, 2), (1, 3), (0, 1)`

func TestRandomQueriesKeepTheirResults(t *testing.T) {
	d := newDatabase(t, smallTables)
	for seed := range *randomQueries {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		query := g.query(3, nil)
		d.requireSameRows(query)
		d.requireSameRows(query, g.pick(rewrite.Names()...), g.pick(rewrite.Names()...))
	}
}

func TestRandomMisspellingsAreTheUsersError(t *testing.T) {
	const misspellingsPerQuery = 5
	d, name := newDatabase(t, smallTables), regexp.MustCompile(`\b[a-z]\w*`)
	for seed := range *randomQueries {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		query := g.query(3, nil)
		names := name.FindAllStringIndex(query, -1)
		for range misspellingsPerQuery {
			end := names[g.IntN(len(names))][1]
			misspelt := query[:end] + "zz" + query[end:]
			result, err := d.session.Run(t.Context(), "EXPLAIN "+misspelt)
			if err == nil { // it hit an alias that nothing reads
				result.Close()
			} else {
				require.Regexp(t, "^42", sqlerr.From(err).Code, "%v: %s", err, misspelt)
			}
		}
	}
}
