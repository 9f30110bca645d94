package session

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session/sysview"
)

// activity is what other sessions may know of one, and how they stop its statement.
type activity struct {
	mu sync.Mutex
	sysview.Activity
	cancel context.CancelFunc // of the running statement, or nil
}

// ID returns the number by which pg_stat_activity knows the session.
func (s *Session) ID() int32 { return s.activity.ID }

// noteStart publishes that a statement has begun.
func (s *Session) noteStart(sql string, cancel context.CancelFunc) {
	a := &s.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	a.State, a.Query, a.cancel = "active", sql, cancel
	a.QueryStart, a.TransactionStart = time.Now(), s.txn.began
	a.StateChange = a.QueryStart
}

// noteCancel publishes how to stop what the running statement is doing now.
func (s *Session) noteCancel(cancel context.CancelFunc) {
	s.activity.mu.Lock()
	defer s.activity.mu.Unlock()
	s.activity.cancel = cancel
}

var idleStates = map[Status]string{Idle: "idle", InTransaction: "idle in transaction", Failed: "idle in transaction (aborted)"}

// noteState publishes what a call has left the session doing. A query is active until its rows have been read.
func (s *Session) noteState() {
	s.caller = nil
	if s.appender != nil || s.current != nil && s.current.isRunning() {
		return
	}
	s.current = nil
	a := &s.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	if state := idleStates[s.Status()]; state != a.State {
		a.State, a.StateChange = state, time.Now()
	}
	a.Application, a.cancel = s.settings.ApplicationName, nil
	if s.txn == nil {
		a.TransactionStart = time.Time{}
	}
}

// activities describes all sessions, oldest first.
func (db *Database) activities() []sysview.Activity {
	db.mu.Lock()
	defer db.mu.Unlock()
	var list []sysview.Activity
	for s := range db.sessions {
		s.activity.mu.Lock()
		list = append(list, s.activity.Activity)
		s.activity.mu.Unlock()
	}
	slices.SortFunc(list, func(a, b sysview.Activity) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

func (db *Database) session(id int32) *Session {
	db.mu.Lock()
	defer db.mu.Unlock()
	for s := range db.sessions {
		if s.ID() == id {
			return s
		}
	}
	return nil
}

// signal cancels the statement of the session with an ID, or ends that session. It reports whether there is one.
func (s *Session) signal(id int32, terminate bool) (bool, error) {
	target := s.db.session(id)
	switch {
	case target == nil:
		return false, nil
	case s.options.ReadOnly && !target.options.ReadOnly:
		return false, sqlerr.New(sqlerr.InsufficientPrivilege, "a read-only client cannot stop a session that may write")
	case terminate && target.options.Terminate == nil:
		return false, sqlerr.New(sqlerr.InsufficientPrivilege, "only a client of the server can be terminated").
			WithHint("pg_cancel_backend stops the statement of any session.")
	case terminate:
		target.options.Terminate()
		return true, nil
	}
	target.activity.mu.Lock()
	defer target.activity.mu.Unlock()
	if cancel := target.activity.cancel; cancel != nil {
		cancel()
	}
	return true, nil
}
