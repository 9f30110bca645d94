package live_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/rpr/rprtest"
)

// row is a row of the random table. id counts the rows as they are inserted.
type row struct{ id, key, ts, tie, x int }

const (
	createEvents = "CREATE TABLE e (id int, k text, ts int, tie int, x int)"
	nullTime     = math.MinInt
	ended        = math.MaxInt
)

func (r row) String() string {
	if r.ts == nullTime {
		return fmt.Sprintf("(%d, %d, NULL, %d, %d)", r.id, r.key, r.tie, r.x)
	}
	return fmt.Sprintf("(%d, %d, %d, %d, %d)", r.id, r.key, r.ts, r.tie, r.x)
}

// condition is a definition in SQL and in Go. at is the row under test, and first the first row of the match.
type condition struct {
	sql   string
	holds func(rows []row, first, at int) bool
	// readsNext means that the test needs the row after it.
	readsNext bool
	// expiry, if set, returns the least event time at which no row could meet the condition.
	expiry func(rows []row, first, at int) int
}

var conditions = []condition{
	{sql: "true", holds: func([]row, int, int) bool { return true }},
	{sql: "x = 0", holds: func(rows []row, _, at int) bool { return rows[at].x == 0 }},
	{sql: "x > 0", holds: func(rows []row, _, at int) bool { return rows[at].x > 0 }},
	{sql: "x <> 2", holds: func(rows []row, _, at int) bool { return rows[at].x != 2 }},
	{sql: "x >= 2", holds: func(rows []row, _, at int) bool { return rows[at].x >= 2 }},
	{sql: "x >= PREV(x)", holds: func(rows []row, _, at int) bool { return at > 0 && rows[at].x >= rows[at-1].x }},
	{sql: "x <> PREV(x, 2)", holds: func(rows []row, _, at int) bool { return at > 1 && rows[at].x != rows[at-2].x }},
	{sql: "x >= FIRST(x)", holds: func(rows []row, first, at int) bool { return rows[at].x >= rows[first].x }},
	{sql: "x = FIRST(x)", holds: func(rows []row, first, at int) bool { return rows[at].x == rows[first].x }},
	{sql: "sum(x) < 6", holds: func(rows []row, first, at int) bool { return sumOf(rows[first:at+1]) < 6 }},
	{sql: "sum(x) >= 5", holds: func(rows []row, first, at int) bool { return sumOf(rows[first:at+1]) >= 5 }},
	{
		sql:    "x = 1 AND ts < PREV(ts) + 2",
		holds:  func(rows []row, _, at int) bool { return at > 0 && rows[at].x == 1 && rows[at].ts < rows[at-1].ts+2 },
		expiry: func(rows []row, _, at int) int { return rows[at-1].ts + 2 },
	},
	{sql: "x <= NEXT(x)", readsNext: true, holds: func(rows []row, _, at int) bool { return at+1 < len(rows) && rows[at].x <= rows[at+1].x }},
	{
		sql:    "ts <= PREV(ts) + 3",
		holds:  func(rows []row, _, at int) bool { return at > 0 && rows[at].ts <= rows[at-1].ts+3 },
		expiry: func(rows []row, _, at int) int { return rows[at-1].ts + 4 },
	},
	{
		sql:    "ts < FIRST(ts) + 7 AND x > 0",
		holds:  func(rows []row, first, at int) bool { return rows[at].ts < rows[first].ts+7 && rows[at].x > 0 },
		expiry: func(rows []row, first, _ int) int { return rows[first].ts + 7 },
	},
}

func sumOf(rows []row) (sum int) {
	for _, r := range rows {
		sum += r.x
	}
	return sum
}

var variableNames = []string{"A", "B", "C"}

type form int

const (
	oneRow form = iota
	allRows
	withUnmatched
	windowForm
)

