// Package sqlerr defines the one error type that every layer of minidb reports.
// It is not supported API.
//
// A message is a short lower-case fact. Detail and hint are full sentences.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a statement's text: a byte offset plus one. Zero means unknown.
type Pos int32

// Error is a failure that a user can act on.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	Pos     Pos
	// Table, Column and Constraint name what a row has violated.
	Table, Column, Constraint string

	cause error
}

// New returns an error with a formatted message. A %w verb records the cause.
func New(code Code, format string, args ...any) *Error {
	formatted := fmt.Errorf(format, shortened(args)...)
	return &Error{Code: code, Message: formatted.Error(), cause: errors.Unwrap(formatted)}
}

// maxQuoted is the most bytes of one text in an error. The value at fault may have a gigabyte,
// which each layer that passes the error on would copy, and a client would log.
const maxQuoted = 10_000

func shortened(args []any) []any {
	for i, arg := range args {
		text, isText := arg.(string)
		if isText && len(text) > maxQuoted {
			args = slices.Clone(args)
			args[i] = strings.ToValidUTF8(text[:maxQuoted], "") + "..."
		}
	}
	return args
}

// Unsupported reports valid SQL that minidb lacks.
func Unsupported(feature string) *Error {
	return New(FeatureNotSupported, "%s is not supported", feature)
}

// Internal reports a bug in minidb.
func Internal(format string, args ...any) *Error {
	return New(InternalError, "internal error: "+format, args...)
}

// From returns err as an *Error, classifying it if it is not one already.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.Canceled):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to user request", cause: err}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to statement timeout", cause: err}
	}
	return New(InternalError, "%w", err)
}

// Locate gives err a position unless it has one. It passes nil through.
func Locate(err error, pos Pos) error {
	if err == nil {
		return nil
	}
	known := From(err)
	if known.Pos != 0 {
		return known
	}
	return known.At(pos)
}

// At returns a copy of e that points at pos.
func (e *Error) At(pos Pos) *Error {
	located := *e
	located.Pos = pos
	return &located
}

// WithDetail returns a copy of e with a formatted detail.
func (e *Error) WithDetail(format string, args ...any) *Error {
	detailed := *e
	detailed.Detail = fmt.Sprintf(format, shortened(args)...)
	return &detailed
}

// WithHint returns a copy of e with a formatted hint.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, shortened(args)...)
	return &hinted
}

// OnColumn returns a copy of e that names a table and its column.
func (e *Error) OnColumn(table, column string) *Error {
	named := *e
	named.Table, named.Column = table, column
	return &named
}

// OnConstraint returns a copy of e that names a table and its constraint.
func (e *Error) OnConstraint(table, constraint string) *Error {
	named := *e
	named.Table, named.Constraint = table, constraint
	return &named
}

func (e *Error) Error() string { return fmt.Sprintf("%s (SQLSTATE %s)", e.Message, e.Code) }

// Unwrap returns the error that caused e, if any.
func (e *Error) Unwrap() error { return e.cause }

// Recover, when deferred, turns a panic into an internal error in *err.
// Every goroutine and API entry defers it, so that a bug never takes the host program down.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = Internal("%v", cause).WithDetail("%s", panicSite())
	}
}
