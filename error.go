package minidb

import (
	"fmt"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Error is a failure that the engine reports. Get at it with [errors.As].
type Error struct {
	Code    string // the SQLSTATE, as in PostgreSQL
	Message string
	Detail  string // may be empty, as may Hint
	Hint    string
	// Position is the character of the query that the error points at, counted from one, or zero if there is none.
	Position int
	// Table, and Column for NOT NULL or Constraint for a key or a check, name what a row has violated. Otherwise they are empty.
	Table, Column, Constraint string

	cause error
}

// Error returns the message and the SQLSTATE.
func (e *Error) Error() string { return fmt.Sprintf("%s (SQLSTATE %s)", e.Message, e.Code) }

// SQLState returns Code, under the name that PostgreSQL's drivers share.
func (e *Error) SQLState() string { return e.Code }

// Unwrap returns the cause, such as [context.Canceled] or an error of the file system, or nil.
func (e *Error) Unwrap() error { return e.cause }

// Notice is a message that does not stop its statement. See [Options].
type Notice struct {
	Severity string // NOTICE or WARNING
	Code     string
	Message  string
	Detail   string // may be empty, as may Hint
	Hint     string
}

// export, when deferred, turns *err or a panic into an *Error. query is the text that a position refers to.
func export(err *error, query string) {
	if cause := recover(); cause != nil {
		*err = sqlerr.Internal("%v", cause)
	}
	if _, done := (*err).(*Error); *err == nil || done { //nolint:errorlint // one inside another error is only its cause
		return
	}
	e := sqlerr.From(*err)
	exported := &Error{
		Code: string(e.Code), Message: e.Message, Detail: e.Detail, Hint: e.Hint,
		Table: e.Table, Column: e.Column, Constraint: e.Constraint, cause: e.Unwrap(),
	}
	if offset := int(e.Pos) - 1; 0 <= offset && offset <= len(query) && query != "" {
		exported.Position = utf8.RuneCountInString(query[:offset]) + 1
	}
	*err = exported
}
