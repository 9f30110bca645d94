// Package operand is what conditions and measures share: the ways in which their expressions read a match,
// and the block of rows that they read. It is not supported API.
package operand

import (
	"math"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// Query is a pattern's plan, with what every part needs to know of it. It never changes.
type Query struct {
	Node     *plan.Recognize
	Input    []plan.Column
	Names    []string // of the primary variables
	Disabled shortcut.Set
	// Behind and Ahead are how far PREV and NEXT reach, in conditions and measures.
	Behind, Ahead int

	labels *vector.Dictionary // of Names
}

// NewQuery describes a plan.
func NewQuery(node *plan.Recognize, disabled shortcut.Set) *Query {
	q := &Query{Node: node, Input: node.Input.Columns(), Disabled: disabled}
	var exprs []plan.Expr
	for _, variable := range node.Variables {
		if variable.Members == nil {
			q.Names, exprs = append(q.Names, variable.Name), append(exprs, variable.Condition)
		}
	}
	for _, measure := range node.Measures {
		exprs = append(exprs, measure.Expr)
	}
	q.Behind, q.Ahead = Reach(exprs...)
	q.labels = vector.NewDictionary(q.Names)
	return q
}

// Reach returns how far the PREV and NEXT of some expressions reach. They may be nil.
func Reach(exprs ...plan.Expr) (behind, ahead int) {
	for _, e := range exprs {
		if e == nil {
			continue
		}
		plan.Inspect(e, func(e plan.Expr) bool {
			if navigate, ok := e.(*plan.Navigate); ok {
				physical := PositionOf(navigate).Physical
				behind, ahead = max(behind, -physical), max(ahead, physical)
			}
			return true
		})
	}
	return behind, ahead
}

// Set returns the primary variables that a variable covers.
func (q *Query) Set(id plan.VariableID) rpr.Set {
	set := make(rpr.Set, len(q.Names))
	for v := range set {
		set[v] = id == plan.Universal || id == plan.VariableID(v)
	}
	if id != plan.Universal {
		for _, member := range q.Node.Variables[id].Members {
			set[member] = true
		}
	}
	return set
}

// Formatter returns a writer of the pattern's expressions.
func (q *Query) Formatter() plan.Formatter { return plan.Formatter{Variables: q.Node.Variables} }

// Position is the row that a navigation reads.
type Position struct {
	Variable          plan.VariableID
	First, Final      bool
	Logical, Physical int
}

// CurrentRow is the last row of the visible part of a match.
var CurrentRow = Position{Variable: plan.Universal}

// PositionOf returns the row that a navigation reads.
func PositionOf(n *plan.Navigate) Position {
	// No block has this many rows, so a larger offset makes no difference, and sums of offsets cannot overflow.
	const farthest = math.MaxInt32
	return Position{
		Variable: n.Variable, First: n.First, Final: n.Final,
		Logical: int(min(n.Logical, farthest)), Physical: int(max(min(n.Physical, farthest), -farthest)),
	}
}

// Anchor returns the position before PREV or NEXT moves it.
func (at Position) Anchor() Position {
	at.Physical = 0
	return at
}

// Among applies FIRST or LAST to a range, and returns rpr.NoRow if that is too short.
func (at *Position) Among(from, to int32) int32 {
	switch {
	case at.Logical >= int(to-from):
		return rpr.NoRow
	case at.First:
		return from + int32(at.Logical)
	}
	return to - 1 - int32(at.Logical)
}
