package window_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order/ordertest"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

type database struct {
	*testing.T
	session *session.Session
}

// open returns a database with a table t of one large partition g and a few small ones.
func open(t *testing.T, rows int) database {
	db, err := session.Open("", settings.Defaults())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	s, err := db.NewSession(session.Options{})
	require.NoError(t, err)
	d := database{t, s}
	d.must(fmt.Sprintf(`CREATE TABLE t AS
		SELECT id, CASE WHEN h %% 8 = 0 THEN nullif(h %% 3, 0) ELSE 7 END AS g, nullif(h %% %[2]d, 5) AS k,
			CASE WHEN h %% 5 > 1 THEN h %% 101 END AS v, 'w' || nullif(h %% 13, 0) AS s
		FROM (SELECT id, (7919::bigint * id * id + id) %% 100003 AS h FROM generate_series(1, %[1]d) AS id) AS ids`, rows, rows/3))
	return d
}

func (d database) query(sql string) (rows []string, _ error) {
	result, err := d.session.Run(d.Context(), sql)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for {
		batch, err := result.Next()
		if batch == nil {
			return rows, err
		}
		rows = append(rows, ordertest.Texts(batch.Cols...)...)
	}
}

func (d database) must(statements ...string) (rows []string) {
	for _, sql := range statements {
		var err error
		rows, err = d.query(sql)
		require.NoError(d, err, sql)
	}
	return rows
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// randomFrame returns a frame, and the condition that row b is in that of row a, given their positions p.
func randomFrame(r *rand.Rand, unit string) (frame, condition string) {
	bound := func(kind int, op string) (string, string) {
		offset := r.IntN(1 + r.IntN(50))
		switch kind {
		case 1:
			return fmt.Sprint(offset, " PRECEDING"), fmt.Sprintf("b.p %s a.p - %d", op, offset)
		case 2:
			return "CURRENT ROW", "b.p " + op + " a.p"
		case 3:
			return fmt.Sprint(offset, " FOLLOWING"), fmt.Sprintf("b.p %s a.p + %d", op, offset)
		}
		return "UNBOUNDED " + map[int]string{0: "PRECEDING", 4: "FOLLOWING"}[kind], "true"
	}
	first := r.IntN(4)
	start, afterStart := bound(first, ">=")
	end, beforeEnd := bound(max(first, 1+r.IntN(4)), "<=")
	exclusion := [][2]string{
		{"NO OTHERS", "true"}, {"NO OTHERS", "true"}, {"CURRENT ROW", "b.id <> a.id"}, {"GROUP", "b.p <> a.p"}, {"TIES", "(b.p <> a.p OR b.id = a.id)"},
	}[r.IntN(5)]
	return fmt.Sprintf("%s BETWEEN %s AND %s EXCLUDE %s", unit, start, end, exclusion[0]), afterStart + " AND " + beforeEnd + " AND " + exclusion[1]
}

func TestFramesHoldTheRowsOfTheirDefinition(t *testing.T) {
	d := open(t, 150)
	d.must("DELETE FROM t WHERE k IS NULL OR g IS NULL")
	for unit, position := range map[string]string{
		"ROWS":   "(SELECT count(*) FROM t u WHERE u.g = t.g AND (u.k < t.k OR u.k = t.k AND u.id < t.id))",
		"GROUPS": "(SELECT count(DISTINCT k) FROM t u WHERE u.g = t.g AND u.k < t.k)",
		"RANGE":  "k",
	} {
		d.must(fmt.Sprintf("CREATE TABLE by_%s AS SELECT *, %s AS p FROM t", unit, position))
	}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		unit := oneOf(r, "ROWS", "GROUPS", "RANGE")
		frame, inFrame := randomFrame(r, unit)
		d.must("SET batch_rows = " + oneOf(r, "2", "4096"))
		want := d.must(fmt.Sprintf(`SELECT a.id, array_agg(b.id ORDER BY b.p, b.id) FILTER (WHERE b.id IS NOT NULL), sum(b.v), count(DISTINCT b.s),
				(array_agg(b.v ORDER BY b.p, b.id))[2], (array_agg(b.v ORDER BY b.p DESC, b.id DESC) FILTER (WHERE b.v IS NOT NULL))[1]
			FROM by_%[1]s a LEFT JOIN by_%[1]s b ON a.g = b.g AND %[2]s GROUP BY a.id ORDER BY a.id`, unit, inFrame))
		got := d.must(fmt.Sprintf(`SELECT id, array_agg(id) OVER w, sum(v) OVER w, count(DISTINCT s) OVER w, nth_value(v, 2) OVER w, last_value(v) IGNORE NULLS OVER w
			FROM by_%s WINDOW w AS (PARTITION BY g ORDER BY p %s) ORDER BY id`, unit, frame))
		require.Equal(t, want, got, frame)
	}
}

// In tiny batches and little memory a partition comes in pieces, is summarised, or is read twice from disk.
func TestPiecesGiveWhatAWholePartitionGives(t *testing.T) {
	d := open(t, 1500)
	for seed := range uint64(80) {
		r := rand.New(rand.NewPCG(seed, 1))
		call := func() string {
			frame, _ := randomFrame(r, oneOf(r, "ROWS", "GROUPS", "RANGE"))
			return oneOf(r, "sum(v)", "count(*) FILTER (WHERE v > 50)", "max(s)", "min_by(id, v)", "avg(v)", "first_value(s)", "last_value(v)",
				"first_value(v) IGNORE NULLS", "last_value(v) IGNORE NULLS", "row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()",
				"ntile(id % 9 + 1)", "lag(s, 9, 'none')", "lead(v, 20)", "lag(v, 3) IGNORE NULLS", "lead(v, 2) IGNORE NULLS") + " OVER (w " + frame + ")"
		}
		sql := fmt.Sprintf("SELECT id, g, k, v, s, %s, %s FROM t WINDOW w AS (%s ORDER BY k %s)",
			call(), call(), oneOf(r, "", "PARTITION BY g"), oneOf(r, "", "DESC", "NULLS FIRST"))
		want := d.must("RESET ALL", sql)
		got := d.must("SET batch_rows = 5", "SET memory_limit = '1MB'", "SET threads = "+oneOf(r, "1", "3"), sql)
		require.Equal(t, want, got, sql)
	}
}

func TestAPartitionLargerThanMemory(t *testing.T) {
	d := open(t, 100_000)
	const streams = `SELECT sum(a), sum(b), sum(c), sum(d) FROM (SELECT sum(v) OVER w AS a, count(*) OVER () AS b, lag(v) OVER w AS c, ntile(4) OVER w AS d
		FROM t WINDOW w AS (ORDER BY k, id)) AS q`
	want := d.must(streams)
	require.Equal(t, want, d.must("SET batch_rows = 256", "SET memory_limit = '1MB'", streams))

	_, err := d.query("SELECT sum(a) FROM (SELECT lag(v, g::int) OVER (ORDER BY k) AS a FROM t) AS q")
	require.Equal(t, sqlerr.OutOfMemory, sqlerr.From(err).Code)
	require.ErrorContains(t, err, "memory_limit")
}
