package session

import (
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/storage"
)

var (
	// ErrAborted refuses a statement in a transaction block that has failed.
	ErrAborted = sqlerr.New(sqlerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")

	errNoTransaction    = sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress")
	errTransactionEnded = sqlerr.New(sqlerr.InvalidCursorState, "the result was closed by the end of its transaction")
)

// block tells what ends a transaction.
type block uint8

const (
	noBlock       block = iota // the end of its one statement
	implicitBlock              // EndImplicit
	explicitBlock              // COMMIT or ROLLBACK
	failedBlock                // the same, but nothing else may run
)

type transaction struct {
	block      block
	began      time.Time
	tx         *storage.Tx // nil until a statement needs a snapshot
	statements int         // that have needed one
	blind      bool        // the outcome of the present statement tells nothing of the rows
	savepoints []savepoint
	spans      []*Span
	live       live.Changes
	// The settings to be in force after a rollback, and after a commit, which drops those of SET LOCAL.
	before, after settings.Values
}

type savepoint struct {
	name              string
	data              storage.Savepoint
	live              int
	statements, spans int
	settings, after   settings.Values
}

// Status tells whether a session is in a transaction block. Its values are those of the wire protocol.
type Status byte

// The statuses.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)

// Status returns the state of the session's transaction.
func (s *Session) Status() Status {
	switch {
	case s.txn == nil || s.txn.block < explicitBlock:
		return Idle
	case s.txn.block == failedBlock:
		return Failed
	}
	return InTransaction
}

// HoldsTransaction reports whether the session is in a block, or has begun work that is yet to be committed.
func (s *Session) HoldsTransaction() bool {
	return s.Status() != Idle || s.txn != nil && s.txn.tx != nil
}

// BeginImplicit makes the statements up to EndImplicit one transaction, unless they begin or end one themselves.
// A failure rolls it back at once.
func (s *Session) BeginImplicit() {
	// If the session is closed, the next statement says so.
	_ = s.step(func() error {
		s.txn.block = max(s.txn.block, implicitBlock)
		return nil
	})
}

// EndImplicit commits what ran since BeginImplicit, unless that is now part of a transaction block.
func (s *Session) EndImplicit() error {
	return s.locked(func() error {
		if s.txn == nil || s.txn.block != implicitBlock {
			return nil
		}
		return s.commit()
	})
}

// Fail gives an error that arose outside the session the effect of a failed statement.
func (s *Session) Fail() {
	// A closed session has rolled back already.
	_ = s.locked(func() error {
		s.abort()
		return nil
	})
}

// begin makes sure that there is a transaction, and that it is not an earlier statement's own.
func (s *Session) begin() {
	if s.txn != nil && s.txn.block == noBlock {
		for result := range s.results {
			result.detach()
		}
	}
	if s.txn == nil {
		s.txn = &transaction{began: time.Now().Truncate(time.Microsecond), before: s.settings, after: s.settings}
		s.txn.live.Views = s.db.live
	}
}

// snapshot returns the storage transaction, brought up to date if the isolation level asks for that.
func (s *Session) snapshot() (tx *storage.Tx, err error) {
	t := s.txn
	switch {
	case t.block == failedBlock:
		return nil, ErrAborted
	case t.tx == nil:
		t.tx, err = s.conn.Begin()
	case t.block == implicitBlock || strings.HasPrefix(s.settings.Isolation, "read "):
		t.tx.Refresh()
	}
	t.statements++
	return t.tx, err
}

// adopt makes values the settings of a session that is between transactions.
func (s *Session) adopt(values settings.Values) {
	values.Isolation, values.TransactionReadOnly = values.DefaultIsolation, values.DefaultReadOnly || values.ReadOnly
	s.settings = values
}

func (s *Session) commit() error {
	t := s.txn
	s.abandonResults(0, errTransactionEnded)
	s.closeUnheldCursors()
	// Whatever goes wrong below, the transaction is over.
	defer s.rollback()
	// A statement hears of a close only a moment later, and may have run on, as when the closing let it become the writer.
	if s.lifetime.Err() != nil {
		return ErrClosed
	}
	if t.tx != nil {
		if err := s.matchLiveViews(); err != nil {
			return err
		}
		if err := t.tx.Commit(); err != nil {
			return err
		}
		for _, warning := range t.live.Publish() {
			s.notify("WARNING", warning)
		}
	}
	t.tx, t.before = nil, t.after
	s.holdCursors()
	return nil
}

func (s *Session) rollback() {
	s.release()
	s.txn.endSpans(0)
	s.adopt(s.txn.before)
	s.txn = nil
}

// release undoes the transaction's changes to the database, and lets the next writer in.
func (s *Session) release() {
	s.abandonResults(0, errTransactionEnded)
	s.abandonCursors(0)
	s.txn.live.Close()
	if t := s.txn; t.tx != nil {
		t.tx.Rollback()
		t.tx = nil
	}
	s.latest.Store(nil)
}

// abort is the effect of an error.
func (s *Session) abort() {
	if s.appender != nil {
		s.appender.cancel()
		s.appender = nil
	}
	switch t := s.txn; {
	case t == nil:
	case t.block < explicitBlock:
		s.rollback()
	default:
		t.block = failedBlock
		if len(t.savepoints) == 0 {
			s.release()
		} else {
			_ = t.tx.AwaitSnapshot() // the error may tell of those commits; if they fail, so will the next statement
		}
	}
}

func (s *Session) beginBlock(begin *ast.Begin) (verb string, err error) {
	if s.txn.block == explicitBlock {
		s.notify("WARNING", sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	}
	verb = "BEGIN"
	if begin.Start {
		verb = "START TRANSACTION"
	}
	err = s.setModes(begin.Modes, "")
	if err == nil {
		s.txn.block = explicitBlock
	}
	return verb, err
}

func (s *Session) endBlock(commit bool) (verb string, err error) {
	if s.txn.block < explicitBlock {
		s.notify("WARNING", errNoTransaction)
	}
	if commit && s.txn.block != failedBlock {
		return "COMMIT", s.commit()
	}
	s.rollback()
	return "ROLLBACK", nil
}

func (s *Session) setTransaction(set *ast.SetTransaction) error {
	if set.Session {
		return s.setModes(set.Modes, "default_")
	}
	s.warnOutsideBlock("SET TRANSACTION")
	return s.setModes(set.Modes, "")
}

func (s *Session) setModes(modes ast.TransactionModes, prefix string) error {
	if modes.Isolation != "" {
		if err := s.assign(prefix+"transaction_isolation", modes.Isolation, false); err != nil {
			return err
		}
	}
	if modes.Access == ast.AccessUnspecified {
		return nil
	}
	readOnly := map[ast.AccessMode]string{ast.ReadOnly: "on", ast.ReadWrite: "off"}[modes.Access]
	return s.assign(prefix+"transaction_read_only", readOnly, false)
}

func (s *Session) warnOutsideBlock(what string) {
	if s.txn.block == noBlock {
		s.notify("WARNING", onlyInBlocks(what))
	}
}

func onlyInBlocks(what string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", what)
}

// standAlone refuses a statement that cannot be part of a larger transaction.
func (s *Session) standAlone(what string) error {
	if t := s.txn; t.block >= explicitBlock || t.tx != nil {
		return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", what)
	}
	return nil
}

var savepointWords = map[ast.SavepointAction]struct{ name, verb string }{
	ast.DefineSavepoint:     {"SAVEPOINT", "SAVEPOINT"},
	ast.ReleaseSavepoint:    {"RELEASE SAVEPOINT", "RELEASE"},
	ast.RollbackToSavepoint: {"ROLLBACK TO SAVEPOINT", "ROLLBACK"},
}

func (s *Session) savepoint(statement *ast.Savepoint) error {
	t, name := s.txn, statement.Name.Name
	if t.block < explicitBlock {
		return onlyInBlocks(savepointWords[statement.Action].name)
	}
	if statement.Action == ast.DefineSavepoint {
		tx, err := s.snapshot()
		if err == nil {
			t.savepoints = append(t.savepoints, savepoint{
				name: name, data: tx.Savepoint(), live: t.live.Savepoint(),
				statements: t.statements, spans: len(t.spans), settings: s.settings, after: t.after,
			})
		}
		return err
	}
	for i, point := range slices.Backward(t.savepoints) {
		if point.name != name {
			continue
		}
		t.savepoints = t.savepoints[:i]
		if statement.Action == ast.RollbackToSavepoint {
			s.abandonResults(point.statements, errTransactionEnded)
			s.abandonCursors(point.statements)
			t.endSpans(point.spans)
			t.tx.RollbackTo(point.data)
			t.live.RollbackTo(point.live)
			t.savepoints, t.block, t.after, s.settings = t.savepoints[:i+1], explicitBlock, point.after, point.settings
		}
		return nil
	}
	return sqlerr.New(sqlerr.InvalidSavepoint, "savepoint %q does not exist", name).At(statement.Name.Pos())
}

// leavesFailure reports whether a statement may run in a failed block.
func leavesFailure(statement ast.Statement) bool {
	switch statement := statement.(type) {
	case nil, *ast.Commit, *ast.Rollback:
		return true
	case *ast.Savepoint:
		return statement.Action == ast.RollbackToSavepoint
	}
	return false
}
