package executor

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/vector"
)

func BenchmarkOperators(b *testing.B) {
	c := testCatalog{}
	c.create(b, "t", `
		SELECT i, i * 1234567 % 2000000 AS dense, i * 1234567 % 2000000 * 1000003 AS sparse, i * i % 1009 AS few,
			i * i % 1000003 * 0.01::float8 AS f, 'user ' || i * i % 200003 AS name
		FROM generate_series(1::bigint, 2000000) i`)
	for _, query := range [][2]string{
		{"filter", `SELECT sum(i) FROM t WHERE few < 500 AND dense > 1000`},
		{"case", `SELECT sum(CASE WHEN few < 500 THEN i ELSE dense + 1 END) FROM t`},
		{"group/few", `SELECT count(*) FROM (SELECT few, max(i) m, sum(dense) s FROM t GROUP BY few) q WHERE m + s > 0`},
		{"group/floats", `SELECT max(m) FROM (SELECT few, avg(f) m FROM t GROUP BY few) q`},
		{"group/dense", `SELECT max(m) FROM (SELECT dense, max(i) m FROM t GROUP BY dense) q`},
		{"group/sparse", `SELECT max(m) FROM (SELECT sparse, max(i) m FROM t GROUP BY sparse) q`},
		{"group/pairs", `SELECT max(m) FROM (SELECT few, sparse % 97, max(i) m FROM t GROUP BY 1, 2) q`},
		{"group/text", `SELECT max(m) FROM (SELECT name, max(i) m FROM t GROUP BY name) q`},
		{"join/dense", `SELECT sum(a.few * b.few) FROM t a JOIN t b ON a.i = b.dense + 1`},
		{"join/sparse", `SELECT sum(a.few * b.few) FROM t a JOIN t b ON a.i * 1000003 = b.sparse`},
		{"join/repeated", `SELECT sum(a.few * b.few) FROM t a JOIN t b ON a.i = b.dense / 4`},
		{"subquery", `SELECT sum((SELECT max(b.few) FROM t b WHERE b.dense = a.i)) FROM t a WHERE i <= 100000`},
		{"recursion", `WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 100000) SELECT sum(i) FROM r`},
	} {
		b.Run(query[0], func(b *testing.B) {
			node := c.plan(b, query[1])
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, c.execute(b.Context(), b, node, Options{Threads: runtime.GOMAXPROCS(0)}, func(*vector.Batch) {}))
			}
		})
	}
}
