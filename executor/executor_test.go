package executor

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// parallel cuts even a small table into many morsels.
var parallel = Options{Threads: 4, BatchRows: 7}

func newTables(t testing.TB, rows int) testCatalog {
	c := testCatalog{}
	for name, prime := range map[string]int{"a": 7919, "b": 104729} {
		c.create(t, name, fmt.Sprintf(`
			SELECT i, nullif(h %% (%[1]d / 2), 3) AS k, h %% 5 AS g, 'text ' || nullif(h %% 211, 7) AS s, 1 / (h + 1)::float8 AS f, h %% 97 * 0.25 AS n
			FROM (SELECT i, i::bigint * i * %[2]d %% 1000003 AS h FROM generate_series(1, %[1]d) i) q`, rows, prime))
	}
	return c
}

func TestRowsAndTheirOrderDoNotDependOnOptions(t *testing.T) {
	c := newTables(t, 600)
	for _, sql := range []string{
		`SELECT i, s FROM a WHERE k % 3 = 0 OR s > 'text 5'`,
		`SELECT i FROM a WHERE g = 1 LIMIT 50 OFFSET 33`,
		`SELECT k, count(*), min(s), sum(n) FILTER (WHERE g > 1) FROM a GROUP BY k`,
		`SELECT s, g, n, max(i) FROM a GROUP BY s, g, n`,
		`SELECT g, sum(f), string_agg(s, ','), array_agg(i) FROM a GROUP BY g`,
		`SELECT g, count(DISTINCT s) FROM a GROUP BY g`,
		`SELECT count(DISTINCT k), count(DISTINCT s), avg(i) FROM a`,
		`SELECT g, count(DISTINCT s) FILTER (WHERE i > 99), sum(DISTINCT k), max(g), array_agg(k) FILTER (WHERE 9 / i = 0) FROM a GROUP BY g`,
		`SELECT count(*), count(DISTINCT (SELECT max(i) FROM b WHERE b.k = q.k)) FROM (SELECT k FROM a LIMIT 500) q`,
		`SELECT (SELECT count(DISTINCT s) + count(*) FROM b WHERE b.k = a.k) FROM a`,
		`SELECT DISTINCT ON (s) s, i FROM a`,
		`SELECT a.i, b.s FROM a FULL JOIN b ON a.k = b.k AND a.g < b.g`,
		`SELECT a.i, b.i FROM a RIGHT JOIN b ON a.s = b.s AND a.n = b.n LIMIT 400`,
		`SELECT i FROM a UNION ALL SELECT k FROM b WHERE g = 0 UNION ALL SELECT count(*) FROM a`,
		`SELECT s FROM a EXCEPT ALL SELECT s FROM b`,
		`SELECT k, g FROM a INTERSECT SELECT k, g FROM b`,
		`SELECT i, generate_series(1, g * 4), unnest(ARRAY[s, s]) FROM a`,
		`SELECT i, (SELECT sum(b.i) FROM b WHERE b.k = a.k AND b.g <> a.g), k IN (SELECT k FROM b WHERE g = 1) FROM a`,
		`SELECT (SELECT count(*) + a.g FROM b WHERE b.k = a.k), (SELECT string_agg(s, '') FILTER (WHERE 6 / b.i < a.g) FROM b WHERE b.k = a.i) FROM a`,
		`SELECT (SELECT b.s FROM b WHERE b.i = a.k * 3), EXISTS (SELECT FROM b WHERE b.s = a.s AND b.i > a.i) FROM a`,
		`SELECT (SELECT count(*) FROM b WHERE b.g + a.i - a.i > 0 AND 600 / b.g = a.i) FROM a`,
		`SELECT i, (k, s) IN (SELECT k, s FROM b), n >= ALL (SELECT n FROM b WHERE i < 9) FROM a`,
		`SELECT i, (SELECT count(*) FROM b JOIN a c ON c.k = b.k WHERE c.g = a.g) FROM a WHERE i < 30`,
		`SELECT a.i, l.i FROM a LEFT JOIN LATERAL (SELECT i FROM b WHERE b.s = a.s LIMIT 2) l ON true`,
		`WITH w AS (SELECT i, s, n FROM a WHERE g > 0) SELECT x.s, y.n FROM w x JOIN w y ON x.i = y.i + 1`,
		`WITH w AS MATERIALIZED (SELECT i, k FROM a) SELECT (SELECT max(y.i) FROM w y WHERE y.k = x.i) FROM w x`,
		`SELECT i FROM a WHERE k = ANY (ARRAY(SELECT k FROM b WHERE g = 2)) AND n <> ALL (ARRAY(SELECT g FROM b))`,
		`WITH RECURSIVE r(i) AS (SELECT i::bigint FROM a WHERE i < 90 UNION SELECT a.k FROM r JOIN a ON a.i = r.i) SELECT * FROM r`,
	} {
		want := c.query(t, sql, Options{})
		require.NotEmpty(t, want, sql)
		require.Equal(t, want, c.query(t, sql, parallel), sql)
		require.Equal(t, want, c.query(t, sql, Options{Threads: 2, BatchRows: 64, Statistics: &Statistics{}}), sql)
		require.ElementsMatch(t, want, c.query(t, sql, Options{Disabled: shortcut.All()}), sql)
	}
}

