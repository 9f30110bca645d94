package rpr

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Variable is a primary pattern variable, numbered from zero.
type Variable int32

// Op is the kind of a pattern.
type Op uint8

// The kinds of pattern.
const (
	Empty       Op = iota // ()
	Row                   // one row that Variable accepts
	Start                 // ^
	End                   // $
	Sequence              // Items, one after another
	Alternation           // the first of Items that leads to a match
	Permute               // Items in any order
	Exclude               // {- Items[0] -}
	Repeat                // Items[0], from Min to Max times
)

// Unbounded is the Max of a quantifier that has none.
const Unbounded = math.MaxInt32

// Pattern is a row pattern, or a part of one.
type Pattern struct {
	Op        Op
	Variable  Variable
	Items     []*Pattern
	Min, Max  int
	Reluctant bool
}

// Format writes p in SQL's syntax, with the given names for its variables.
func (p *Pattern) Format(names []string) string {
	switch p.Op {
	case Row:
		return names[p.Variable]
	case Start:
		return "^"
	case End:
		return "$"
	case Sequence:
		return p.formatItems(names, " ")
	case Alternation:
		return p.formatItems(names, " | ")
	case Permute:
		return "PERMUTE(" + p.formatItems(names, ", ") + ")"
	case Exclude:
		return "{- " + p.formatItems(names, "") + " -}"
	case Repeat:
		return p.formatItems(names, "") + p.quantifier()
	}
	return "()"
}

func (p *Pattern) formatItems(names []string, separator string) string {
	items := make([]string, len(p.Items))
	for i, item := range p.Items {
		items[i] = item.Format(names)
		if item.precedence() <= p.precedence() && p.precedence() < atomPrecedence {
			items[i] = "(" + items[i] + ")"
		}
	}
	return strings.Join(items, separator)
}

const atomPrecedence = 3

func (p *Pattern) precedence() int {
	switch p.Op {
	case Alternation:
		return 0
	case Sequence:
		return 1
	case Repeat:
		return 2
	}
	return atomPrecedence
}

func (p *Pattern) quantifier() string {
	var text string
	switch {
	case p.Min == 0 && p.Max == Unbounded:
		text = "*"
	case p.Min == 1 && p.Max == Unbounded:
		text = "+"
	case p.Min == 0 && p.Max == 1:
		text = "?"
	case p.Max == Unbounded:
		text = fmt.Sprintf("{%d,}", p.Min)
	case p.Min == p.Max:
		text = fmt.Sprintf("{%d}", p.Min)
	default:
		text = fmt.Sprintf("{%d,%d}", p.Min, p.Max)
	}
	if p.Reluctant {
		text += "?"
	}
	return text
}

// MatchesEmpty reports whether p has a way of matching no rows.
func (p *Pattern) MatchesEmpty() bool {
	switch {
	case p.Op == Row:
		return false
	case p.Op == Repeat && p.Min == 0:
		return true
	}
	// One item decides: an alternative that can match nothing, or any other item that cannot.
	decisive := p.Op == Alternation
	for _, item := range p.Items {
		if item.MatchesEmpty() == decisive {
			return decisive
		}
	}
	return !decisive
}

// Enders returns the variables that can take the last row of a match, some perhaps more than once.
func (p *Pattern) Enders() []Variable {
	if p.Op == Row {
		return []Variable{p.Variable}
	}
	var enders []Variable
	for _, item := range slices.Backward(p.Items) {
		enders = append(enders, item.Enders()...)
		if p.Op == Sequence && !item.MatchesEmpty() {
			break
		}
	}
	return enders
}

// longest returns the most rows that p can match, or Unbounded.
func (p *Pattern) longest() int {
	if p.Op == Row {
		return 1
	}
	rows := 0
	for _, item := range p.Items {
		if p.Op == Alternation {
			rows = max(rows, item.longest())
		} else {
			rows = min(rows+item.longest(), Unbounded)
		}
	}
	if p.Op == Repeat {
		rows *= p.Max
	}
	return min(rows, Unbounded)
}

