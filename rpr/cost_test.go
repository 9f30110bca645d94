package rpr_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/rpr"
)

var a, b, c, d = variable(0), variable(1), variable(2), variable(3)

func variable(v rpr.Variable) *rpr.Pattern       { return &rpr.Pattern{Op: rpr.Row, Variable: v} }
func seq(items ...*rpr.Pattern) *rpr.Pattern     { return &rpr.Pattern{Op: rpr.Sequence, Items: items} }
func alt(items ...*rpr.Pattern) *rpr.Pattern     { return &rpr.Pattern{Op: rpr.Alternation, Items: items} }
func permute(items ...*rpr.Pattern) *rpr.Pattern { return &rpr.Pattern{Op: rpr.Permute, Items: items} }
func plus(body *rpr.Pattern) *rpr.Pattern        { return repeat(body, 1, rpr.Unbounded) }

func repeat(body *rpr.Pattern, least, most int) *rpr.Pattern {
	return &rpr.Pattern{Op: rpr.Repeat, Items: []*rpr.Pattern{body}, Min: least, Max: most}
}

// trap has one partition where A and B accept every row, C none, and D every other one.
func trap(pattern *rpr.Pattern, rows int) *scenario {
	s := &scenario{counted: make(rpr.Set, len(names)), partitions: []int32{0, int32(rows)}, weights: make([]int, rows), frame: -1, span: -1}
	s.Pattern, s.Variables, s.Off = pattern, make([]rpr.VariableSpec, len(names)), rpr.Guards
	for v := range names {
		s.accepts = append(s.accepts, make([]bool, rows))
		for row := range rows {
			s.accepts[v][row], s.weights[row] = v < 2 || v == 3 && row%2 == 0, 1
		}
	}
	return s
}

// Guards are off, since they would end most of these at once.
func TestWorkGrowsLinearly(t *testing.T) {
	overlap := func(s *scenario) { s.Skip.Kind = rpr.ToNextRow }
	for name, test := range map[string]struct {
		pattern *rpr.Pattern
		adjust  func(*scenario)
	}{
		"failing run":         {pattern: seq(plus(a), c)},
		"failing alternation": {pattern: seq(plus(alt(a, b)), c)},
		"nested loops":        {pattern: seq(plus(plus(a)), c)},
		"large bound":         {pattern: seq(repeat(a, 1, 1_000_000), c)},
		"empty iterations":    {pattern: seq(repeat(repeat(c, 0, 1), 1_000_000, 1_000_000), c)},
		"flexible permute":    {pattern: permute(plus(a), plus(b), plus(d), plus(c))},
		"permute in a loop":   {pattern: plus(permute(repeat(d, 1, 2), a, b))},
		"overlapping matches": {plus(alt(d, a)), overlap},
		"seek":                {seq(plus(a), c), func(s *scenario) { s.Seek = true }},
		"failing history":     {seq(plus(alt(a, b)), c), func(s *scenario) { s.makeTested(0) }},
		"overlapping history": {plus(alt(d, a)), func(s *scenario) { s.makeTested(0); overlap(s) }},
	} {
		t.Run(name, func(t *testing.T) {
			work := func(rows int) int64 {
				s := trap(test.pattern, rows)
				if test.adjust != nil {
					test.adjust(s)
				}
				require.NoError(t, s.run(rows, rows, unlimited, func(*rpr.Matches, int) {}))
				return s.steps
			}
			require.LessOrEqual(t, work(32_000), 20*work(4_000), "quadratic work would be 64 times as much")
		})
	}
}

func TestLimitedAttemptsDoNotSearchForARareEnd(t *testing.T) {
	const rows, limit = 20_000, 500
	spanned, bounded := trap(seq(plus(alt(a, b)), c), rows), trap(seq(repeat(alt(a, b), 1, limit-1), c), rows)
	spanned.span = limit
	for _, s := range []*scenario{spanned, bounded} {
		s.Off, s.accepts[2][rows-1] = 0, true
		polls, starts := 0, []int32(nil)
		require.NoError(t, s.run(rows, rows, func(int64) error { polls++; return nil }, func(found *rpr.Matches, _ int) {
			for _, match := range found.List {
				starts = append(starts, match.Start)
			}
		}))
		require.Equal(t, []int32{rows - limit}, starts)
		require.Less(t, polls, 100, "searching every attempt's rows takes thousands")
	}
}

func TestPermuteOfTenStaysSmall(t *testing.T) {
	items := []*rpr.Pattern{c}
	for range 9 {
		items = append(items, plus(a))
	}
	var peak int64
	poll := func(bytes int64) error { peak = max(peak, bytes); return nil }
	require.NoError(t, trap(permute(items...), 30).run(30, 30, poll, func(found *rpr.Matches, _ int) { require.Empty(t, found.List) }))
	require.Less(t, peak, int64(8<<20))
}

func TestPollEndsASearch(t *testing.T) {
	s := trap(seq(plus(alt(a, b)), c), 100)
	s.Off |= rpr.Memos | rpr.Runs
	polls, interrupted := 0, errors.New("interrupted")
	err := s.run(100, 100, func(int64) error {
		polls++
		if polls > 10 {
			return interrupted
		}
		return nil
	}, func(*rpr.Matches, int) {})
	require.ErrorIs(t, err, interrupted)
}

func TestALongMatchIsPolledWhileItIsCollected(t *testing.T) {
	const rows = 100_000
	s := trap(plus(alt(d, a)), rows)
	s.Skip.Kind = rpr.ToNextRow
	var held, greatestStep int64
	poll := func(bytes int64) error { held, greatestStep = bytes, max(greatestStep, bytes-held); return nil }
	require.NoError(t, s.run(rows, rows, poll, func(*rpr.Matches, int) {}))
	require.Less(t, greatestStep, held/2, "the memory of one match arrived between two polls")
}

func TestFormat(t *testing.T) {
	pattern := seq(a, plus(alt(b, seq(c, d))), repeat(plus(a), 2, 3), permute(a, alt(b, c)))
	require.Equal(t, "A (B | C D)+ (A+){2,3} PERMUTE(A, B | C)", pattern.Format(names))
}
