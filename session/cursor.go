package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/session/sysview"
)

// maxCursors bounds the queries that one session keeps open, each with its workers and memory.
const maxCursors = 1000

// cursor is a query that runs as far as FETCH asks. One WITH HOLD runs to its end at once, so that it can outlast its transaction.
type cursor struct {
	sysview.Cursor
	fields []types.Field
	number int // among the statements of its transaction; zero once that has committed
	cancel context.CancelFunc

	rows  command.Rows
	batch *vector.Batch
	row   int // the next of batch
}

func (s *Session) declareCursor(ctx context.Context, declare *ast.DeclareCursor, source string, params []vector.Value) error {
	name := declare.Name.Name
	switch {
	case s.txn.block == noBlock && !declare.Hold:
		return onlyInBlocks("DECLARE CURSOR")
	case s.cursors[name] != nil:
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor %q already exists", name)
	case len(s.cursors) >= maxCursors:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d cursors open", maxCursors)
	}
	c := &cursor{Cursor: sysview.Cursor{Name: name, SQL: source, Hold: declare.Hold, Created: time.Now()}}
	// The query outlives this statement, and is stopped by whichever statement is running it.
	lifetime, cancel := context.WithCancel(s.lifetime)
	c.cancel = cancel
	defer context.AfterFunc(ctx, cancel)()
	if err := s.openCursor(lifetime, c, declare.Query, params); err != nil {
		cancel()
		return cmp.Or(ctx.Err(), err)
	}
	c.number, s.cursors[name] = s.txn.statements, c
	return nil
}

func (s *Session) openCursor(ctx context.Context, c *cursor, query *ast.Query, params []vector.Value) error {
	running, err := s.newCommand(ctx, params)
	if err != nil {
		return err
	}
	outcome, err := running.Run(query)
	if err != nil {
		return err
	}
	if outcome.Rows == nil {
		return sqlerr.Unsupported("a cursor over a query that is not run")
	}
	c.fields, c.rows = outcome.Fields, outcome.Rows
	if !c.Hold {
		return nil
	}
	// The cursor's context keeps the budget that these rows are charged to.
	held := rowset.New("a cursor WITH HOLD", c.fields, running.Budget())
	c.rows = held
	return command.Drain(outcome.Rows, held.Add)
}

func (s *Session) cursor(name ast.Ident) (*cursor, error) {
	if c := s.cursors[name.Name]; c != nil {
		return c, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, "cursor %q does not exist", name.Name).
		Suggest(name.Name, slices.Sorted(maps.Keys(s.cursors)))
}

func (s *Session) fetch(ctx context.Context, fetch *ast.Fetch, result *Result) (outcome command.Outcome, err error) {
	c, err := s.cursor(fetch.Name)
	if err != nil {
		return outcome, err
	}
	result.command, err = s.newCommand(ctx, nil)
	if err != nil {
		return outcome, err
	}
	defer context.AfterFunc(ctx, c.cancel)()
	drop := func(*vector.Batch) error { return nil }
	outcome = command.Outcome{Verb: "MOVE", Counted: true}
	take := drop
	if !fetch.Move {
		rows := rowset.New("the result of FETCH", c.fields, result.command.Budget())
		outcome.Verb, outcome.Fields, outcome.Rows, take = "FETCH", c.fields, rows, rows.Add
	}
	_, err = c.advance(fetch.Skip, drop)
	if err == nil {
		outcome.Count, err = c.advance(fetch.Count, take)
	}
	if err != nil {
		s.closeCursor(fetch.Name.Name)
		// A position would point into the text of the DECLARE.
		return outcome, sqlerr.From(cmp.Or(ctx.Err(), err)).At(0)
	}
	return outcome, nil
}

// advance hands the next n rows to take, or as many as are left, and returns their number.
func (c *cursor) advance(n int64, take func(*vector.Batch) error) (taken int64, err error) {
	for taken < n {
		if c.batch == nil || c.row == c.batch.Len {
			c.row = 0
			c.batch, err = c.rows.Next()
			if c.batch == nil {
				return taken, err
			}
		}
		some := vector.NewBatch(c.batch.Types())
		some.View(c.batch, c.row, c.row+int(min(n-taken, int64(c.batch.Len-c.row))))
		if err := take(some); err != nil {
			return taken, err
		}
		c.row += some.Len
		taken += int64(some.Len)
	}
	return taken, nil
}

func (s *Session) closeCursors(name ast.Ident) (verb string, err error) {
	if name.IsZero() {
		s.abandonCursors(-1)
		return "CLOSE CURSOR ALL", nil
	}
	_, err = s.cursor(name)
	s.closeCursor(name.Name)
	return "CLOSE CURSOR", err
}

func (s *Session) closeCursor(name string) {
	if c := s.cursors[name]; c != nil {
		delete(s.cursors, name)
		c.cancel()
		_ = protect(c.rows.Close) // nobody wants the rows that it was making
	}
}

// abandonCursors closes the cursors of the transaction's statements after the first few.
func (s *Session) abandonCursors(keep int) {
	for name, c := range s.cursors {
		if c.number > keep {
			s.closeCursor(name)
		}
	}
}

// closeUnheldCursors stops the queries that still read a transaction which is about to commit.
func (s *Session) closeUnheldCursors() {
	for name, c := range s.cursors {
		if !c.Hold {
			s.closeCursor(name)
		}
	}
}

// holdCursors lets the cursors that are left outlast a transaction that has committed.
func (s *Session) holdCursors() {
	for _, c := range s.cursors {
		c.number = 0
	}
}

// CursorFields returns the columns of a cursor that DECLARE has made, if there is one of that name.
func (s *Session) CursorFields(name string) (fields []types.Field, exists bool) {
	// A closed session has no cursors.
	_ = s.locked(func() error {
		if c := s.cursors[name]; c != nil {
			fields, exists = c.fields, true
		}
		return nil
	})
	return fields, exists
}

// CloseCursor closes the cursor of a name, if there is one.
func (s *Session) CloseCursor(name string) {
	_ = s.locked(func() error {
		s.closeCursor(name)
		return nil
	})
}

func (s *Session) listCursors() []sysview.Cursor {
	var list []sysview.Cursor
	for _, c := range s.cursors {
		list = append(list, c.Cursor)
	}
	slices.SortFunc(list, func(a, b sysview.Cursor) int { return cmp.Compare(a.Name, b.Name) })
	return list
}
