package rpr_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/rpr/rprtest"
)

var names = []string{"A", "B", "C", "D"}

// scenario is a pattern with rows to match it against.
type scenario struct {
	rpr.Spec
	accepts    [][]bool // by variable and row
	partitions []int32
	// A variable that has Reads refuses a row if the row's weight and the number of rows of counted add up to a multiple of three.
	counted     rpr.Set
	weights     []int
	frame, span int   // rows; negative for none
	steps       int64 // that the last run made
}

func randomScenario(random *rand.Rand) *scenario {
	g := rprtest.Generator{Rand: random, Variables: len(names), Anchors: true, Exclusion: true}
	s := &scenario{counted: g.Set(), partitions: []int32{0}, frame: -1, span: -1}
	s.Pattern, s.Skip, s.Variables = g.Pattern(), g.Skip(), make([]rpr.VariableSpec, len(names))
	for range max(g.IntN(6)-3, 0) {
		s.makeTested(g.IntN(len(names)))
	}
	s.Variables[g.IntN(len(names))].Ahead = max(g.IntN(8)-5, 0)
	s.MeasuresAhead = max(g.IntN(8)-5, 0)
	size := []int{4, 12, 40, 400}[g.IntN(4)]
	if g.IntN(4) == 0 {
		s.span = g.IntN(size)
	}
	switch g.IntN(6) {
	case 0:
		s.Timeouts, s.span = true, g.IntN(size)
	case 1:
		s.Seek = true
	case 2:
		s.Seek, s.frame = g.IntN(2) == 0, 1+g.IntN(size)
	}
	for range 1 + g.IntN(3) {
		s.partitions = append(s.partitions, s.partitions[len(s.partitions)-1]+1+int32(g.IntN(size)))
	}
	rows := int(s.partitions[len(s.partitions)-1])
	for range rows {
		s.weights = append(s.weights, g.IntN(3))
	}
	for range names {
		density := []float64{0.02, 0.3, 0.5, 0.8, 0.99, 1}[g.IntN(6)]
		accepts := make([]bool, rows)
		for row := range accepts {
			accepts[row] = g.Float64() < density
		}
		s.accepts = append(s.accepts, accepts)
	}
	return s
}

func (s *scenario) makeTested(v int) {
	s.Variables[v].Reads = 1
	for member, counted := range s.counted {
		if counted {
			s.Variables[member].Writes = 1
		}
	}
}

func (s *scenario) String() string {
	return fmt.Sprintf("%s %+v frame %d span %d partitions %v", s.Pattern.Format(names), s.Spec, s.frame, s.span, s.partitions)
}

func ahead(rows int) func(row, end int) int {
	if rows < 0 {
		return nil
	}
	return func(row, end int) int { return min(row+rows, end) }
}

// expected returns the reference's matches, with rows counted from the start of the input.
func (s *scenario) expected() ([]rprtest.Match, error) {
	var all []rprtest.Match
	for i, end := range s.partitions[1:] {
		first := int(s.partitions[i])
		reference := rprtest.Reference{Spec: s.Spec, Rows: int(end) - first, FrameEnd: ahead(s.frame), SpanEnd: ahead(s.span)}
		reference.Test = func(m *rprtest.Match) bool {
			row, v := first+m.End()-1, m.Labels[len(m.Labels)-1].Variable
			return s.accepts[v][row] && (s.Variables[v].Reads == 0 || (len(m.Rows(s.counted))+s.weights[row])%3 != 0)
		}
		matches, err := reference.Find()
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			m.Origin, m.Start, m.FrameEnd, m.Labels = m.Origin+first, m.Start+first, 0, append([]rprtest.Label(nil), m.Labels...)
			all = append(all, m)
		}
	}
	return all, nil
}

// countingHistory implements the scenario's conditions.
type countingHistory struct {
	*scenario
	offset  int // of the block
	rows    []int
	attempt *rpr.Attempt
}

func (h *countingHistory) Begin(attempt *rpr.Attempt) { h.attempt, h.rows = attempt, h.rows[:0] }

func (h *countingHistory) Take(v rpr.Variable, from, to int) (int, error) {
	for row := from; row < to; row++ {
		h.attempt.Steps++
		if h.counted[v] {
			h.rows = append(h.rows, row)
		}
		if h.Variables[v].Reads != 0 && (len(h.rows)+h.weights[h.offset+row])%3 == 0 {
			h.Rewind(row)
			return row, nil
		}
	}
	return to, nil
}

func (h *countingHistory) Add(v rpr.Variable, from, to int) {
	for row := from; row < to && h.counted[v]; row++ {
		h.rows = append(h.rows, row)
	}
}

