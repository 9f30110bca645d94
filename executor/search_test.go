package executor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/shortcut"
)

// newEvents adds to the tables of newTables a time t, an end e that is sometimes far off, a float w with odd values,
// and an address ip.
func newEvents(t testing.TB, rows int) testCatalog {
	c := newTables(t, rows)
	for _, name := range []string{"a", "b"} {
		c.create(t, name, `
			SELECT *, t + CASE WHEN i % 101 = 0 THEN 900 ELSE nullif(g, 4) END * interval '1 hour' AS e,
			  CASE i % 50 WHEN 0 THEN 'NaN' WHEN 1 THEN 'inf' WHEN 2 THEN '-inf' WHEN 3 THEN '-0' ELSE k * 0.1::float8 END AS w,
			  set_masklen(CASE WHEN g = 0 THEN inet '::' ELSE '10.0.0.0' END + k * 3, CASE WHEN g = 0 THEN 125 ELSE 32 - i % 7 END) AS ip
			FROM (SELECT *, timestamp '2024-01-30' + k * interval '2 hours' AS t FROM `+name+`) q`)
	}
	return c
}

var withoutSearches = Options{Disabled: shortcut.Set{bandJoins, orJoins, batchedSubqueries}}

func TestSearchesKeepRowsAndTheirOrder(t *testing.T) {
	c := newEvents(t, 200)
	for _, condition := range []string{
		`b.i BETWEEN a.k AND a.k + 3`,
		`b.k > a.i - 2 AND a.i + 2 >= b.k`,
		`b.g = a.g AND b.n < a.n + 1 AND b.n >= a.n`,
		`b.s < a.s AND b.i % 40 = 0`,
		`b.s > a.s AND b.s <= a.s || '5'`,
		`b.i::bigint + 9223372036854775607 > a.g + 9223372036854775803`,
		`b.f > a.f AND b.f < a.f * 1.1`,
		`b.w >= a.w AND b.w < a.w + 0.3`,
		`a.g + b.i - b.i > 0 AND b.k > a.i AND b.k <= a.i + 6 / a.g`,
		`a.g + b.g > 0 AND CASE WHEN a.g > 0 THEN 1 END * b.g > 0 AND 600 / b.g < a.i`,
		`-b.i BETWEEN -a.k - 2 AND -a.k`,
		`b.k * 2 BETWEEN SYMMETRIC a.i + 3 AND a.i`,
		`a.k - b.k BETWEEN -1 AND a.g`,
		`abs(a.i - b.k) < 2.5`,
		`abs(a.n - b.n) <= 0.25`,
		`abs(a.k * 0.1::float8 - b.k * 0.1::float8) <= 0.1`,
		`a.w - b.w BETWEEN 0 AND 0.2`,
		`a.w - b.k * 0.1::float8 > 9`,
		`abs(a.i - b.i) > 190`,
		`a.t - b.t BETWEEN interval '1 day' AND interval '26 hours'`,
		`b.t - a.t > interval '1 month -23 days'`,
		`a.t::date - b.t::date BETWEEN 1 AND 1`,
		`abs(extract(epoch FROM a.t - b.t)) <= 7200`,
		`a.t BETWEEN b.t AND b.e`,
		`b.e > a.t AND b.t < a.e`,
		`a.g = b.g AND b.t <= a.e AND b.e >= a.t`,
		`b.n < a.n AND b.i > a.i + 150`,
		`(a.t, a.e) OVERLAPS (b.e, b.t)`,
		`(a.t, interval '3 hours') OVERLAPS (b.t, b.e)`,
		`greatest(a.t, b.t) < least(a.e, b.e)`,
		`a.ip <<= b.ip`,
		`network(a.ip) >> b.ip`,
		`a.k = b.k OR a.s = b.s`,
		`a.g = b.g AND (a.k = b.i OR a.n = b.n AND a.i < b.i)`,
		`a.i IN (b.k, b.i + 1)`,
		`(a.k = b.k OR b.k IS NULL OR a.s IS NULL) AND b.i BETWEEN a.i - 20 AND a.i`,
		`a.g = b.g AND b.i < a.i - 170 OR b.t BETWEEN a.t AND a.e`,
		`a.k IS NOT DISTINCT FROM b.k OR a.g + b.g > 4 AND 12 / a.g = b.i`,
	} {
		for _, form := range []string{
			`SELECT a.i, b.i FROM a FULL JOIN b ON %s`,
			`SELECT i FROM a WHERE NOT EXISTS (SELECT FROM b WHERE %s)`,
			`SELECT ARRAY(SELECT i FROM b WHERE %s) FROM a`,
			`SELECT (SELECT b.i + a.i FROM b WHERE %s ORDER BY b.t DESC LIMIT 1) FROM a`,
			`SELECT a.i, l.* FROM a LEFT JOIN LATERAL (SELECT i, 1 AS one FROM b WHERE %s ORDER BY k LIMIT 3 OFFSET 1) l ON l.i > 9`,
		} {
			sql := fmt.Sprintf(form, condition)
			want, err := c.try(t, sql, withoutSearches)
			if err == nil {
				require.Equal(t, want, c.query(t, sql, Options{Threads: 2, BatchRows: 30}), sql)
			} else {
				require.Contains(t, condition, "600 / b.g", "%v: %s", err, sql)
			}
		}
	}
}

