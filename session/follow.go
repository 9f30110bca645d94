package session

import (
	"cmp"
	"context"
	"time"

	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/command"
)

// followFile runs COPY FROM with FOLLOW, until it is cancelled or a pipe ends. It commits whatever has come, and has no
// snapshot and no lock while it waits for more.
func (s *Session) followFile(ctx context.Context, statement *ast.Copy) (outcome command.Outcome, err error) {
	if err := s.standAlone("COPY with FOLLOW"); err != nil {
		return outcome, err
	}
	c, err := s.newCommand(ctx, nil)
	if err != nil {
		return outcome, err
	}
	feed, err := c.NewFeed(statement)
	if err != nil {
		return outcome, err
	}
	s.release()
	if err := feed.Open(); err != nil {
		return outcome, err
	}
	defer func() { err = cmp.Or(err, feed.Close()) }()
	outcome = command.Outcome{Verb: "COPY", Counted: true}
	for {
		more, err := feed.Wait()
		if !more {
			return outcome, err
		}
		count, err := s.loadAndCommit(ctx, feed)
		if err != nil {
			return outcome, err
		}
		outcome.Count += count
	}
}

func (s *Session) loadAndCommit(ctx context.Context, feed *command.Feed) (int64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.txn.began = time.Now().Truncate(time.Microsecond) // so that now() in a default is when the rows came
	c, err := s.newCommand(ctx, nil)
	if err != nil {
		return 0, err
	}
	count, err := feed.Load(c)
	if err != nil {
		return 0, err
	}
	// The statement goes on in a new transaction of the same kind.
	block := s.txn.block
	err = s.commit()
	s.begin()
	s.txn.block = block
	return count, err
}
