package session

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage"
)

// Session is one client's connection to a database.
type Session struct {
	db       *Database
	options  Options
	client   command.Client
	conn     *storage.Conn
	memory   *memory.Budget // for what it holds between statements
	lifetime context.Context
	stop     context.CancelFunc
	activity activity
	latest   atomic.Pointer[command.Command]

	// mu keeps Close from taking resources away under a running call. Close leaves the settings and the
	// transaction's state alone, so the session's own goroutine may read those without it.
	mu       sync.Mutex
	closed   bool
	initial  settings.Values
	settings settings.Values
	txn      *transaction // nil between transactions
	prepared map[string]*Prepared
	results  map[*Result]bool // those that are reading the transaction's tables
	current  *Result          // of the latest statement, while that runs
	cursors  map[string]*cursor
	appender *Appender
	caller   context.Context // of the call of Execute that is running, which can stop its commit too
}

// Close cancels what is running, closes open results, and rolls back. Later use gives an error.
func (s *Session) Close() (err error) {
	defer sqlerr.Recover(&err)
	s.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	defer s.db.forget(s)
	defer s.conn.Close()
	defer s.memory.Close()
	s.latest.Store(nil)
	s.abandonResults(0, ErrClosed)
	if s.txn != nil {
		s.txn.live.Close()
	}
	s.abandonCursors(-1)
	return nil
}

// locked runs a call of the API, and turns any failure into a *sqlerr.Error.
func (s *Session) locked(work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lifetime.Err() != nil {
		return ErrClosed
	}
	defer s.noteState()
	switch err := protect(work); {
	case err == nil:
		return nil
	case s.lifetime.Err() != nil:
		return ErrClosed
	default:
		return sqlerr.From(err)
	}
}

func protect(work func() error) (err error) {
	defer sqlerr.Recover(&err)
	return work()
}

// step runs a statement, or a stage of one, in the open transaction or in one of its own. A failure aborts that.
func (s *Session) step(work func() error) error {
	return s.locked(func() error {
		if s.appender != nil {
			return sqlerr.New(sqlerr.ObjectInUse, "the connection is busy with a bulk append")
		}
		s.begin()
		return s.conclude(protect(work))
	})
}

// conclude ends a statement, and its transaction too unless that goes on.
func (s *Session) conclude(err error) error {
	if err == nil {
		err = s.awaitSnapshot()
	}
	switch {
	case err != nil:
		s.abort()
		return err
	case s.txn != nil && s.txn.block == noBlock && len(s.results) == 0 && s.appender == nil:
		return protect(s.commit)
	}
	return nil
}

// awaitSnapshot keeps a statement in a block from telling of a commit that is not durable yet.
// One that is a transaction by itself need not wait here, since its own commit does.
func (s *Session) awaitSnapshot() error {
	t := s.txn
	if t == nil || t.tx == nil || t.block == noBlock {
		return nil
	}
	if t.blind {
		t.blind = false
		return nil
	}
	return t.tx.AwaitSnapshot()
}

// limit returns the context of one statement.
func (s *Session) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	var cancel context.CancelFunc
	if timeout := s.settings.StatementTimeout; timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, timeout)
	} else {
		ctx, cancel = context.WithCancel(ctx)
	}
	unwatch := context.AfterFunc(s.lifetime, cancel)
	return ctx, func() {
		unwatch()
		cancel()
	}
}

// Database returns the database that the session belongs to.
func (s *Session) Database() *Database { return s.db }

// Settings returns the session's current settings. A callback of Options may call it.
func (s *Session) Settings() settings.Values { return s.settings }

// Show returns the current value of a setting.
func (s *Session) Show(setting *settings.Setting) string {
	return setting.Show(&s.settings, s.db.store.Pool())
}

func (s *Session) notify(severity string, notice *sqlerr.Error) {
	if s.options.Notice != nil && s.settings.Shows(severity) {
		s.options.Notice(Notice{severity, notice})
	}
}

// Register makes relation readable under a name in this session, like a temporary table. A nil relation removes the name.
func (s *Session) Register(name string, relation rowsource.Relation) error {
	return s.locked(func() error {
		delete(s.client.Registered, name)
		if relation != nil {
			s.client.Registered[name] = relation
		}
		return nil
	})
}

// The descriptions of tables and views.
type (
	RelationInfo   = sysview.RelationInfo
	ColumnInfo     = sysview.ColumnInfo
	ConstraintInfo = sysview.ConstraintInfo
)

// Relations lists the user's tables and views as the session sees them, ordered by schema and name.
func (s *Session) Relations() (relations []RelationInfo, err error) {
	if s.options.Remote != nil {
		return s.options.Remote.Relations(s.lifetime)
	}
	err = s.step(func() error {
		tx, err := s.snapshot()
		if err == nil {
			relations, err = sysview.Relations(tx)
		}
		return err
	})
	return relations, err
}

// Snapshot returns the storage transaction of the open transaction block, for reading until the block ends.
func (s *Session) Snapshot() (tx *storage.Tx, err error) {
	err = s.step(func() (err error) {
		tx, err = s.snapshot()
		return err
	})
	return tx, err
}

// Progress estimates how much of its input the latest statement has read, from 0 to 1. It is negative if unknown.
func (s *Session) Progress() float64 {
	if latest := s.latest.Load(); latest != nil {
		return latest.Progress()
	}
	return -1
}
