package differential

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the data and the queries")
	queries = flag.Int("queries", 20000, "how many queries to run")
	only    = flag.String("only", "", "the one kind of query to run: a symbol of the grammar, such as window_query")
)

const (
	tableRows       = 40
	queriesPerRound = 250 // each round has new data and new settings
	mostReported    = 60
)

// kinds lists the symbols to draw from, the more common ones several times.
var kinds = strings.Fields(`exact exact exact exact exact exact conversion conversion inexact
	aggregate_query aggregate_query join_query join_query window_query window_query`)

func TestAgainstPostgreSQL(t *testing.T) {
	url := os.Getenv("MINIDB_POSTGRES")
	if url == "" {
		t.Skip("MINIDB_POSTGRES is not set; see scripts/test-differential")
	}
	c := &comparison{t: t, generator: newGenerator(*seed), minidb: openMinidb(t), postgres: openPostgres(t, url), tally: map[string]int{}}
	for i := 0; i < *queries && c.tally[different] < mostReported; i++ {
		if i%queriesPerRound == 0 {
			c.startRound(i / queriesPerRound)
		}
		kind := *only
		if kind == "" {
			kind = kinds[c.random.IntN(len(kinds))]
		}
		c.tally[c.try(kind)]++
	}
	for verdict, count := range c.tally {
		t.Logf("%6d %s", count, verdict)
	}
	// A grammar that made mostly errors, or mostly what is excused, would prove little.
	require.Greater(t, c.tally[sameRows], *queries/2)
}

// The verdicts. The last two are rows of docs/differences.md.
const (
	sameRows    = "same rows"
	sameError   = "same SQLSTATE"
	different   = "different"
	beyondLimit = "excused: a value that minidb's numeric or interval cannot hold"
	otherError  = "excused: one of several errors, or an error in an operand that is not needed"
)

type comparison struct {
	*generator
	t                *testing.T
	minidb, postgres engine
	setting          string
	tally            map[string]int
}

func (c *comparison) onBoth(sql string) {
	require.Empty(c.t, c.postgres(sql).message, sql)
	require.Empty(c.t, c.minidb(sql).message, sql)
}

func (c *comparison) startRound(number int) {
	c.setting = c.expand("SET timezone = $session_zone", 0).sql
	c.onBoth(c.setting)
	c.onBoth("DROP TABLE IF EXISTS t")
	c.onBoth(c.expand("CREATE TABLE t (id integer, $columns)", 0).sql)
	rows := make([]string, tableRows)
	for id := range rows {
		rows[id] = c.expand(fmt.Sprintf("(%d, $row)", id), 0).sql
	}
	c.onBoth("INSERT INTO t VALUES " + strings.Join(rows, ", "))
	disable := "RESET disable"
	if number%4 == 3 {
		disable = "SET disable = 'all'"
	}
	for _, own := range []string{"SET batch_rows = $batch_rows", "SET threads = $threads", "$storage", disable} {
		require.Empty(c.t, c.minidb(c.expand(own, 0).sql).message)
	}
}

func (c *comparison) try(kind string) (verdict string) {
	p := c.expand("$"+kind, 2+c.random.IntN(3))
	approximate := kind == "inexact"
	if strings.HasSuffix(kind, "_query") {
		return c.judge(p.sql, strings.Contains(p.sql, "AS inexact"), nil)
	}
	from := c.random.IntN(tableRows)
	to := from + []int{0, 3, tableRows}[c.random.IntN(3)]
	return c.judgeExpression(p.operands[0], from, to, approximate)
}

func expressionQuery(p phrase, from, to int) string {
	return fmt.Sprintf("SELECT %s FROM t WHERE id BETWEEN %d AND %d ORDER BY id", p.sql, from, to)
}

// judgeExpression traces a difference to one row and to the innermost operand that shows it.
func (c *comparison) judgeExpression(p phrase, from, to int, approximate bool) string {
	return c.judge(expressionQuery(p, from, to), approximate, func(got, want outcome) string {
		var verdicts []string
		for id := from; id <= min(to, tableRows-1) && from < to && !slices.Contains(verdicts, different); id++ {
			verdicts = append(verdicts, c.judgeExpression(p, id, id, approximate))
		}
		for i := 0; i < len(p.operands) && from == to && !slices.Contains(verdicts, different); i++ {
			verdicts = append(verdicts, c.judgeExpression(p.operands[i], from, to, approximate))
		}
		for _, inherited := range []string{different, beyondLimit, otherError} {
			if slices.Contains(verdicts, inherited) {
				return inherited
			}
		}
		// Both may fail, in different ways. One alone may fail only in a single row, and minidb only where
		// a NULL constant has let PostgreSQL skip the operand.
		skipped := from == to && want.code == "" && want.rows[0][0] == null && strings.Contains(p.sql, "NULL")
		if slices.Contains(verdicts, sameError) &&
			(isDataError(got) && (isDataError(want) || skipped) || isDataError(want) && got.code == "" && from == to) {
			return otherError
		}
		return ""
	})
}

