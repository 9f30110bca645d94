package executor

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
)

// sequence is the morsels of several sources, one after another. It opens each when its first morsel is claimed,
// and closes it when its last has been read.
type sequence struct {
	run     *run
	workers int
	parts   []part

	mutex   sync.Mutex
	current int
	morsels int // claimed so far
	err     error
}

type part struct {
	open   func(*run) (source, error)
	src    source
	cancel context.CancelFunc
	users  atomic.Int32  // morsels being read, and one more while there may be others
	done   chan struct{} // closed with src
}

func (r *run) newSequence(width int, opens ...func(*run) (source, error)) *sequence {
	s := &sequence{run: r, workers: width, parts: make([]part, len(opens))}
	for i, open := range opens {
		s.parts[i].open, s.parts[i].done = open, make(chan struct{})
	}
	return s
}

func (s *sequence) width() int { return s.workers }

func (s *sequence) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	return &sequenceCursor{sequence: s, env: env}, nil
}

func (s *sequence) close() (err error) {
	for i := range s.parts {
		if p := &s.parts[i]; p.users.Load() > 0 {
			p.users.Store(1)
			err = errors.Join(err, p.release())
		}
	}
	return err
}

func (p *part) release() error {
	if p.users.Add(-1) > 0 {
		return nil
	}
	defer close(p.done)
	defer p.cancel()
	return p.src.close()
}

type sequenceCursor struct {
	*sequence
	env    *eval.Env
	part   *part
	cursor rowsource.Cursor
}

func (c *sequenceCursor) Claim() (int, bool, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.err == nil && c.current < len(c.parts) {
		var ok bool
		ok, c.err = c.claimFrom(&c.parts[c.current])
		if ok {
			c.morsels++
			return c.morsels - 1, true, nil
		}
		c.current++
	}
	return 0, false, c.err
}

func (c *sequenceCursor) claimFrom(p *part) (ok bool, err error) {
	if p.src == nil {
		if err := c.openPart(p); err != nil {
			return false, err
		}
	}
	if c.part != p {
		c.cursor, err = p.src.newCursor(c.env)
		if err != nil {
			return false, err
		}
		c.part = p
	}
	_, ok, err = c.cursor.Claim()
	if err != nil {
		return false, err
	}
	if !ok {
		return false, p.release()
	}
	p.users.Add(1)
	return true, nil
}

// openPart gives a part a context of its own, since it outlives the worker that happens to open it.
func (c *sequenceCursor) openPart(p *part) error {
	ctx, cancel := context.WithCancel(c.run.env.Context)
	defer c.cancelWithWorker(cancel)()
	src, err := p.open(c.run.within(ctx, c.run.scope))
	if err != nil {
		cancel()
		return err
	}
	p.src, p.cancel = src, cancel
	p.users.Store(1)
	return nil
}

func (c *sequenceCursor) cancelWithWorker(cancel context.CancelFunc) (stop func() bool) {
	if c.env.Context == c.run.env.Context {
		return func() bool { return false }
	}
	return context.AfterFunc(c.env.Context, cancel)
}

func (c *sequenceCursor) Next() (*vector.Batch, error) {
	// A narrow source may work under the context that it was opened with.
	if c.part.src.width() == 1 {
		defer c.cancelWithWorker(c.part.cancel)()
	}
	batch, err := c.cursor.Next()
	if err == nil && batch == nil {
		err = c.part.release()
	}
	return batch, err
}

// chain returns a serial source that reads, one at a time, the sources that open gives until it gives nil.
func (r *run) chain(open func() (source, error), release func() error) source {
	var current *stream
	closeCurrent := func() error {
		if ended := current; ended != nil {
			current = nil
			return ended.close()
		}
		return nil
	}
	next := func() (*vector.Batch, error) {
		for {
			if current == nil {
				src, err := open()
				if err != nil || src == nil {
					return nil, err
				}
				current = r.newStream(src)
			}
			if batch, err := current.next(); err != nil || batch != nil {
				return batch, err
			}
			if err := closeCurrent(); err != nil {
				return nil, err
			}
		}
	}
	return &serial{next: next, release: func() error { return errors.Join(closeCurrent(), release()) }}
}