// rule is a random live view.
type rule struct {
	rpr.Spec
	form       form
	conditions []condition
	within     int // or zero
	following  int // or zero
	lateness   int
	twoKeys    bool // ORDER BY ts, tie
	filtered   bool // WHERE x < 3
	numbered   bool // it reads MATCH_NUMBER()
}

func randomRule(random *rand.Rand) rule {
	r := rule{
		form: []form{oneRow, oneRow, oneRow, allRows, withUnmatched, windowForm}[random.IntN(6)], lateness: []int{0, 0, 2, 5}[random.IntN(4)],
		twoKeys: random.IntN(3) == 0, filtered: random.IntN(4) == 0,
	}
	if random.IntN(2) == 0 {
		r.within = 1 + random.IntN(12)
		r.Timeouts = r.form == oneRow && random.IntN(2) == 0
	}
	if r.form == windowForm {
		r.following, r.Seek = random.IntN(2)*random.IntN(5), random.IntN(4) == 0
	}
	r.numbered = r.form == oneRow && random.IntN(3) == 0
	g := rprtest.Generator{Rand: random, Variables: len(variableNames), Anchors: r.form != windowForm && r.within == 0}
	for r.Pattern = g.Pattern(); len(r.variables()) == 0; {
		r.Pattern = g.Pattern()
	}
	r.Skip = g.Skip()
	if random.IntN(8) == 0 {
		r.Pattern = randomFunnel(random)
		r.Skip = rpr.Skip{Kind: []rpr.SkipKind{rpr.PastLastRow, rpr.ToNextRow}[random.IntN(2)]}
	}
	if r.Skip.Kind >= rpr.ToFirst {
		used := r.variables()
		r.Skip.Target = make(rpr.Set, len(variableNames))
		r.Skip.Target[used[random.IntN(len(used))]] = true
	}
	for range variableNames {
		r.conditions = append(r.conditions, conditions[random.IntN(len(conditions))])
	}
	return r
}

// randomFunnel returns steps with gaps between them. That is the commonest shape of a rule, which random patterns seldom have.
func randomFunnel(random *rand.Rand) *rpr.Pattern {
	step := func() *rpr.Pattern {
		return &rpr.Pattern{Op: rpr.Row, Variable: rpr.Variable(random.IntN(len(variableNames)))}
	}
	funnel := &rpr.Pattern{Op: rpr.Sequence, Items: []*rpr.Pattern{step()}}
	for range 1 + random.IntN(2) {
		gap := &rpr.Pattern{Op: rpr.Repeat, Items: []*rpr.Pattern{step()}, Min: random.IntN(2), Max: rpr.Unbounded, Reluctant: true}
		funnel.Items = append(funnel.Items, gap, step())
	}
	return funnel
}

func (r *rule) variables() (used []int) {
	var visit func(*rpr.Pattern)
	visit = func(p *rpr.Pattern) {
		if p.Op == rpr.Row && !slices.Contains(used, int(p.Variable)) {
			used = append(used, int(p.Variable))
		}
		for _, item := range p.Items {
			visit(item)
		}
	}
	visit(r.Pattern)
	return used
}

