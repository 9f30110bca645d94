package live_test

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/storage/vfs/crashfs"
)

const (
	rises = `SELECT * FROM e MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES FIRST(id) AS first, LAST(id) AS last, MATCH_NUMBER() AS n
		PATTERN (low other*? high) WITHIN 40 DEFINE low AS x = 0, high AS x = 3)`
	createRises = "BEGIN; " + createEvents + "; CREATE LIVE VIEW v WITH (lateness = 5) AS " + rises + "; COMMIT"
	stepRows    = 12
)

// insertNext inserts the rows that follow those in the table. They are out of order, but never late.
func (c *client) insertNext() error {
	_, err := c.try(fmt.Sprintf(`INSERT INTO e SELECT i, i %% 3, i - i %% 4, 0, i * i / 7 %% 4
		FROM (SELECT count(*)::int AS n FROM e) AS so_far, generate_series(n, n + %d) AS i`, stepRows-1))
	return err
}

// requireExactlyOnce ends the view, and checks that it has each match of the rows that are there once, under a seq of its own.
func (c *client) requireExactlyOnce() {
	c.do("ALTER LIVE VIEW v ADVANCE TO 'infinity'")
	want := c.do(rises)
	require.ElementsMatch(c.t, want, c.do("TABLE v"))
	require.Equal(c.t, fmt.Sprintf("%d|%[1]d", len(want)), c.one("SELECT count(DISTINCT seq), coalesce(max(seq), 0) FROM v"))
}

// TestEachFault fails the first write or sync, then the second, and so on. It also cuts the power at that moment.
func TestEachFault(t *testing.T) {
	live.Strain(t)
	const steps = 6
	for target, reached := 0, true; reached; target++ {
		fs := crashfs.New(uint64(target))
		c := open(t, fs, "db")
		c.do(createRises)
		var cut *crashfs.FS
		operations, acknowledged, acknowledgedAtCut := 0, 0, 0
		fs.Before = func(op crashfs.Op) error {
			if op.Kind == "read" {
				return nil
			}
			if operations++; operations != target+1 {
				return nil
			}
			cut, acknowledgedAtCut = fs.PowerCut(), acknowledged
			return errors.New("the disk has failed")
		}
		for step := range steps {
			if c.insertNext() == nil {
				acknowledged++
			}
			if step == steps/2 {
				_, _ = c.try("CHECKPOINT") // it may meet the fault
			}
		}
		reached, fs.Before = cut != nil, nil
		require.GreaterOrEqual(t, acknowledged, steps-1)
		require.Equal(t, fmt.Sprint(acknowledged*stepRows), c.one("SELECT count(*) FROM e"))
		c.requireExactlyOnce()
		require.NoError(t, c.Database().Close())
		if !reached {
			require.Greater(t, target, steps)
			break
		}
		c = open(t, cut, "db")
		require.Contains(t, []string{fmt.Sprint(acknowledgedAtCut), fmt.Sprint(acknowledgedAtCut + 1)},
			c.one(fmt.Sprintf("SELECT count(*) / %d FROM e", stepRows)))
		require.NoError(t, c.insertNext())
		c.requireExactlyOnce()
		require.NoError(t, c.Database().Close())
	}
}

// TestFailedSharedSync lets writers build on commits that then fail.
func TestFailedSharedSync(t *testing.T) {
	fs := crashfs.New(1)
	c := open(t, fs, "db")
	c.do(createRises)
	var syncs atomic.Int64
	fs.Before = func(op crashfs.Op) error {
		if op.Kind != "sync" {
			return nil
		}
		time.Sleep(200 * time.Microsecond)
		if syncs.Add(1)%5 == 0 {
			return errors.New("the disk has failed")
		}
		return nil
	}
	var writers sync.WaitGroup
	for range 6 {
		writer := c.another()
		writers.Go(func() {
			for range 15 {
				_ = writer.insertNext() // some must fail
			}
		})
	}
	writers.Wait()
	fs.Before = nil
	require.Greater(t, syncs.Load(), int64(5))
	c.requireExactlyOnce()
}

const victimPath = "MINIDB_TEST_LIVE_VICTIM"

// runVictim inserts until it is killed, and prints each match that it sees.
func runVictim(t *testing.T, path string) {
	live.Strain(t)
	c := open(t, nil, path)
	for {
		last := c.one("SELECT matches FROM live_views")
		require.NoError(t, c.insertNext())
		for _, match := range c.do("SUBSCRIBE v AFTER " + last + " WAIT '0 seconds'") {
			fmt.Println(match) // if the test has died, this ends the process
		}
	}
}

func TestKilledProcess(t *testing.T) {
	if path := os.Getenv(victimPath); path != "" {
		runVictim(t, path)
	}
	path := filepath.Join(t.TempDir(), "killed.db")
	c := open(t, nil, path)
	c.do(createRises)
	require.NoError(t, c.Database().Close())
	var announced []string
	for range 8 {
		victim := exec.Command(os.Args[0], "-test.run=^TestKilledProcess$")
		victim.Env = append(os.Environ(), victimPath+"="+path)
		output, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		patience := len(announced) + 1 + rand.N(20)
		for matches := bufio.NewScanner(output); matches.Scan(); {
			if announced = append(announced, matches.Text()); len(announced) == patience {
				time.AfterFunc(rand.N(5*time.Millisecond), func() { _ = victim.Process.Kill() })
			}
		}
		require.EqualError(t, victim.Wait(), "signal: killed", announced)
	}
	c = open(t, nil, path)
	require.Subset(t, c.do("SELECT seq, * FROM v"), announced)
	c.requireExactlyOnce()
}