// shortest returns the fewest rows that p can match, or Unbounded if that is as many.
func (p *Pattern) shortest() int {
	if p.Op == Row {
		return 1
	}
	rows := 0
	for i, item := range p.Items {
		if p.Op == Alternation && i > 0 {
			rows = min(rows, item.shortest())
		} else {
			rows = min(rows+item.shortest(), Unbounded)
		}
	}
	if p.Op == Repeat {
		rows *= p.Min
	}
	return min(rows, Unbounded)
}

// Earliest returns the fewest rows that come before a row of some variables in a match of p, or Unbounded if they can have none.
func (p *Pattern) Earliest(set Set) int {
	if p.Op == Row && set[p.Variable] {
		return 0
	}
	earliest, before := Unbounded, 0
	for _, item := range p.Items {
		earliest = min(earliest, before+item.Earliest(set))
		if p.Op == Sequence {
			before += item.shortest()
		}
	}
	return earliest
}

// Followers returns the variables that may take a row other than the first of a match, some perhaps more than once.
func (p *Pattern) Followers() []Variable { return p.followers(nil, false) }

func (p *Pattern) followers(found []Variable, preceded bool) []Variable {
	if p.Op == Row && preceded {
		return append(found, p.Variable)
	}
	preceded = preceded || p.Op == Permute || p.Op == Repeat && p.Max > 1
	for i, item := range p.Items {
		found = item.followers(found, preceded || p.Op == Sequence && i > 0)
	}
	return found
}

// Opener returns the variable that takes the first row of every match and no other row, if there is one.
func (p *Pattern) Opener() (Variable, bool) {
	first := p
	for first.Op == Sequence || first.Op == Exclude {
		first = first.Items[0]
	}
	return first.Variable, first.Op == Row && p.uses(first.Variable) == 1
}

// Precedes reports whether some variable of a set has always taken a row by the time that v is tested.
func (p *Pattern) Precedes(set Set, v Variable) bool {
	if p.Op == Row {
		return p.Variable != v
	}
	for _, item := range p.Items {
		if !item.Precedes(set, v) {
			return false
		}
		if p.Op == Sequence && item.alwaysTakes(set) {
			break
		}
	}
	return true
}

// alwaysTakes reports whether every way of matching p gives a row to some variable of a set.
func (p *Pattern) alwaysTakes(set Set) bool {
	takes := func(item *Pattern) bool { return item.alwaysTakes(set) }
	switch {
	case p.Op == Row:
		return set[p.Variable]
	case p.Op == Repeat && p.Min == 0:
		return false
	case p.Op == Alternation:
		return !slices.ContainsFunc(p.Items, func(item *Pattern) bool { return !takes(item) })
	}
	return slices.ContainsFunc(p.Items, takes)
}

// Consecutive reports whether it is plain that the rows of some variables follow each other in every match.
func (p *Pattern) Consecutive(set Set) bool {
	inside := func(v Variable) bool { return set[v] }
	variables := p.variables(nil)
	if !slices.ContainsFunc(variables, inside) || !slices.ContainsFunc(variables, func(v Variable) bool { return !set[v] }) {
		return true
	}
	holders := slices.DeleteFunc(slices.Clone(p.Items), func(item *Pattern) bool { return !slices.ContainsFunc(item.variables(nil), inside) })
	return p.Op != Repeat && len(holders) == 1 && holders[0].Consecutive(set)
}

func (p *Pattern) variables(found []Variable) []Variable {
	if p.Op == Row {
		return append(found, p.Variable)
	}
	for _, item := range p.Items {
		found = item.variables(found)
	}
	return found
}

func (p *Pattern) uses(v Variable) (count int) {
	if p.Op == Row && p.Variable == v {
		return 1
	}
	for _, item := range p.Items {
		count += item.uses(v)
	}
	return count
}
