package pattern_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/rpr/rprtest"
)

type row struct {
	id, partition int
	key, x        float64
}

// query is a random pattern query with its input.
type query struct {
	rpr.Spec
	rows       []row
	primaries  []string
	union      []string
	conditions []term // with no SQL where there is no DEFINE
	measures   []term
	skipTo     string

	output           string // empty for the window form
	desc, nullsFirst bool
	span, following  int // negative for none
	frameNavigation  bool
	partitioned      bool
}

const (
	oneRow        = "ONE ROW PER MATCH"
	allRows       = "ALL ROWS PER MATCH"
	omitEmpty     = allRows + " OMIT EMPTY MATCHES"
	withUnmatched = allRows + " WITH UNMATCHED ROWS"
)

func randomQuery(random *rand.Rand) *query {
	g := rprtest.Generator{Rand: random, Variables: 3}
	q := &query{primaries: []string{"A", "B", "C"}, span: -1, following: -1, desc: g.IntN(4) == 0, nullsFirst: g.IntN(2) == 0}
	q.output = pick(g, "", "", oneRow, oneRow, allRows, allRows, omitEmpty, withUnmatched)
	g.Anchors, g.Exclusion = q.output != "", q.output != withUnmatched
	for q.Pattern = g.Pattern(); !mentionsAll(q.Pattern.Format(q.primaries), q.primaries); {
		q.Pattern = g.Pattern()
	}
	if g.IntN(3) == 0 {
		q.span, q.Timeouts = g.IntN(12), (q.output == oneRow || q.output == allRows) && g.IntN(3) > 0
	}
	if q.output == "" {
		q.Seek, q.frameNavigation, q.following = g.IntN(3) == 0, g.IntN(3) == 0, pick(g, -1, -1, 0, 2, 6)
	}
	q.addExpressions(g)
	size := pick(g, 6, 20, 150)
	q.partitioned = g.IntN(3) > 0
	for id := range g.IntN(size) {
		r := row{id: id, partition: g.IntN(3) * g.IntN(2), key: float64(g.IntN(size)), x: float64(g.IntN(5))}
		r.key, r.x = pick(g, r.key, r.key, r.key, r.key, r.key, r.key, r.key, null), pick(g, r.x, r.x, r.x, r.x, r.x, r.x, r.x, null)
		if !q.partitioned {
			r.partition = 0
		}
		q.rows = append(q.rows, r)
	}
	if g.IntN(2) == 0 {
		slices.SortStableFunc(q.rows, q.compareRows)
	}
	return q
}

func mentionsAll(pattern string, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(pattern, name) })
}

func (q *query) addExpressions(g rprtest.Generator) {
	t := terms{Generator: g, variables: map[string]rpr.Set{"U": g.Set()}, numbered: q.output != ""}
	for v, name := range q.primaries {
		t.variables[name] = make(rpr.Set, len(q.primaries))
		t.variables[name][v] = true
		if t.variables["U"][v] {
			q.union = append(q.union, name)
		}
	}
	t.names = slices.Sorted(maps.Keys(t.variables))
	for v := range q.primaries {
		q.conditions = append(q.conditions, term{})
		if v == 0 || g.IntN(5) > 0 {
			q.conditions[v] = t.condition()
		}
	}
	if g.IntN(4) == 0 {
		q.addTimeBound(g)
	}
	t.measure = true
	for range 4 {
		q.measures = append(q.measures, t.value("i"))
	}
	q.Skip = g.Skip()
	if q.Skip.Target != nil {
		q.skipTo = pick(g, t.names...)
		q.Skip.Target = t.variables[q.skipTo]
	}
}

