package pattern_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window/pattern"
)

// awkwardRows are such that a search finds its next row far away or never, whatever the size. The column slope falls,
// but for every fourth row, which is high; noise takes even values only; half of the items occur twice, half the rows apart.
const awkwardRows = `(SELECT id, TIMESTAMP '2024-01-01' + id * INTERVAL '1 second' AS ts, id %% 4 AS kind,
	-id AS down, (-id / 4.0)::numeric(12, 2) AS price, -id / 10.0::float8 AS level, lpad((%[1]d - id)::text, 8, '0') AS word,
	id * 7919 %% 100003 * 2 AS noise, 'item' || id %% (%[1]d * 3 / 4) AS item, id %% 5 AS city, NULLIF(id %% 3, 0) AS amount,
	CASE WHEN id %% 4 = 3 THEN 1 ELSE -id END AS slope, id %% 7 - 3 AS change
	FROM generate_series(0, %[1]d - 1) AS g(id)) AS t`

func TestWorkGrowsNearlyLinearlyForEachKindOfCondition(t *testing.T) {
	const gap, overlapping = "PATTERN (a x*? b) DEFINE b AS ", "AFTER MATCH SKIP TO NEXT ROW "
	for name, clause := range map[string]string{
		"equality":                     overlapping + gap + "item = a.item",
		"equality of expressions":      overlapping + gap + "upper(item) = upper(a.item) AND kind < 3",
		"equality of a difference":     gap + "noise - a.noise = 1",
		"equality and threshold":       gap + "kind = a.kind AND slope > a.slope",
		"two equalities":               gap + "kind = a.kind AND id % 4 = (a.id + 1) % 4",
		"negation between steps":       overlapping + "PATTERN (a x*? b) DEFINE x AS kind <> 1 OR item <> a.item, b AS item = a.item",
		"inequality":                   overlapping + "PATTERN (a b+) DEFINE b AS item <> a.item",
		"threshold":                    gap + "price > a.price + 1",
		"threshold on doubles":         gap + "level - a.level > 0.3",
		"threshold on text":            gap + "word > a.word",
		"threshold on a ratio":         gap + "(price - a.price) / (a.price - 1) < -0.05",
		"threshold beside a kind":      gap + "kind <> 3 AND slope > a.slope",
		"time since a later step":      overlapping + "PATTERN (a b x*? c) DEFINE c AS ts - b.ts > INTERVAL '1 hour' AND down > a.down",
		"narrow band":                  gap + "noise BETWEEN a.noise + 0.5 AND a.noise + 1.5",
		"outside a band":               overlapping + "PATTERN (a b+) DEFINE b AS abs(change - a.change) < 7 OR down > 2 * a.noise",
		"greedy run and way back":      "PATTERN (a b+ c) DEFINE b AS price < a.price, c AS price >= a.price",
		"third step":                   "PATTERN (a x*? b x*? c) DEFINE b AS down < a.down, c AS down > a.down",
		"third step on the second":     "PATTERN (a x*? b x*? c) DEFINE b AS down < a.down, c AS down > b.down",
		"third step on both":           "PATTERN (a x*? b x*? c) DEFINE b AS down < a.down, c AS down > a.down AND kind = b.kind",
		"equality handed on":           "PATTERN (a x*? b x*? c) DEFINE b AS city = a.city, c AS city = b.city AND id % 5 = (a.id + 1) % 5",
		"fourth step on the third":     "PATTERN (a x*? b x*? c x*? d) DEFINE b AS down < a.down, c AS price < b.price, d AS down > c.down",
		"loop over tested rows":        overlapping + "PATTERN (a (b | x)*? c) DEFINE b AS item = a.item, c AS count(b.*) > 1",
		"loop that may pass rows over": "PATTERN (a (b | x)*? c) WITHIN INTERVAL '10 minutes' DEFINE b AS city = a.city, c AS sum(b.kind) > 250",
		"loop with the gap first":      overlapping + "PATTERN (a (x | b)* c) DEFINE x AS item <> a.item, b AS item = a.item, c AS down > a.down",
		"overlapping drawdowns":        overlapping + "PATTERN (a+? b) DEFINE b AS max(a.down) - down > 500",
		"overlapping distinct values":  overlapping + "PATTERN (a+) DEFINE a AS count(DISTINCT item) < 500",
		"sum with negative values":     gap + "sum(change) > 10",
		"sum with a filter":            overlapping + gap + "sum(amount) FILTER (WHERE kind = 1) > 500",
		"sum over a choice":            "PATTERN ((a | x)+? b) SUBSET u = (a, b) DEFINE a AS kind = 1, x AS kind <> 1, b AS sum(u.change) > 20",
		"sum over an open choice":      "PATTERN ((a | x)+? b) DEFINE a AS kind = 1, b AS sum(a.city) > noise + 50",
		"fixed aggregate":              "PATTERN (a{3} x*? b) DEFINE b AS price > avg(a.price)",
		"count":                        overlapping + "PATTERN (a+) DEFINE a AS count(amount) < 1000000 + FIRST(down)",
		"average":                      "PATTERN (a+? b) DEFINE b AS avg(change) > 2.9",
		"row against average":          gap + "price > avg(price) + 1",
		"range":                        overlapping + "PATTERN (a+) DEFINE a AS max(change) - min(change) < 7 + FIRST(kind)",
		"new high":                     "PATTERN (a+? b) DEFINE b AS level > max(a.level)",
		"distinct values":              "PATTERN (a+? b) DEFINE b AS count(DISTINCT city) > 5",
		"distinct values within":       "PATTERN (a+ b) WITHIN INTERVAL '1 hour' DEFINE b AS count(DISTINCT city) > 5",
	} {
		t.Run(name, func(t *testing.T) {
			steps := func(rows int) int64 {
				p := planPattern(t, fmt.Sprintf("SELECT * FROM "+awkwardRows+" MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n %[2]s)", rows, clause))
				steps, err := p.run(nil, func() int { return rows }, func(*vector.Batch) {})
				require.NoError(t, err)
				return steps
			}
			few, many := steps(4000), steps(32000)
			t.Logf("%d and %d steps a row", few/4000, many/32000)
			require.Positive(t, few)
			require.LessOrEqual(t, many, 20*few, "quadratic work would be 64 times as much")
		})
	}
}

func TestAStreamDoesNotRepeatItsLookUpsForEachMatch(t *testing.T) {
	const rows = 8000
	p := planPattern(t, fmt.Sprintf("SELECT * FROM "+awkwardRows+` MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
		AFTER MATCH SKIP TO NEXT ROW PATTERN (a x*? b) DEFINE b AS down < a.down - 3)`, rows))
	program, err := pattern.Compile(p.node, pattern.Options{Live: true})
	require.NoError(t, err)
	matches := 0
	stream, err := program.NewStream(p.env, func(batch *vector.Batch) error {
		matches += batch.Len
		return nil
	}, func(_ int, err error) { t.Error(err) })
	require.NoError(t, err)
	defer stream.Close()
	require.NoError(t, stream.LoadToSearch(&pattern.Arrival{Rows: p.rows, Starts: []int32{0, rows}, Watermark: vector.Null(types.Timestamp)}))
	_, err = stream.Search(0, newPartition(stream))
	require.NoError(t, errors.Join(err, stream.Flush()))
	require.Equal(t, rows-4, matches)
	require.Less(t, stream.Steps(), int64(20*rows))
}