func sorted(lines []string) []string { return slices.Sorted(slices.Values(lines)) }

// joinByLoops is the definition of the joins of a and b on "a.k = b.k AND a.g <= b.g".
func joinByLoops(a, b *vector.Batch) map[plan.JoinKind][]string {
	const k, g = 1, 2
	var inner, withPartner, leftAlone, leftPadded, rightPadded []string
	partnered := make([]bool, b.Len)
	for i := range a.Len {
		before := len(inner)
		for j := range b.Len {
			if a.Cols[k].Data[i] == b.Cols[k].Data[j] && !a.Cols[k].IsNull(i) && !b.Cols[k].IsNull(j) && a.Cols[g].Data[i] <= b.Cols[g].Data[j] {
				inner, partnered[j] = append(inner, fmt.Sprint(i+1, j+1)), true
			}
		}
		if len(inner) > before {
			withPartner = append(withPartner, fmt.Sprint(i+1))
		} else {
			leftAlone, leftPadded = append(leftAlone, fmt.Sprint(i+1)), append(leftPadded, fmt.Sprint(i+1, " null"))
		}
	}
	for j, found := range partnered {
		if !found {
			rightPadded = append(rightPadded, fmt.Sprint("null ", j+1))
		}
	}
	return map[plan.JoinKind][]string{
		plan.InnerJoin: inner, plan.LeftJoin: slices.Concat(inner, leftPadded), plan.RightJoin: slices.Concat(inner, rightPadded),
		plan.FullJoin: slices.Concat(inner, leftPadded, rightPadded), plan.SemiJoin: withPartner, plan.AntiJoin: leftAlone,
	}
}

func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	c := newTables(t, 700)
	want := joinByLoops(c["a"].rows, c["b"].rows)
	for kind, form := range map[plan.JoinKind]string{
		plan.InnerJoin: `SELECT a.i, b.i FROM a JOIN b ON %s`,
		plan.LeftJoin:  `SELECT a.i, b.i FROM a LEFT JOIN b ON %s`,
		plan.RightJoin: `SELECT a.i, b.i FROM a RIGHT JOIN b ON %s`,
		plan.FullJoin:  `SELECT a.i, b.i FROM a FULL JOIN b ON %s`,
		plan.SemiJoin:  `SELECT i FROM a WHERE EXISTS (SELECT FROM b WHERE %s)`,
		plan.AntiJoin:  `SELECT i FROM a WHERE NOT EXISTS (SELECT FROM b WHERE %s)`,
	} {
		// The first has many keys, the second so few that a partition cannot fit, and the third none.
		for _, keys := range []string{`a.k = b.k`, `a.k % 2 = b.k % 2 AND a.k - b.k = 0`, `a.k - b.k = 0`} {
			sql := fmt.Sprintf(form, keys+` AND a.g <= b.g`)
			require.Equal(t, sorted(want[kind]), sorted(c.query(t, sql, Options{})), sql)
			require.Equal(t, sorted(want[kind]), sorted(c.query(t, sql, Options{Threads: 3, BatchRows: 20})), sql)
			tight := Options{Threads: 2, BatchRows: 32, Memory: memory.NewBudget(20 << 10), Statistics: &Statistics{}}
			require.Equal(t, sorted(want[kind]), sorted(c.query(t, sql, tight)), sql)
			require.True(t, spilled(tight.Statistics) || keys == `a.k - b.k = 0` && kind >= plan.SemiJoin, sql)
		}
	}
}