func (h *countingHistory) Seek(q *rpr.Question) (int, bool, error) {
	found, count := rpr.NoRow, len(h.rows)
	if h.counted[q.Variable] {
		count++
	}
	for row := q.Begin; row < q.To && (q.Last || found == rpr.NoRow); row++ {
		if row >= q.From && (count+h.weights[h.offset+row])%3 != 0 {
			found = row
		}
		label := slices.IndexFunc(q.Run.Variables, func(v rpr.Variable) bool { return h.accepts[v][h.offset+row] })
		if h.counted[q.Run.Variables[max(label, 0)]] {
			count++
		}
		h.attempt.Steps++
	}
	return found, true, nil
}

func (h *countingHistory) Sweep(*rpr.Question, *rpr.Lanes) bool { return false }

func (h *countingHistory) SweepLast(rpr.Variable, int, *rpr.Lanes) bool { return false }

func (h *countingHistory) Dominates(_, _ rpr.Variable) bool { return false }

func (h *countingHistory) FadesWithStart(rpr.Variable, bool) bool { return false }

func (h *countingHistory) Rewind(row int) {
	kept, _ := slices.BinarySearch(h.rows, row)
	h.rows = h.rows[:kept]
}

func (h *countingHistory) AppendKey(key []byte, _ uint64, _ int) []byte {
	return append(key, byte(len(h.rows)%3))
}

// input returns rows from to to as a block.
func (s *scenario) input(from, to int) rpr.Input {
	input := rpr.Input{Partitions: []int32{0}, Roles: make([]rpr.Role, len(names))}
	if !slices.Contains(s.partitions, int32(to)) {
		input.Open = 1
	}
	for _, start := range s.partitions {
		if from < int(start) && int(start) < to {
			input.Partitions = append(input.Partitions, start-int32(from))
		}
	}
	input.Partitions = append(input.Partitions, int32(to-from))
	for v, accepts := range s.accepts {
		words := make([]uint64, (to-from+63)/64)
		for row, accepted := range accepts[from:to] {
			// What reads rows that have not come is wrong, and must not be relied on.
			unknown := input.Open > 0 && from+row >= max(to-s.Variables[v].Ahead, from+int(input.Partitions[len(input.Partitions)-2]))
			if accepted != unknown {
				words[row/64] |= 1 << (row % 64)
			}
		}
		input.Accepts = append(input.Accepts, words)
		if s.Variables[v].Reads != 0 {
			input.Roles[v] = rpr.Indexed
		} else if s.Variables[v].Writes != 0 {
			input.Roles[v] = rpr.Recorded
		}
	}
	return input
}

// run feeds the matcher blockRows new rows at a time, and calls visit with each batch and the first row of its block.
func (s *scenario) run(blockRows, batchMatches int, poll func(int64) error, visit func(*rpr.Matches, int)) error {
	program, err := rpr.Compile(s.Spec)
	if err != nil {
		return err
	}
	history := &countingHistory{scenario: s}
	host := rpr.Host{History: history, FrameEnd: ahead(s.frame), SpanEnd: ahead(s.span), Poll: poll}
	if s.span >= 0 {
		host.InSpan = func(start, row int) bool { return row < start+s.span }
	}
	matcher := program.NewMatcher(host)
	defer func() { s.steps = matcher.Steps() }()
	var resume rpr.Progress
	for from, to := 0, 0; to < len(s.weights); {
		to, history.offset = min(to+blockRows, len(s.weights)), from
		input := s.input(from, to)
		if err := matcher.Load(input); err != nil {
			return err
		}
		resume.Truncated = !slices.Contains(s.partitions, int32(from))
		matcher.Scan(0, resume, to-from)
		for !matcher.Done() {
			found, err := matcher.Find(batchMatches, 1<<30)
			if err != nil {
				return err
			}
			visit(found, from)
		}
		resume = rpr.Progress{}
		if input.Open > 0 {
			resume.Matches = matcher.Progress().Matches
		}
		from += matcher.Progress().Row
	}
	return nil
}

func unlimited(int64) error { return nil }

func plainMatch(found *rpr.Matches, m *rpr.Match, offset int) rprtest.Match {
	plain := rprtest.Match{Origin: int(m.Origin) + offset, Start: int(m.Start) + offset, Number: m.Number, Partial: m.Partial}
	for segment := range found.SegmentsOf(m) {
		for range segment.To - segment.From {
			plain.Labels = append(plain.Labels, rprtest.Label{Variable: segment.Variable, Excluded: segment.Excluded})
		}
	}
	return plain
}
