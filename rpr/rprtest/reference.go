// Package rprtest holds the oracle for the pattern matcher, and makes random patterns. It is not supported API.
package rprtest

import (
	"errors"
	"slices"

	"github.com/minidb/minidb/rpr"
)

// Label is what a match says of one row.
type Label struct {
	Variable rpr.Variable
	Excluded bool
}

// Match is a match, whole or under construction. Rows count from the start of the partition.
type Match struct {
	Origin, Start, FrameEnd int
	Number                  int64
	Labels                  []Label
	Partial                 bool
}

// End returns the row after the match.
func (m *Match) End() int { return m.Start + len(m.Labels) }

// Rows returns the rows that a set of variables took, or all rows for a nil set.
func (m *Match) Rows(set rpr.Set) []int {
	var rows []int
	for i, label := range m.Labels {
		if set == nil || set[label.Variable] {
			rows = append(rows, m.Start+i)
		}
	}
	return rows
}

// ErrTooSlow reports that the reference gave up. It takes exponential time on some inputs.
var ErrTooSlow = errors.New("the reference matcher gave up")

const maxSteps = 200_000

// Reference matches one partition by the rules as they are stated, with no shortcut.
type Reference struct {
	rpr.Spec
	Rows int
	// Test tells whether the last row of a match meets the condition of its label.
	Test              func(m *Match) bool
	FrameEnd, SpanEnd func(row, end int) int // optional
	// SkipFailed, if set, hears of a match whose SKIP fails. That is then no error: the search goes on from the next row.
	SkipFailed func(m *Match)

	match Match
	limit int
	steps int
}

// Find returns all matches.
func (r *Reference) Find() ([]Match, error) {
	var matches []Match
	for row := 0; row < r.Rows; {
		found := r.matchRow(row, int64(len(matches)+1))
		if r.steps > maxSteps {
			return nil, ErrTooSlow
		}
		if !found {
			row++
			continue
		}
		next, err := r.resumeRow()
		switch {
		case err == nil:
			matches, row = append(matches, r.match), next
		case r.SkipFailed == nil:
			return nil, err
		default:
			r.SkipFailed(&r.match)
			row++
		}
	}
	return matches, nil
}

func (r *Reference) matchRow(row int, number int64) bool {
	frameEnd := r.Rows
	if r.FrameEnd != nil {
		frameEnd = r.FrameEnd(row, r.Rows)
	}
	for start := row; start == row || r.Seek && start < frameEnd; start++ {
		r.match, r.limit = Match{Origin: row, Start: start, FrameEnd: frameEnd, Number: number}, frameEnd
		if r.SpanEnd != nil {
			r.limit = r.SpanEnd(start, frameEnd)
		}
		if r.try(r.Pattern, false, func() bool { return true }) {
			return true
		}
	}
	r.match.Partial = true
	return r.Timeouts && r.try(r.Pattern, false, func() bool { return false })
}

func (r *Reference) resumeRow() (int, error) {
	m := &r.match
	if len(m.Labels) == 0 || m.Partial || r.Skip.Kind == rpr.ToNextRow {
		return m.Origin + 1, nil
	}
	if r.Skip.Kind == rpr.PastLastRow {
		return m.End(), nil
	}
	rows := m.Rows(r.Skip.Target)
	if len(rows) == 0 {
		return 0, rpr.ErrSkipToNoRow
	}
	if r.Skip.Kind == rpr.ToLast {
		slices.Reverse(rows)
	}
	if rows[0] == m.Start {
		return 0, rpr.ErrSkipToFirstRow
	}
	return rows[0], nil
}

// try calls rest after each way of matching p, best first, until it returns true.
func (r *Reference) try(p *rpr.Pattern, excluded bool, rest func() bool) bool {
	if r.steps++; r.steps > maxSteps {
		return true
	}
	switch p.Op {
	case rpr.Row:
		return r.tryRow(Label{p.Variable, excluded}, rest)
	case rpr.Start:
		return r.match.End() == 0 && rest()
	case rpr.End:
		return r.match.End() == r.Rows && rest()
	case rpr.Sequence:
		return r.tryInOrder(p.Items, excluded, rest)
	case rpr.Alternation:
		return slices.ContainsFunc(p.Items, func(item *rpr.Pattern) bool { return r.try(item, excluded, rest) })
	case rpr.Permute:
		return r.tryOrders(nil, p.Items, excluded, rest)
	case rpr.Exclude:
		return r.try(p.Items[0], true, rest)
	case rpr.Repeat:
		return r.tryLoop(p, 0, excluded, rest)
	}
	return rest()
}

func (r *Reference) tryRow(label Label, rest func() bool) bool {
	m := &r.match
	if m.End() >= r.limit {
		return false
	}
	m.Labels = append(m.Labels, label)
	if r.Test(m) && (m.Partial && m.End() == r.limit || rest()) {
		return true
	}
	m.Labels = m.Labels[:len(m.Labels)-1]
	return false
}

func (r *Reference) tryInOrder(items []*rpr.Pattern, excluded bool, rest func() bool) bool {
	if len(items) == 0 {
		return rest()
	}
	return r.try(items[0], excluded, func() bool { return r.tryInOrder(items[1:], excluded, rest) })
}

func (r *Reference) tryOrders(placed, others []*rpr.Pattern, excluded bool, rest func() bool) bool {
	if len(others) == 0 {
		return r.tryInOrder(placed, excluded, rest)
	}
	for i := range others {
		if r.tryOrders(slices.Concat(placed, others[i:i+1]), slices.Concat(others[:i], others[i+1:]), excluded, rest) {
			return true
		}
	}
	return false
}

func (r *Reference) tryLoop(p *rpr.Pattern, done int, excluded bool, rest func() bool) bool {
	iterate := func() bool {
		before := r.match.End()
		return done < p.Max && r.try(p.Items[0], excluded, func() bool {
			if r.match.End() == before && done+1 >= p.Min {
				return rest()
			}
			return r.tryLoop(p, done+1, excluded, rest)
		})
	}
	switch {
	case done < p.Min:
		return iterate()
	case p.Reluctant:
		return rest() || iterate()
	}
	return iterate() || rest()
}