func TestSpillingKeepsResults(t *testing.T) {
	c := newTables(t, 20000)
	for _, sql := range []string{
		`SELECT k, count(*), min(s), sum(n) FILTER (WHERE g > 1) FROM a GROUP BY k`,
		`SELECT s, k, sum(f), array_agg(i) FROM a GROUP BY s, k`,
		`SELECT count(DISTINCT k), count(*) FROM a`,
		`SELECT DISTINCT ON (k) k, i, s FROM a`,
		`SELECT k, n FROM a EXCEPT SELECT k, n FROM b`,
		`SELECT a.s, count(*), max(b.s) FROM a JOIN b USING (k) GROUP BY a.s, b.k`,
		`WITH w AS (SELECT i, s, n FROM a) SELECT * FROM w UNION ALL SELECT * FROM w`,
	} {
		want := sorted(c.query(t, sql, Options{}))
		for _, threads := range []int{1, 3} {
			tight := Options{Threads: threads, BatchRows: 64, Memory: memory.NewBudget(200 << 10), Statistics: &Statistics{}}
			require.Equal(t, want, sorted(c.query(t, sql, tight)), sql)
			require.True(t, spilled(tight.Statistics), sql)
		}
	}
}

func TestWhatCannotSpillNamesTheLimit(t *testing.T) {
	c := newTables(t, 20000)
	for _, sql := range []string{
		`SELECT array_agg(s) FROM a`,
		`SELECT ARRAY(SELECT s FROM a)`,
		`SELECT i IN (SELECT i * 1000 FROM b) FROM a`,
		`WITH RECURSIVE r(i) AS (SELECT i FROM a UNION SELECT i FROM r) SELECT count(*) FROM r`,
	} {
		_, err := c.try(t, sql, Options{Memory: memory.NewBudget(50 << 10), BatchRows: 64})
		require.ErrorContains(t, err, "memory_limit", sql)
	}
}

func TestTheErrorIsThatOfTheFirstFailingMorsel(t *testing.T) {
	c := newTables(t, 2000)
	const failing = `CASE WHEN i >= 1000 THEN ('row ' || i)::integer END`
	for _, form := range []string{`SELECT %s FROM a`, `SELECT sum(%s) FROM a`, `SELECT count(*) FROM a FULL JOIN b USING (i) WHERE %s IS NULL`} {
		for range 20 {
			_, err := c.try(t, fmt.Sprintf(form, failing), parallel)
			require.ErrorContains(t, err, `"row 1000"`, form)
		}
	}
}

func TestScalarSubqueryAllowsOneRow(t *testing.T) {
	c := newTables(t, 100)
	_, err := c.try(t, `SELECT (SELECT b.i FROM b WHERE b.i / 2 = a.i) FROM a`, Options{})
	require.ErrorContains(t, err, errManyRows.Message)
}

func TestLimitStopsReading(t *testing.T) {
	c := newTables(t, 20000)
	for _, sql := range []string{
		`SELECT i FROM a WHERE g = 2 LIMIT 3`,
		`WITH w AS MATERIALIZED (SELECT i FROM a) SELECT * FROM w UNION ALL SELECT * FROM w LIMIT 3`,
		`SELECT EXISTS (SELECT FROM a WHERE i > 500) FROM generate_series(1, 3)`,
	} {
		c["a"].rowsRead.Store(0)
		require.Len(t, c.query(t, sql, parallel), 3)
		require.Less(t, c["a"].rowsRead.Load(), int64(2000), sql)
	}
}

