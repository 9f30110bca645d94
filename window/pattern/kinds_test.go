package pattern_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr/rprtest"
)

func TestConditionsOnTheMatchSoFarAgreeWithThePlainMatcher(t *testing.T) {
	var matched, raised uint64
	for seed := range *seeds {
		matches, err := compareKinds(t, *firstSeed+seed)
		matched += uint64(min(matches, 1))
		if err != nil {
			raised++
		}
	}
	require.Greater(t, matched, *seeds/3)
	require.Greater(t, raised, *seeds/50)
}

func FuzzConditions(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { _, _ = compareKinds(t, seed) })
}

// compareKinds returns how many matches the plain matcher found, or the error that it raised.
func compareKinds(t *testing.T, seed uint64) (int, error) {
	k := &kinds{Rand: rand.New(rand.NewPCG(seed, 1))}
	desc := k.IntN(4) == 0
	query := k.query
	switch seed % 16 {
	case 7:
		query = k.dependentQuery
	case 15:
		query = k.monotoneQuery
	}
	sql, span := query(desc)
	p, clause := planPattern(t, sql), sql[strings.Index(sql, "MATCH_RECOGNIZE"):]
	run := func(off shortcut.Set, piece int) (lines []string, err error) {
		_, err = p.run(off, func() int { return 1 + k.IntN(piece) }, func(batch *vector.Batch) { lines = appendLines(lines, batch) })
		return lines, err
	}
	const whole = 1 << 30
	want, wantErr := p.plainMatches(span)
	if errors.Is(wantErr, rprtest.ErrTooSlow) {
		return 0, nil
	}
	// Guards and memos may spare a test that cannot lead to a match, and so its error. An index may not.
	exhaustive := shortcut.Set{"pattern_guards", "pattern_memos"}
	if k.roundsSums {
		want, wantErr = run(append(exhaustive, "pattern_formulas"), whole)
	}
	got, err := run(exhaustive, whole)
	if wantErr != nil && err == nil {
		// So may a conjunct on the row alone, which is tested first and refuses a row for which it is NULL. Only that is excused.
		_, unspared := run(append(exhaustive, "pattern_bitmaps"), whole)
		require.Error(t, unspared, "seed %d: %s", seed, clause)
		want, wantErr = run(append(exhaustive, "pattern_formulas"), whole)
	}
	require.Equal(t, wantErr != nil, err != nil, "seed %d: %s\nplain: %v\nindexed: %v", seed, clause, wantErr, err)
	if !strings.Contains(clause, "MATCH_NUMBER") {
		relayed, relayErr := p.relay(exhaustive, k.Rand)
		require.Equal(t, err, relayErr, "seed %d, in a relay: %s", seed, clause)
		require.True(t, err != nil || slices.Equal(got, relayed), "seed %d, in a relay: %s", seed, clause)
	}
	if wantErr != nil {
		return 0, wantErr
	}
	check := func(how string, got []string, err error) {
		require.NoError(t, err, "seed %d, %s: %s", seed, how, clause)
		require.Equal(t, strings.Join(want, "\n"), strings.Join(got, "\n"), "seed %d, %s: %s", seed, how, clause)
	}
	check("without guards", got, err)
	got, err = run(nil, whole)
	check("whole", got, err)
	off := shortcut.Shortcut(k.one("pattern_indexes", "pattern_formulas", "pattern_runs", "pattern_chains", "pattern_sweeps", "pattern_sieves"))
	got, err = run(shortcut.Set{off}, []int{5, 100}[k.IntN(2)])
	check("in pieces, without "+string(off), got, err)
	if !desc {
		got, err = p.stream(k.Rand)
		slices.Sort(want)
		check("as a stream", slices.Sorted(slices.Values(got)), err)
	}
	return len(want), nil
}