// addTimeBound gives most variables the same bound on the ordering key, in one of the ways that people write it.
func (q *query) addTimeBound(g rprtest.Generator) {
	length, op, anchor := g.IntN(9), pick(g, "<", "<="), pick(g, "FIRST(k)", "FIRST(k)", "A.k")
	forms := []string{"k %[1]s %[2]s + %[3]d", "k - %[2]s %[1]s %[3]d"}
	sign := pick(g, 1.0, 1.0, -1.0)
	if sign < 0 {
		forms = []string{"%[2]s - %[3]d %[1]s k", "%[2]s - k %[1]s %[3]d"}
	}
	bound := fmt.Sprintf(pick(g, forms...), op, anchor, length)
	holds := func(v view) bool {
		from := v.match.Start
		if anchor == "A.k" {
			rows := v.rowsOf(rpr.Set{true, false, false}, false)
			if len(rows) == 0 {
				return false
			}
			from = rows[len(rows)-1]
		}
		distance := sign * (v.rows[v.end-1].key - v.rows[from].key)
		return distance < float64(length) || op == "<=" && distance == float64(length)
	}
	for v, c := range q.conditions {
		switch {
		case g.IntN(4) == 0:
		case c.eval == nil:
			q.conditions[v] = term{bound, func(v view) float64 { return truth(holds(v)) }}
		default:
			q.conditions[v] = term{"(" + c.sql + ") AND " + bound, func(v view) float64 { return truth(c.eval(v) == 1 && holds(v)) }}
		}
	}
}

func format(value float64) string {
	if math.IsNaN(value) {
		return "NULL"
	}
	return fmt.Sprint(int(value))
}

func (q *query) setup() string {
	sql := `DROP TABLE IF EXISTS t; CREATE TABLE t (id int, p int, k int, i int, b bigint, n numeric(6, 2), f double precision, s text);`
	for _, r := range q.rows {
		sql += fmt.Sprintf("\nINSERT INTO t VALUES (%d, %d, %s%s);", r.id, r.partition, format(r.key), strings.Repeat(", "+format(r.x), 5))
	}
	return sql + "\nSET pattern_navigation = " + map[bool]string{true: "'frame'", false: "DEFAULT"}[q.frameNavigation]
}

func (q *query) sql() string {
	var measures, calls, definitions []string
	for i, measure := range q.measures {
		measures, calls = append(measures, fmt.Sprintf("%s AS m%d", measure.sql, i)), append(calls, fmt.Sprintf("m%d", i))
	}
	if q.Timeouts {
		measures, calls = append(measures, "MATCH_STATUS() AS status"), append(calls, "status")
	}
	for v, condition := range q.conditions {
		if condition.sql != "" {
			definitions = append(definitions, q.primaries[v]+" AS "+condition.sql)
		}
	}
	when := func(holds bool, text string) string { return map[bool]string{true: text}[holds] }
	head := when(q.partitioned, "PARTITION BY p ") + "ORDER BY k" + when(q.desc, " DESC") +
		when(q.nullsFirst, " NULLS FIRST") + when(!q.nullsFirst, " NULLS LAST") + "\n  MEASURES " + strings.Join(measures, ", ")
	tail := fmt.Sprintf("\n  AFTER MATCH SKIP %s%s%s PATTERN (%s)%s SUBSET U = (%s)\n  DEFINE %s",
		[]string{"PAST LAST ROW", "TO NEXT ROW", "TO FIRST ", "TO LAST "}[q.Skip.Kind], q.skipTo, when(q.Seek, " SEEK"),
		q.Pattern.Format(q.primaries), when(q.span >= 0, fmt.Sprint(" WITHIN ", q.span)),
		strings.Join(q.union, ", "), strings.Join(definitions, ", "))
	if q.output == "" {
		return fmt.Sprintf("SELECT p, id, %s OVER w, count(*) OVER w, sum(i) OVER w FROM t WINDOW w AS (%s\n"+
			"  ROWS BETWEEN CURRENT ROW AND %s FOLLOWING%s)",
			strings.Join(calls, " OVER w, "), head, cmp.Or(when(q.following >= 0, fmt.Sprint(q.following)), "UNBOUNDED"), tail)
	}
	return fmt.Sprintf("SELECT %s, %s%s FROM t MATCH_RECOGNIZE (%s\n  %s%s%s)",
		cmp.Or(when(q.partitioned, "p"), "0"), when(q.output != oneRow, "id, "), strings.Join(calls, ", "),
		head, q.output, when(q.Timeouts, " SHOW TIMEOUT MATCHES"), tail)
}