func TestRepeatedInputsAreNotReadAgain(t *testing.T) {
	const rows = 2000
	c := newTables(t, rows)
	for _, sql := range []string{
		`SELECT (SELECT max(b.i) FROM b WHERE b.k = a.i AND b.g > a.g) FROM a`,
		`SELECT (SELECT b.i FROM b WHERE b.k = a.i LIMIT 1) FROM a`,
		`SELECT g = 0 OR NOT EXISTS (SELECT FROM b WHERE b.k = a.i + 1) FROM a`,
		`SELECT i IN (SELECT k FROM b), (SELECT min(s) FROM b) FROM a`,
		`SELECT * FROM a, LATERAL (SELECT i FROM b WHERE b.k = a.i LIMIT 1) l`,
		`WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT b.i FROM b JOIN r ON b.i = r.i + 1) SELECT * FROM r`,
	} {
		c["b"].rowsRead.Store(0)
		require.NotEmpty(t, c.query(t, sql, Options{Threads: 2, BatchRows: 50}))
		require.LessOrEqual(t, c["b"].rowsRead.Load(), int64(3*rows), sql)
	}
}

func TestCancellationEndsEndlessWork(t *testing.T) {
	c := newTables(t, 3000)
	const endless = `generate_series(1, 9000000000000000000)`
	for _, sql := range []string{
		`SELECT count(*) FROM ` + endless,
		`SELECT i FROM ` + endless + ` i WHERE i < 0`,
		`SELECT count(*) FROM a, b, a c, b d WHERE a.i + b.i + c.i + d.i < 0`,
		`SELECT count(*) FROM (SELECT ` + endless + ` FROM a) q`,
		`SELECT (SELECT count(*) FROM ` + endless + ` n WHERE n > i) FROM a`,
		`SELECT i FROM a UNION ALL SELECT count(*) FROM ` + endless,
		`WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i FROM r) SELECT * FROM r WHERE i < 0`,
	} {
		node := c.plan(t, sql)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		err := c.execute(ctx, t, node, parallel, func(*vector.Batch) {})
		cancel()
		require.Error(t, err, sql)
		require.Equal(t, sqlerr.QueryCanceled, sqlerr.From(err).Code, sql)
	}
}

func TestLimitEndsEndlessWorkAhead(t *testing.T) {
	c := newTables(t, 3000)
	for _, sql := range []string{
		`SELECT i FROM a WHERE i > 2990 UNION ALL SELECT count(*) FROM generate_series(1, 9000000000000000000) LIMIT 2`,
		`SELECT i FROM a WHERE i > 100 AND (i < 113 OR 0 < (SELECT count(*) FROM generate_series(1, 9000000000000000000))) LIMIT 2`,
	} {
		require.Len(t, c.query(t, sql, parallel), 2)
	}
}

func TestStatisticsCountRowsAndLoops(t *testing.T) {
	c := newTables(t, 100)
	node := c.plan(t, `SELECT (SELECT count(*) FROM generate_series(1, g)) FROM a WHERE i <= 60`)
	options := parallel
	options.Statistics, options.Disabled = &Statistics{}, shortcut.All()
	require.NoError(t, c.execute(t.Context(), t, node, options, func(*vector.Batch) {}))
	got := map[string][2]int64{}
	plan.Walk(node, func(node plan.Node) {
		got[fmt.Sprintf("%T", node)] = [2]int64{options.Statistics.Node(node).Loops, options.Statistics.Node(node).Rows}
	})
	require.Equal(t, [2]int64{1, 100}, got["*plan.Scan"])
	require.Equal(t, [2]int64{1, 60}, got["*plan.Filter"])
	require.Equal(t, [2]int64{60, 60}, got["*plan.Aggregate"])
}
