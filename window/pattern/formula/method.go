package formula

import (
	"slices"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// The matcher asks about many rows at once: which is the first to pass or fail a variable's test, if those before it
// belong to some run. This file tells how each term changes from one of those rows to the next, and so how an inequality
// can be answered. It depends on the pattern alone, so EXPLAIN prints the same choice that is run.

// Step is such a question. The zero Step asks about one row that is already in the match, so nothing changes.
type Step struct {
	Query    *operand.Query
	Run      []rpr.Variable // what labels the rows before the one under test
	Variable rpr.Variable   // what labels that row
}

// Share tells how many of a run's rows are a variable's.
type Share uint8

// The shares. Only a choice of variables, such as (A | B)+, can have some.
const (
	NoRows Share = iota
	SomeRows
	AllRows
)

// Cover tells which of a step's rows a variable has.
type Cover struct {
	Run Share
	Own bool // the row under test
}

// Cover returns the rows of the step that are in a set.
func (s Step) Cover(set rpr.Set) Cover {
	if s.Run == nil {
		return Cover{}
	}
	members := 0
	for _, v := range s.Run {
		if set[v] {
			members++
		}
	}
	cover := Cover{Run: SomeRows, Own: set[s.Variable]}
	switch members {
	case 0:
		cover.Run = NoRows
	case len(s.Run):
		cover.Run = AllRows
	}
	return cover
}

// Motion tells how a term changes from row to row.
type Motion uint8

// The motions.
const (
	Fixed   Motion = iota
	Shifted        // it is a column that all attempts share, plus a fixed number: a running sum is a prefix sum less its start
	Running        // it must be carried along, but has bounds over a range: an extreme, an average, a count of distinct values
	Erratic        // it is known only for a row that is in the match
)

// Motion returns how a term changes in the step.
func (s Step) Motion(t Term) Motion {
	if s.Run == nil || t.Kind == MatchNumber || t.Kind == Value && t.At.First {
		return Fixed
	}
	cover := s.Cover(s.Query.Set(t.At.Variable))
	switch {
	case t.Kind == Value && (cover.Run == AllRows || cover.Own && t.At.Logical == 0):
		return Shifted
	case t.Kind == Value && cover.Run == SomeRows:
		return Erratic
	case t.Kind == Value || cover == Cover{}:
		return Fixed
	case t.Kind == Count || t.Kind == Sum:
		return Shifted
	case t.Kind == Distinct && cover.Run == NoRows:
		return Erratic
	}
	return Running
}

// Method is a way to answer a step. Later ones are slower.
type Method uint8

// The methods.
const (
	Once     Method = iota // all rows have the same outcome
	Lists                  // look up the next row with a value
	Tree                   // descend a tree of minima and maxima
	Bounds                 // compute row after row, and skip the ranges that the terms' bounds rule out
	RowByRow               // take each row and test it
	General                // run the ordinary evaluator
)

// Split is an inequality as Factor × Moving + Rest, of which only Moving changes from row to row.
// So the rows that pass are those where Moving lies beyond a threshold.
type Split struct {
	*Inequality
	Method               Method
	Factor, Moving, Rest Polynomial
}

// Split chooses the method of an inequality.
func (s Step) Split(in *Inequality) Split {
	cleared := s.split(in.WithoutAverages())
	if cleared.Method != Bounds || cleared.Inequality == in {
		return cleared
	}
	// Bounds on an average are far tighter than those on a sum and a count. Dividing rounds, so a tie is left open.
	divided := *in
	divided.ExactBelow = 0
	return s.split(&divided)
}

func (s Step) split(in *Inequality) Split {
	split := Split{Inequality: in}
	moves := func(t Term) bool { return s.Motion(t) != Fixed }
	for _, m := range in.Polynomial {
		if slices.ContainsFunc(m.Factors, moves) {
			split.Moving = append(split.Moving, m)
		} else {
			split.Rest = append(split.Rest, m)
		}
	}
	if split.Moving == nil {
		return split
	}
	moving := slices.DeleteFunc(split.Moving.Terms(), func(t Term) bool { return !moves(t) })
	split.Factor = constant(1)
	if factor, ok := split.Moving.dividedBy(moving[0]); ok && len(moving) == 1 {
		split.Factor, split.Moving = factor, single(moving[0])
	} else if split.Moving[0].Coefficient < 0 {
		// The two ends of a band then have the same moving part.
		split.Factor, split.Moving = constant(-1), split.Moving.negated()
	}
	split.Method = s.methodOf(split.Moving, moving)
	return split
}

func (s Step) methodOf(p Polynomial, moving []Term) Method {
	motion := Fixed
	for _, t := range moving {
		motion = max(motion, s.Motion(t))
	}
	switch {
	case motion == Erratic:
		return RowByRow
	case motion == Running || slices.ContainsFunc(p, func(m Monomial) bool { return len(m.Factors) > 1 }):
		return Bounds
	case len(p) == 1 && moving[0].Kind == Value && moving[0].Column.View == Identity:
		return Lists
	}
	return Tree
}

// dividedBy returns p without a term, if each monomial has that exactly once.
func (p Polynomial) dividedBy(t Term) (Polynomial, bool) {
	quotient := slices.Clone(p)
	for i, m := range p {
		quotient[i].Factors = slices.DeleteFunc(slices.Clone(m.Factors), func(factor Term) bool { return factor == t })
		if len(quotient[i].Factors) != len(m.Factors)-1 {
			return nil, false
		}
	}
	return quotient, true
}

// Method returns the slowest method that a formula needs in the step.
func (s Step) Method(f *Formula) (slowest Method) {
	f.Leaves(func(leaf *Formula) {
		switch leaf.Op {
		case Unknown:
			slowest = General
		case Labels:
			if s.Run != nil {
				slowest = max(slowest, RowByRow)
			}
		case Positive:
			slowest = max(slowest, s.Split(leaf.Inequality).Method)
		}
	})
	return slowest
}
