package analyze_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

// everyClause has keywords in capitals and names in lower case.
var everyClause = []string{
	`SELECT id FROM t UNION SELECT v FROM t INTERSECT (SELECT abs(v) FROM t ORDER BY id LIMIT abs(1)) ORDER BY id, 1 OFFSET abs(1)`,
	`(VALUES (abs(1)) ORDER BY column1) EXCEPT ALL TABLE one ORDER BY 1 FETCH FIRST 1 ROW WITH TIES`,
	`SELECT DISTINCT ON (kind) kind, generate_series(1, v) FROM t WHERE (id, v) IN (SELECT id, v FROM t) ORDER BY kind, (id, v)`,
	`SELECT kind AS k, grouping(kind), sum(v ORDER BY id) FILTER (WHERE v > 0), mode() WITHIN GROUP (ORDER BY v) FROM t
	 GROUP BY ROLLUP (k, (id, v)), GROUPING SETS (ts, ()) HAVING max(v) > ALL (SELECT n FROM one) ORDER BY min(v)`,
	`SELECT t.* EXCLUDE (ts, t.v), count(DISTINCT (id, v)) FROM t GROUP BY ALL`,
	`SELECT lag(v) OVER (w ORDER BY ts) AS r FROM t WINDOW w AS (PARTITION BY kind)
	 QUALIFY r < sum(v) OVER (ORDER BY id RANGE abs(1) PRECEDING) ORDER BY rank() OVER w`,
	`SELECT j.id FROM t a JOIN t b USING (id) AS j NATURAL JOIN one LEFT JOIN LATERAL (SELECT a.v) l ON l.v = b.v, unnest(ARRAY[a.id]) u`,
	`SELECT 1 FROM t a ASOF JOIN t b USING (kind, ts) ASOF LEFT JOIN t c ON a.id = c.id AND a.v > c.v`,
	`WITH RECURSIVE r (i) AS (SELECT id FROM t UNION SELECT i + n FROM r, one), s AS (TABLE r UNION TABLE one ORDER BY i) SELECT i FROM s`,
	`WITH RECURSIVE r (i) AS (SELECT id FROM t UNION SELECT i + 1 FROM r s) SEARCH BREADTH FIRST BY i SET o CYCLE i SET c USING p
	 SELECT c FROM r ORDER BY o, p`,
	`SELECT CASE v WHEN id THEN kind::text END, id BETWEEN v AND (SELECT n FROM one), ARRAY(TABLE one)[v], nullif(v, id) FROM t`,
	`SELECT m FROM t MATCH_RECOGNIZE (PARTITION BY kind ORDER BY id MEASURES sum(u.v) + first(a.v) AS m AFTER MATCH SKIP TO b
	 PATTERN (a b+) WITHIN abs(9) SUBSET u = (a, b) DEFINE b AS v > prev(a.v, abs(1)) AND count(b.*) < 3) ORDER BY m`,
	`SELECT m OVER w FROM t WINDOW w AS (ORDER BY ts MEASURES a.v AS m ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING
	 PATTERN (a) DEFINE a AS v > 0)`,
	`INSERT INTO t (id, v) SELECT n, 1 FROM one UNION SELECT id, v FROM t ORDER BY n RETURNING id`,
	`UPDATE t SET v = n, (id, kind) = (v, kind) FROM one WHERE id = n RETURNING t.v`,
	`WITH w AS (TABLE one) DELETE FROM t USING w WHERE id = w.n RETURNING *`,
}

// After its first error the analyzer goes on over stand-ins, which nothing may trip on.
func TestMisspeltNamesAreTheUsersError(t *testing.T) {
	catalog := newCatalog()
	catalog.addView("one", "SELECT 1 AS n")
	describe := func(statement ast.Statement) error {
		_, err := analyze.Describe(statement, nil, options(catalog))
		return err
	}
	for _, sql := range everyClause {
		require.NoError(t, describe(parse(t, sql)), sql)
		for _, name := range regexp.MustCompile(`\b[a-z]\w*`).FindAllStringIndex(sql, -1) {
			misspelt := sql[:name[1]] + "zz" + sql[name[1]:]
			// An alias that nothing reads may be spelt in any way.
			if err := describe(parse(t, misspelt)); err != nil {
				require.Regexp(t, "^42|^0A", sqlerr.From(err).Code, "%v: %s", err, misspelt)
			}
		}
	}
}
