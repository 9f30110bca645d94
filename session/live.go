package session

import (
	"cmp"
	"context"

	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/storage/catalog"
)

// LiveViews returns what the database keeps in memory for its live views.
func (db *Database) LiveViews() *live.Views { return db.live }

// startLiveViews readies the live views of a database that has just been opened.
func (db *Database) startLiveViews() error {
	db.live, db.stopClocks = live.NewViews(db.store, db.memory), func() {}
	if db.store.ReadOnly() {
		return nil
	}
	if err := db.live.StartClocks(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		db.live.KeepClocks(ctx, db.tick)
	}()
	db.stopClocks = func() {
		cancel()
		<-stopped
	}
	return nil
}

// tick commits the time that has passed to the live views whose sources are quiet.
func (db *Database) tick() error {
	s, err := db.NewSession(Options{})
	if err != nil {
		return err
	}
	err = s.step(func() error {
		tx, err := s.snapshot()
		if err != nil {
			return err
		}
		if err := tx.Lock(s.lifetime, 0); err != nil {
			return err
		}
		s.txn.live.Idle(tx)
		return nil
	})
	return cmp.Or(err, s.Close())
}

// matchLiveViews runs the live views on what the transaction has inserted. It is part of a commit.
func (s *Session) matchLiveViews() error {
	if s.txn.live.IsEmpty() {
		return nil
	}
	ctx, cancel := s.limit(cmp.Or(s.caller, s.lifetime))
	defer cancel()
	s.noteCancel(cancel)
	plan := func(view *catalog.View) (*live.Query, error) {
		c, err := s.newCommand(ctx, nil)
		if err != nil {
			return nil, err
		}
		return c.LiveHost().Plan(view)
	}
	return s.txn.live.Match(live.Host{Context: ctx, Tx: s.txn.tx, Settings: &s.settings, Plan: plan})
}

// letGo commits a transaction that no BEGIN began, so that a statement which may never end holds no snapshot and no lock.
func (s *Session) letGo() error {
	block := s.txn.block
	if block >= explicitBlock {
		return nil
	}
	if err := s.commit(); err != nil {
		return err
	}
	s.begin()
	s.txn.block = block
	return nil
}

// DumpLiveView gives emit the statements that bring a live view back whole, given its query as it must be written today.
// emit must not call the session.
func (s *Session) DumpLiveView(ctx context.Context, name, query string, emit func(statement string) error) error {
	return s.step(func() error {
		ctx, cancel := s.limit(ctx)
		defer cancel()
		c, err := s.newCommand(ctx, nil)
		if err != nil {
			return err
		}
		return c.DumpLiveView(name, query, emit)
	})
}