func isDataError(o outcome) bool { return o.code != "" && o.code[:2] != "42" && o.code[:2] != "XX" }

// judge runs a query on both engines. Explain, if not nil, may give the verdict on a difference.
func (c *comparison) judge(sql string, approximate bool, explain func(got, want outcome) string) string {
	got, want := c.minidb(sql), c.postgres(sql)
	switch {
	case got.code != "" && got.code == want.code:
		return sameError
	case got.code == "" && want.code == "" && sameResult(got, want, approximate):
		return sameRows
	case isBeyondLimit(got):
		return beyondLimit
	case explain != nil:
		if verdict := explain(got, want); verdict != "" {
			return verdict
		}
	}
	got.rows, want.rows = firstDifference(got, want, approximate)
	c.t.Errorf("%s; %s\n  minidb:     %.300s\n  PostgreSQL: %.300s%s", c.setting, sql, got, want, c.describeRow(sql))
	return different
}

// describeRow gives the columns that a query of one row uses.
func (c *comparison) describeRow(sql string) (description string) {
	expression, filter, found := strings.Cut(sql, " FROM t WHERE id BETWEEN ")
	if !found {
		return ""
	}
	for column := range strings.SplitSeq(c.rules["$columns"].leaves[0], ", ") {
		if name, _, _ := strings.Cut(column, " "); strings.Contains(expression, "("+name+")") {
			description += fmt.Sprintf("\n  %s: %.100s", name, c.postgres("SELECT "+name+" FROM t WHERE id BETWEEN "+filter))
		}
	}
	return description
}

func isBeyondLimit(o outcome) bool {
	return o.code == sqlerr.NumericValueOutOfRange && strings.Contains(o.message, "38 digits") ||
		o.code == sqlerr.FeatureNotSupported && (strings.Contains(o.message, "NaN or infinity") || strings.Contains(o.message, "infinite interval"))
}

func firstDifference(got, want outcome, approximate bool) (gotRest, wantRest [][]string) {
	n := 0
	for n < min(len(got.rows), len(want.rows))-1 && sameRow(want.columns, got.rows[n], want.rows[n], approximate) {
		n++
	}
	return got.rows[n:min(n+2, len(got.rows))], want.rows[n:min(n+2, len(want.rows))]
}

func sameResult(got, want outcome, approximate bool) bool {
	return slices.Equal(got.columns, want.columns) &&
		slices.EqualFunc(got.rows, want.rows, func(a, b []string) bool { return sameRow(want.columns, a, b, approximate) })
}

func sameRow(columns []types.Type, got, want []string, approximate bool) bool {
	for i, t := range columns {
		if got[i] != want[i] && !sameNumbers(t, got[i], want[i], approximate) {
			return false
		}
	}
	return true
}

// sameNumbers compares numerics by value, and where a result is inexact, all but the last digits.
func sameNumbers(t types.Type, got, want string, approximate bool) bool {
	if t.Array && t.Kind == types.NumericKind {
		elements := func(array string) []string { return strings.Split(strings.Trim(array, "{}"), ",") }
		return slices.EqualFunc(elements(got), elements(want), func(a, b string) bool { return a == b || sameNumbers(t.Elem(), a, b, approximate) })
	}
	if tooLong := t == types.Numeric && len(strings.TrimLeft(want, "-")) > types.MaxPrecision+1; tooLong && len(got) > types.MaxPrecision {
		approximate = true // minidb keeps 38 digits
	}
	if approximate && (t.IsFloat() || t == types.Numeric) {
		tolerance, least := 1e-13, 1e-37 // the least is near numeric's last decimal
		if t == types.Float4 {
			tolerance = 1e-5
		}
		a, aErr := strconv.ParseFloat(got, 64)
		b, bErr := strconv.ParseFloat(want, 64)
		return aErr == nil && bErr == nil && math.Abs(a-b) <= max(tolerance*math.Abs(b), least)
	}
	a, aValid := new(big.Rat).SetString(got)
	b, bValid := new(big.Rat).SetString(want)
	return t == types.Numeric && aValid && bValid && a.Cmp(b) == 0
}
