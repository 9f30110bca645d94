package analyze

import (
	"regexp"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// Pins holds, by position, a spelling that means the same at any time and in any zone for each literal that does not.
// The catalog stores definitions as text, so '2024-01-01 12:00' as a timestamptz is stored with its offset,
// and 'today' as a date.
type Pins map[sqlerr.Pos]string

// Apply returns the text of the definition that was analyzed, as it is to be stored.
func (p Pins) Apply(source ast.Source) string { return parser.ReplaceStrings(source, p) }

var (
	readsClock = regexp.MustCompile(`(?i)now|today|tomorrow|yesterday`)
	// hasOffset matches an instant as it is printed, or an array of them.
	hasOffset = regexp.MustCompile(`^([{,"]*\d{4}-\d\d-\d\d \d\d:[\d:.]+[+-]\d\d(:\d\d)*["}]*)+$`)
)

// stringLiteral returns a constant of unknown type, and remembers its position if it may have to be pinned.
func (a *analyzer) stringLiteral(l *ast.Literal) plan.Expr {
	constant := &plan.Const{Value: vector.Value{Type: types.Unknown, Text: l.Text}}
	if a.Pins != nil && a.storedAt == 0 {
		a.writtenAt[constant] = l.Pos()
	}
	return constant
}

// pin notes the value that a constant was given, if it is a literal that could be given another later.
func (a *analyzer) pin(literal *plan.Const, value vector.Value) {
	at, isWritten := a.writtenAt[literal]
	if !isWritten {
		return
	}
	switch value.Type.Kind {
	case types.TimestampTZKind:
		if !hasOffset.MatchString(literal.Value.Text) {
			a.Pins[at] = textio.Format(value, a.Env.Zone)
		}
	case types.DateKind, types.TimeKind, types.TimestampKind:
		if readsClock.MatchString(literal.Value.Text) {
			a.Pins[at] = textio.Format(value, a.Env.Zone)
		}
	}
}