// ascending returns a key that grows in the query's order.
func (q *query) ascending(r row) float64 {
	if q.desc {
		return -r.key
	}
	return r.key
}

func (q *query) compareRows(a, b row) int {
	nulls := math.Inf(1)
	if q.nullsFirst {
		nulls = -nulls
	}
	return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(orElse(q.ascending(a), nulls), orElse(q.ascending(b), nulls)))
}

// expected returns the result's rows, ordered by partition.
func (q *query) expected() (lines []string, err error) {
	sorted := slices.SortedStableFunc(slices.Values(q.rows), q.compareRows)
	for partition := range 3 {
		rows := slices.DeleteFunc(slices.Clone(sorted), func(r row) bool { return r.partition != partition })
		matches, err := q.reference(rows).Find()
		if err != nil {
			return nil, err
		}
		for _, line := range q.outputOf(rows, matches) {
			lines = append(lines, fmt.Sprint(partition, ",", strings.Join(line, ",")))
		}
	}
	return lines, nil
}

func (q *query) view(rows []row, m *rprtest.Match, end int) view {
	if q.frameNavigation {
		return view{rows, m, end, m.Origin, m.FrameEnd}
	}
	return view{rows, m, end, 0, len(rows)}
}

func (q *query) reference(rows []row) *rprtest.Reference {
	r := &rprtest.Reference{Spec: q.Spec, Rows: len(rows), Test: func(m *rprtest.Match) bool {
		condition := q.conditions[m.Labels[len(m.Labels)-1].Variable]
		return condition.eval == nil || condition.eval(q.view(rows, m, m.End())) == 1
	}}
	if q.following >= 0 {
		r.FrameEnd = func(row, end int) int { return min(row+q.following+1, end) }
	}
	if q.span >= 0 {
		r.SpanEnd = func(start, end int) int {
			row := start
			for row < end && q.ascending(rows[row]) < q.ascending(rows[start])+float64(q.span) {
				row++
			}
			return row
		}
	}
	return r
}

func (q *query) measuresOf(rows []row, m *rprtest.Match, end int) (cells []string) {
	for _, measure := range q.measures {
		if m == nil {
			cells = append(cells, "NULL")
		} else {
			cells = append(cells, format(measure.eval(q.view(rows, m, end))))
		}
	}
	switch {
	case !q.Timeouts:
		return cells
	case !m.Partial:
		return append(cells, "matched")
	case slices.ContainsFunc(q.rows, func(r row) bool { return q.ascending(r) >= q.ascending(rows[m.Start])+float64(q.span) }):
		return append(cells, "timeout")
	}
	return append(cells, "pending")
}

func (q *query) outputOf(rows []row, matches []rprtest.Match) (lines [][]string) {
	add := func(row int, m *rprtest.Match, end int, more ...string) {
		lines = append(lines, slices.Concat([]string{fmt.Sprint(rows[row].id)}, q.measuresOf(rows, m, end), more))
	}
	covered := 0
	for row := range rows {
		var m *rprtest.Match
		if len(matches) > 0 && matches[0].Origin == row {
			m, matches = &matches[0], matches[1:]
			covered = max(covered, m.End())
		}
		switch {
		case q.output == "" && m == nil:
			add(row, nil, 0, "0", "NULL")
		case q.output == "":
			total := null
			for _, r := range rows[m.Start:m.End()] {
				total = orElse(total+r.x, orElse(total, r.x))
			}
			add(row, m, m.End(), fmt.Sprint(len(m.Labels)), format(total))
		case m == nil && q.output == withUnmatched && row >= covered:
			add(row, nil, 0)
		case m == nil:
		case q.output == oneRow:
			lines = append(lines, q.measuresOf(rows, m, m.End()))
		case len(m.Labels) == 0 && q.output != omitEmpty:
			add(row, m, m.End())
		default:
			for i, label := range m.Labels {
				if !label.Excluded {
					add(row+i, m, row+i+1)
				}
			}
		}
	}
	return lines
}