func when(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

// query returns the rule's query over a table.
func (r *rule) query(table string) string {
	var definitions []string
	for _, v := range r.variables() {
		definitions = append(definitions, variableNames[v]+" AS "+r.conditions[v].sql)
	}
	skips := [...]string{rpr.PastLastRow: "PAST LAST ROW", rpr.ToNextRow: "TO NEXT ROW", rpr.ToFirst: "TO FIRST ", rpr.ToLast: "TO LAST "}
	skip := skips[r.Skip.Kind]
	if r.Skip.Target != nil {
		skip += variableNames[slices.Index(r.Skip.Target, true)]
	}
	source := fmt.Sprintf("(SELECT * FROM %s%s) AS s", table, when(r.filtered, " WHERE x < 3"))
	keys := "PARTITION BY k ORDER BY ts" + when(r.twoKeys, ", tie")
	common := fmt.Sprintf("AFTER MATCH SKIP %s%s PATTERN (%s)%s DEFINE %s", skip, when(r.Seek, " SEEK"), r.Pattern.Format(variableNames),
		when(r.within > 0, fmt.Sprint(" WITHIN ", r.within)), strings.Join(definitions, ", "))
	const labels = "string_agg(CLASSIFIER() || id, '') AS labels"
	switch r.form {
	case windowForm:
		return fmt.Sprintf("SELECT id, labels OVER w FROM %s WINDOW w AS (%s MEASURES %s ROWS BETWEEN CURRENT ROW AND %s FOLLOWING %s)",
			source, keys, labels, cmp.Or(when(r.following > 0, fmt.Sprint(r.following)), "UNBOUNDED"), common)
	case allRows, withUnmatched:
		return fmt.Sprintf("SELECT id, label FROM %s MATCH_RECOGNIZE (%s MEASURES CLASSIFIER() AS label ALL ROWS PER MATCH%s %s)",
			source, keys, when(r.form == withUnmatched, " WITH UNMATCHED ROWS"), common)
	}
	return fmt.Sprintf("SELECT * FROM %s MATCH_RECOGNIZE (%s MEASURES %s%s%s ONE ROW PER MATCH%s %s)", source, keys, labels,
		when(r.numbered, ", MATCH_NUMBER() AS n"), when(r.Timeouts, ", MATCH_STATUS() <> 'matched' AS partial"),
		when(r.Timeouts, " SHOW TIMEOUT MATCHES"), common)
}

// final returns the output rows that are final, given the rows that were on time and the watermark, and how many attempts have failed.
func (r *rule) final(onTime []row, watermark int) (output []string, errors int, err error) {
	partitions := map[int][]row{}
	for _, e := range onTime {
		settled := e.ts < watermark || e.ts == watermark && !r.twoKeys
		if settled && !r.drops(e) {
			partitions[e.key] = append(partitions[e.key], e)
		}
	}
	for rows := range maps.Values(partitions) {
		slices.SortStableFunc(rows, func(a, b row) int {
			if r.twoKeys {
				return cmp.Or(a.ts-b.ts, a.tie-b.tie)
			}
			return a.ts - b.ts
		})
		found, err := r.search(rows, watermark)
		if err != nil {
			return nil, 0, err
		}
		output, errors = append(output, r.output(rows, found.matches, found.isDecided)...), errors+found.errors
	}
	return output, errors, nil
}

func (r *rule) drops(e row) bool { return r.filtered && e.x >= 3 }

var optionalEnd = regexp.MustCompile(`\$[*?]|\$\{0?,`)

// mayDecideEarly reports whether the matcher can know an attempt's result before the plain one does. There are two such cases.
// A $ that may be left out changes nothing. And if every variable that can end a match has the bound against FIRST,
// the attempt is over when that has run out, even while it waits for a variable that has no bound.
func (r *rule) mayDecideEarly() bool {
	opener, hasOpener := r.Pattern.Opener()
	enders := slices.DeleteFunc(r.Pattern.Enders(), func(v rpr.Variable) bool { return hasOpener && v == opener })
	lacksBound := func(v rpr.Variable) bool { return !strings.Contains(r.conditions[v].sql, "FIRST(ts)") }
	boundsAll := r.within == 0 && len(enders) > 0 && !slices.ContainsFunc(enders, lacksBound)
	return boundsAll || optionalEnd.MatchString(r.Pattern.Format(variableNames))
}

// findings are the decided attempts of a partition.
type findings struct {
	matches   []rprtest.Match
	errors    int
	isDecided func(origin int) bool
}

// theEnd stands for $ in an open partition, where it is never true, and where testing it after the last row is a need.
const theEnd rpr.Variable = 3

func withoutEnd(p *rpr.Pattern) *rpr.Pattern {
	if p.Op == rpr.End {
		return &rpr.Pattern{Op: rpr.Row, Variable: theEnd}
	}
	replaced := *p
	replaced.Items = nil
	for _, item := range p.Items {
		replaced.Items = append(replaced.Items, withoutEnd(item))
	}
	return &replaced
}

// search runs the plain matcher over the settled rows of a partition. Until the input has ended, a row that is yet to come
// follows them. An attempt is undecided if it tests that row, unless the watermark alone shows that the test must fail.
func (r *rule) search(rows []row, watermark int) (findings, error) {
	var failed []int
	reference := rprtest.Reference{Spec: r.Spec, Rows: len(rows), SkipFailed: func(m *rprtest.Match) { failed = append(failed, m.Origin) }}
	if watermark != ended {
		reference.Pattern, reference.Rows = withoutEnd(r.Pattern), len(rows)+1
	}
	undecided := map[int]bool{len(rows): true}
	reference.Test = func(m *rprtest.Match) bool {
		at, variable := m.End()-1, m.Labels[len(m.Labels)-1].Variable
		if variable == theEnd {
			undecided[m.Origin] = undecided[m.Origin] || at == len(rows)
			return false
		}
		switch c := r.conditions[variable]; {
		case at == len(rows) && m.Start < at && c.expiry != nil && watermark >= c.expiry(rows, m.Start, at):
		case at == len(rows), at == len(rows)-1 && c.readsNext && watermark != ended:
			undecided[m.Origin] = true
		default:
			return c.holds(rows, m.Start, at)
		}
		return false
	}
	if r.following > 0 {
		reference.FrameEnd = func(row, end int) int { return min(row+r.following+1, end) }
	}
	if r.within > 0 {
		reference.SpanEnd = func(start, end int) int {
			if start == len(rows) {
				return end
			}
			deadline := rows[start].ts + r.within
			if outside := slices.IndexFunc(rows, func(e row) bool { return e.ts >= deadline }); outside >= 0 {
				return min(outside, end)
			}
			if watermark >= deadline {
				return min(len(rows), end)
			}
			return end
		}
	}
	matches, err := reference.Find()
	if err != nil {
		return findings{}, err
	}
	maps.DeleteFunc(undecided, func(_ int, is bool) bool { return !is })
	first := slices.Min(slices.Collect(maps.Keys(undecided)))
	independent := r.Skip.Kind == rpr.ToNextRow && !r.numbered && r.form != withUnmatched
	isDecided := func(origin int) bool { return origin < first || independent && !undecided[origin] }
	matches = slices.DeleteFunc(matches, func(m rprtest.Match) bool { return !isDecided(m.Origin) })
	failed = slices.DeleteFunc(failed, func(origin int) bool { return !isDecided(origin) })
	return findings{matches: matches, errors: len(failed), isDecided: isDecided}, nil
}

func (r *rule) output(rows []row, matches []rprtest.Match, isDecided func(origin int) bool) (output []string) {
	shown := map[int]bool{}
	for _, m := range matches {
		labels := ""
		for i, label := range m.Labels {
			labels += fmt.Sprint(variableNames[label.Variable], rows[m.Start+i].id)
			if r.form == allRows || r.form == withUnmatched {
				shown[m.Start+i] = true
				output = append(output, fmt.Sprint(rows[m.Start+i].id, "|", variableNames[label.Variable]))
			}
		}
		switch shown[m.Origin] = true; {
		case r.form == oneRow:
			output = append(output, fmt.Sprint(rows[0].key, "|", cmp.Or(labels, "NULL"),
				when(r.numbered, fmt.Sprint("|", m.Number)), when(r.Timeouts, "|"+fmt.Sprint(m.Partial)[:1])))
		case r.form == windowForm || labels == "":
			output = append(output, fmt.Sprint(rows[m.Origin].id, "|", cmp.Or(labels, "NULL")))
		}
	}
	for i, e := range rows {
		if !shown[i] && isDecided(i) && (r.form == windowForm || r.form == withUnmatched) {
			output = append(output, fmt.Sprint(e.id, "|NULL"))
		}
	}
	return output
}
