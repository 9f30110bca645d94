package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary stand in for the benchmark's child processes.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "-"+childFlag) {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestLoopsGiveTheKnownAnswers(t *testing.T) {
	data := &dataset{rows: standardRows}
	var got strings.Builder
	for _, w := range slices.Concat(patterns, basics, histories) {
		got.WriteString(w.name + "\t" + w.loop(data).String() + "\n")
	}
	want, err := os.ReadFile("testdata/expected.tsv")
	require.NoError(t, err)
	require.Equal(t, string(want), got.String())
}

func smallRun(t *testing.T) options {
	return options{layouts: list{"ord", "shuf"}, peers: list{"duckdb", "loop"}, rows: 20_000, threads: 2, runs: 1, dir: t.TempDir()}
}

func TestEveryAnswerIsRightOnSmallTables(t *testing.T) {
	o := smallRun(t)
	o.sections = list{"patterns", "rewrites", "basics", "joins", "variants", "traps", "csv"}
	require.NoError(t, run(t.Context(), o))
}

func TestEveryHistoryAnswerIsRight(t *testing.T) {
	o := smallRun(t)
	o.rows *= 10 // so that each has matches
	b, err := newBench(t.Context(), o)
	require.NoError(t, err)
	for _, w := range histories {
		require.NotZero(t, b.measure("minidb", w, "ord"), "%v", b.failures)
	}
}

func TestAWrongAnswerFails(t *testing.T) {
	b, err := newBench(t.Context(), smallRun(t))
	require.NoError(t, err)
	require.Zero(t, b.measure("minidb", vShape.with("wrong", vShape.loop, "DOWN+", "DOWN"), "ord"))
	require.Len(t, b.failures, 1)
	require.ErrorContains(t, b.failures[0], "should be")
}
