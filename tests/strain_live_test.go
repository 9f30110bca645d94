package tests

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/tests/dbtest"
)

// Batch n of the feed has one event at each time from 100n to 100n + 99.
const feedBatches = `INSERT INTO events SELECT (i * i + n) % 37, n * 100 + i * 33 % 100, (i * i * 7 + $3) % 23
	FROM generate_series($1::bigint, $2::bigint) AS b(n), generate_series(0, 99) AS g(i)`

// feedPatterns are the live views, by name. No match spans as much as feedGap batches.
var feedPatterns = map[string]string{
	"rises": `MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES FIRST(ts) AS began, count(*) AS n
		PATTERN (a up+) WITHIN 900 DEFINE up AS x > PREV(x))`,
	"returns": `MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES FIRST(ts) AS began, sum(x) AS n AFTER MATCH SKIP TO NEXT ROW
		PATTERN (a away* back) WITHIN 900 DEFINE a AS x < 5, away AS x > a.x, back AS x <= a.x AND sum(x) > 30)`,
}

const feedGap = 10

// strainFeed adds events to a table with live views, and remembers what became of them.
// It works in rounds, which no match straddles, so that a round's matches can be found from its events alone.
type strainFeed struct {
	first    int64 // the round's first batch
	next     atomic.Int64
	outcomes sync.Map // for each batch of the round, whether it was committed; none if the client left without an answer
}

func createFeed(t *testing.T, db *sql.DB) {
	dbtest.Run(t, db, "CREATE TABLE events (k int, ts bigint, x int)")
	for name, pattern := range feedPatterns {
		dbtest.Run(t, db, "CREATE LIVE VIEW "+name+" WITH (lateness = 150) AS SELECT * FROM events "+pattern)
	}
}

// add inserts the next batch, or now and then enough for a view to divide its keys between threads.
// Clients overtake each other, so some events are late.
func (f *strainFeed) add(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
	count := int64(1)
	if random.IntN(10) == 0 {
		count = 15
	}
	end := f.next.Add(count)
	_, err := conn.ExecContext(ctx, feedBatches, end-count, end-1, random.IntN(23))
	if err == nil || sqlState(err) != "" {
		for batch := end - count; batch < end; batch++ {
			f.outcomes.Store(batch, err == nil)
		}
	}
	return err
}

// dropOld deletes some of what earlier rounds left.
func (f *strainFeed) dropOld(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
	deletions := []string{"events WHERE ts", "rises WHERE began", "returns WHERE began"}
	_, err := conn.ExecContext(ctx, "DELETE FROM "+deletions[random.IntN(len(deletions))]+" < $1", f.first*100)
	return err
}

// endRound settles the round's events and checks them, the views, and what the subscriber has heard.
func (f *strainFeed) endRound(t *testing.T, db *sql.DB, s *strainSubscriber) {
	start, end := f.first*100, f.next.Add(feedGap)*100
	sizes := map[int64]int64{}
	for _, row := range dbtest.All(t, db, "SELECT ts / 100, count(*) FROM events WHERE ts >= $1 GROUP BY 1", start) {
		sizes[row[0].(int64)] = row[1].(int64)
		require.EqualValues(t, 100, row[1], "the size of batch %d", row[0])
	}
	for batch, committed := range f.outcomes.Range {
		require.Equal(t, committed, sizes[batch.(int64)] > 0, "whether batch %d is there", batch)
	}
	for name, pattern := range feedPatterns {
		dbtest.Run(t, db, "ALTER LIVE VIEW "+name+" ADVANCE TO $1", end)
		onTime := "(SELECT * FROM events WHERE ts >= $1 EXCEPT SELECT * FROM late_rows('" + name + "')) "
		want := dbtest.All(t, db, "SELECT * FROM "+onTime+pattern+" ORDER BY began", start)
		require.Equal(t, want, dbtest.All(t, db, "SELECT * FROM "+name+" WHERE began >= $1 ORDER BY began", start), name)
	}
	for heard := -1; heard < len(s.heard); {
		heard = len(s.heard)
		require.NoError(t, s.listen(t.Context(), db, " WAIT '0 seconds'"))
	}
	require.Equal(t, dbtest.All(t, db, "SELECT seq, began FROM rises WHERE began >= $1 ORDER BY seq", start), s.heard)
	s.heard, f.first = nil, end/100
	f.outcomes.Clear()
}

// strainSubscriber follows the view rises, and resumes after the last match that it has heard.
type strainSubscriber struct {
	last  int64
	heard [][]any // seq and began of each match of the round
}

// run subscribes again and again until ctx ends, each time for a random while.
func (s *strainSubscriber) run(ctx context.Context, random *rand.Rand, doors []*sql.DB) error {
	for ctx.Err() == nil {
		brief, cancel := context.WithTimeout(context.Background(), 4*randomDelay(random))
		err := s.listen(brief, doors[random.IntN(len(doors))], "")
		cancel()
		if !wasCancelled(brief, err) {
			return fmt.Errorf("the subscription ended: %w", err)
		}
	}
	return nil
}

func (s *strainSubscriber) listen(ctx context.Context, db *sql.DB, wait string) error {
	rows, err := db.QueryContext(ctx, "SUBSCRIBE rises AFTER $1"+wait, s.last)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var seq, key, began, length int64
		if err := rows.Scan(&seq, &key, &began, &length); err != nil {
			return err
		}
		s.last, s.heard = seq, append(s.heard, []any{seq, began})
	}
	return rows.Err()
}
