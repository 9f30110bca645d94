package session

import (
	"context"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage"
)

var errAppenderEnded = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the bulk append has ended")

// Appender loads batches into a table, as one statement. Its session runs nothing else until Commit or Abort.
type Appender struct {
	Fields []types.Field // of the columns that each batch must have

	session   *Session
	loader    *command.Loader
	ctx       context.Context
	cancel    context.CancelFunc
	start     storage.Savepoint
	liveStart int
}

// Append starts a bulk load of the named columns, or of all. The table's name is written as in SQL.
// Other columns get their defaults, and constraints are enforced.
func (s *Session) Append(ctx context.Context, table string, columns []string) (*Appender, error) {
	a := &Appender{session: s}
	err := s.step(func() error {
		name, err := sysview.ParseName(table)
		if err != nil {
			return err
		}
		idents := make([]ast.Ident, len(columns))
		for i, column := range columns {
			idents[i] = ast.Ident{Name: column, Spelling: column}
		}
		a.ctx, a.cancel = s.limit(ctx)
		s.noteStart("-- a bulk append to "+table, a.cancel)
		c, err := s.newCommand(a.ctx, nil)
		if err == nil {
			a.loader, err = c.Load(&ast.TableRef{Name: name}, idents, nil, "INSERT")
		}
		if err != nil {
			a.cancel()
			return err
		}
		a.Fields, a.start, s.appender = a.loader.Fields(), c.Tx.Savepoint(), a
		a.liveStart = s.txn.live.Savepoint()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Add copies a batch into the table. Its columns are cast to Fields as INSERT would. An error aborts the load.
func (a *Appender) Add(batch *vector.Batch) error {
	return a.active(func() error { return a.loader.Add(batch) })
}

// Commit ends the load. Outside a transaction block it also commits.
func (a *Appender) Commit() error {
	return a.active(func() error {
		a.session.appender = nil
		return a.ctx.Err()
	})
}

// Abort undoes the load, unless it has ended.
func (a *Appender) Abort() {
	// The only errors say that it has ended.
	_ = a.active(func() error {
		a.session.appender = nil
		a.session.txn.tx.RollbackTo(a.start)
		a.session.txn.live.RollbackTo(a.liveStart)
		return nil
	})
}

func (a *Appender) active(work func() error) error {
	s := a.session
	return s.locked(func() error {
		if s.appender != a {
			return errAppenderEnded
		}
		err := s.conclude(protect(work))
		if s.appender != a {
			a.cancel()
		}
		return err
	})
}
