package rpr_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/rpr/rprtest"
)

var seeds = flag.Int("seeds", 2500, "how many random scenarios to compare with the reference")

func TestAgreesWithTheReference(t *testing.T) {
	compared := 0
	for seed := range uint64(*seeds) {
		if compareWithReference(t, seed) {
			compared++
		}
	}
	require.Greater(t, compared, *seeds*8/10)
}

func FuzzMatcher(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { compareWithReference(t, seed) })
}

// compareWithReference reports false if the reference was too slow.
func compareWithReference(t *testing.T, seed uint64) bool {
	random := rand.New(rand.NewPCG(seed, 0))
	s := randomScenario(random)
	want, wantErr := s.expected()
	if errors.Is(wantErr, rprtest.ErrTooSlow) {
		return false
	}
	all := rpr.Guards | rpr.Runs | rpr.Memos | rpr.Chains
	for _, s.Off = range []rpr.Shortcut{0, rpr.Guards, rpr.Chains, rpr.Chains | rpr.Guards, rpr.Shortcut(random.IntN(int(all) + 1))} {
		blockRows := []int{len(s.weights), len(s.weights), 1 + random.IntN(len(s.weights)), 1 + len(s.weights)/30}[random.IntN(4)]
		index := rpr.NewIndex(s.counted)
		thirdLast := index.Countdown(2)
		var got []rprtest.Match
		err := s.run(blockRows, 1+random.IntN(20), unlimited, func(found *rpr.Matches, offset int) {
			index.Load(found)
			thirdLast.Load()
			firsts, lasts := make([]int32, len(found.List)), make([]int32, len(found.List))
			index.FirstRows(firsts)
			index.LastRows(lasts)
			for i := range found.List {
				plain := plainMatch(found, &found.List[i], 0)
				checkIndex(t, index, thirdLast, &found.List[i], firsts[i], lasts[i], plain.Rows(s.counted))
				got = append(got, plainMatch(found, &found.List[i], offset))
			}
		})
		require.ErrorIs(t, err, wantErr, "seed %d: %v", seed, s)
		for i := 0; err == nil && i < max(len(want), len(got)); i++ {
			if i >= min(len(want), len(got)) || !sameMatch(want[i], got[i]) {
				t.Fatalf("seed %d, blocks of %d: %v\nwant %v\n got %v", seed, blockRows, s, want[i:min(i+1, len(want))], got[i:min(i+1, len(got))])
			}
		}
	}
	return true
}

func sameMatch(a, b rprtest.Match) bool {
	return a.Origin == b.Origin && a.Start == b.Start && a.Number == b.Number && a.Partial == b.Partial && slices.Equal(a.Labels, b.Labels)
}

func checkIndex(t *testing.T, index *rpr.Index, thirdLast *rpr.Countdown, m *rpr.Match, first, last int32, want []int) {
	nth := func(n int) int32 {
		if n < 0 || n >= len(want) {
			return rpr.NoRow
		}
		return int32(want[n])
	}
	var rows int32
	for segment := range index.Segments(m) {
		rows += segment.To - segment.From
	}
	expected := [...]int32{int32(len(want)), int32(len(want)), nth(0), nth(3), nth(len(want) - 1), nth(len(want) - 3)}
	got := [...]int32{rows, index.Count(m), first, index.Nth(m, 3), last, thirdLast.Row(m)}
	if got != expected {
		require.Equal(t, expected, got)
	}
}