func TestAsOfJoinTakesTheNearestRow(t *testing.T) {
	c := newEvents(t, 400)
	for _, test := range []struct{ on, nearest string }{
		{`a.g = b.g AND a.t >= b.t`, `b.t DESC, i DESC`},
		{`a.t >= b.t AND a.t - b.t < interval '9 hours' AND a.g <> b.g`, `b.t DESC, i DESC`},
		{`b.t < a.t`, `b.t DESC, i DESC`},
		{`a.w <= b.w AND b.g > 1 AND a.g < 4`, `b.w`},
		{`a.s < b.s AND a.g % 2 = b.g % 2`, `b.s`},
		{`a.i = b.k AND a.n > b.n + 1`, `b.n DESC, i DESC`},
		{`a.k = b.i AND a.n >= b.n`, `b.n DESC, i DESC`},
	} {
		for _, kind := range []string{"INNER", "LEFT"} {
			lateral := fmt.Sprintf(`SELECT a.i, b.i FROM a %s JOIN LATERAL (SELECT i FROM b WHERE %s ORDER BY %s LIMIT 1) b ON true`,
				kind, test.on, test.nearest)
			want := c.query(t, lateral, withoutSearches)
			require.NotEmpty(t, want, lateral)
			sql := fmt.Sprintf(`SELECT a.i, b.i FROM a ASOF %s JOIN b ON %s`, kind, test.on)
			for _, options := range []Options{{}, parallel, withoutSearches} {
				require.Equal(t, want, c.query(t, sql, options), sql)
			}
		}
	}
}

func TestJoinsWithALimitSpill(t *testing.T) {
	c := newEvents(t, 3000)
	for _, sql := range []string{
		`SELECT a.i, b.i FROM a ASOF LEFT JOIN b ON a.t > b.t`,
		`SELECT a.i, b.i FROM a ASOF JOIN b ON a.g = b.g AND a.t <= b.t`,
		`SELECT a.i, l.i FROM a, LATERAL (SELECT i FROM b WHERE b.t < a.t ORDER BY t DESC LIMIT 40 OFFSET 9) l WHERE a.i <= 64`,
	} {
		tight := Options{Threads: 2, BatchRows: 32, Memory: memory.NewBudget(200 << 10)}
		require.Equal(t, sorted(c.query(t, sql, Options{})), sorted(c.query(t, sql, tight)), sql)
	}
}

// Each of these has ten billion pairs, and would not finish if it tested them.
func TestJoinsAreNotQuadratic(t *testing.T) {
	c := testCatalog{}
	c.create(t, "t", `SELECT i, i * 7919::bigint % 100003 AS x, i + CASE i WHEN 1 THEN 1000000 ELSE 1 END AS e FROM generate_series(1, 100000) i`)
	for from, want := range map[string]string{
		`t a ASOF JOIN t b ON a.x > b.x`:                                                      "99999",
		`t a JOIN t b ON b.i * 2 BETWEEN a.i AND a.i + 1`:                                     "100000",
		`t a JOIN t b ON abs(a.i - b.i) <= 1`:                                                 "299998",
		`t a JOIN t b ON a.i BETWEEN b.i AND b.e`:                                             "299997",
		`t a JOIN t b ON inet '10.0.0.0' + a.i << set_masklen(inet '10.0.0.0' + 4 * b.i, 30)`: "99997",
		`t a JOIN t b ON a.i = b.i + 1 OR a.x = b.x`:                                          "199999",
		`t a WHERE EXISTS (SELECT FROM t b WHERE a.i = b.i + 10 OR a.x = -b.x)`:               "99990",
		`t a WHERE EXISTS (SELECT FROM t b WHERE b.x > a.x)`:                                  "99999",
		`t a, LATERAL (SELECT i FROM t b WHERE b.x <= a.x ORDER BY b.x DESC LIMIT 2) l`:       "199999",
		`t a, LATERAL (SELECT i FROM t b WHERE b.x <= a.x ORDER BY b.i LIMIT 1) l`:            "100000",
		`t a WHERE (SELECT i FROM t b WHERE b.x >= a.x ORDER BY b.x LIMIT 1) = a.i`:           "100000",
		`t a, LATERAL (SELECT x FROM t b WHERE b.i % 2 = a.i % 2 ORDER BY b.x LIMIT 1) l`:     "100000",
	} {
		require.Equal(t, []string{want}, c.query(t, "SELECT count(*) FROM "+from, Options{}), from)
	}
}
