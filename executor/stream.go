package executor

import (
	"context"
	"errors"
	"sync"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// stream reads a source in order, from one goroutine.
//
// It reads the first morsel itself. If the source is wide, workers read the others ahead of it, and pass on copies.
type stream struct {
	run    *run
	src    source
	cursor rowsource.Cursor
	// thrifty holds the workers back until the first morsel has been read, for a reader that may stop early.
	thrifty bool
	morsel  int // that the last batch came from

	reading bool // cursor has a morsel
	ended   bool
	ahead   *readAhead
}

func (r *run) openStream(node plan.Node) (*stream, error) {
	src, err := r.open(node)
	if err != nil {
		return nil, err
	}
	return r.newStream(src), nil
}

// newStream takes over src, and closes it with itself.
func (r *run) newStream(src source) *stream { return &stream{run: r, src: src} }

// next returns the next batch, or nil at the end. The batch is valid until the next call.
func (s *stream) next() (*vector.Batch, error) {
	for !s.ended {
		if s.reading {
			if batch, err := s.cursor.Next(); err != nil || batch != nil {
				return batch, err
			}
			s.reading = false
			s.startWorkers()
			s.ahead.lift()
		}
		if s.ahead != nil {
			batch, err := s.ahead.next()
			s.morsel = s.ahead.head
			return batch, err
		}
		if err := s.claim(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (s *stream) claim() (err error) {
	if s.cursor == nil {
		s.cursor, err = s.src.newCursor(&s.run.env)
		if err != nil {
			return err
		}
	}
	s.morsel, s.reading, err = s.cursor.Claim()
	s.ended = !s.reading
	if s.reading && !s.thrifty {
		s.startWorkers()
	}
	return err
}

func (s *stream) startWorkers() {
	if workers := s.run.workersFor(s.src.width()); workers > 1 && s.ahead == nil {
		s.ahead = startReadAhead(s.run.env, s.src, workers, s.morsel+1)
	}
}

// each calls visit for every batch that is left.
func (s *stream) each(visit func(*vector.Batch) error) error {
	for {
		batch, err := s.next()
		if err != nil || batch == nil {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}

func (s *stream) close() error {
	s.ahead.stop()
	return s.src.close()
}

// readAll opens a node and calls visit for every batch, in order.
func (r *run) readAll(node plan.Node, visit func(*vector.Batch) error) (err error) {
	rows, err := r.openStream(node)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.close()) }()
	return rows.each(visit)
}

const (
	// These bound the copies that wait to be read.
	morselsAheadPerWorker = 2
	batchesAheadPerMorsel = 32
	budgetPerReadAhead    = 16
)

// readAhead is the workers of a stream, and a queue of batches for each morsel that they have claimed.
type readAhead struct {
	src    source
	env    eval.Env
	cancel context.CancelFunc
	group  sync.WaitGroup
	window int
	room   int64 // for the bytes of the copies
	lifted bool

	mutex    sync.Mutex
	changed  sync.Cond
	head     int // the morsel being read
	queues   map[int]*morselQueue
	active   int   // workers
	claimErr error // comes after every morsel
	queued   int64 // bytes
	stopped  bool
	lent     *vector.Batch
	spare    []*vector.Batch
}

type morselQueue struct {
	batches []*vector.Batch
	done    bool
	err     error
}

// startReadAhead starts all workers but one, whose core the reader is using.
func startReadAhead(env eval.Env, src source, workers, head int) *readAhead {
	a := &readAhead{src: src, env: env, head: head, window: morselsAheadPerWorker * workers, queues: map[int]*morselQueue{}}
	a.room = env.Memory.Limit() / budgetPerReadAhead
	a.changed.L = &a.mutex
	a.env.Context, a.cancel = context.WithCancel(env.Context)
	for range workers - 1 {
		a.addWorker()
	}
	return a
}

// lift starts the last worker.
func (a *readAhead) lift() {
	if a != nil && !a.lifted {
		a.lifted = true
		a.addWorker()
	}
}

func (a *readAhead) update(change func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	change()
	a.changed.Broadcast()
}

// await waits for a condition, and reports false if the stream closed instead.
func (a *readAhead) await(condition func() bool) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for !a.stopped && !condition() {
		a.changed.Wait()
	}
	return !a.stopped
}

func (a *readAhead) addWorker() {
	a.update(func() { a.active++ })
	a.group.Go(func() {
		err := a.work()
		a.update(func() {
			a.active--
			if a.claimErr == nil {
				a.claimErr = err
			}
		})
	})
}

func (a *readAhead) work() (err error) {
	defer sqlerr.Recover(&err)
	cursor, err := a.src.newCursor(&a.env)
	if err != nil {
		return err
	}
	for a.await(func() bool { return len(a.queues) < a.window }) {
		morsel, ok, err := cursor.Claim()
		if err != nil || !ok {
			return err
		}
		queue := &morselQueue{}
		a.update(func() { a.queues[morsel] = queue })
		err = a.fill(queue, morsel, cursor)
		a.update(func() { queue.done, queue.err = true, err })
		if err != nil {
			break
		}
	}
	return nil
}

func (a *readAhead) fill(queue *morselQueue, morsel int, cursor rowsource.Cursor) (err error) {
	defer sqlerr.Recover(&err)
	hasRoom := func() bool {
		isAwaited := morsel == a.head && len(queue.batches) == 0
		return isAwaited || len(queue.batches) < batchesAheadPerMorsel && a.queued < a.room
	}
	for a.await(hasRoom) {
		batch, err := cursor.Next()
		if err != nil || batch == nil {
			return err
		}
		copied := a.emptyBatch(batch)
		if err := copied.Append(batch); err != nil {
			return err
		}
		a.update(func() { queue.batches, a.queued = append(queue.batches, copied), a.queued+copied.Footprint() })
	}
	return context.Canceled
}

func (a *readAhead) emptyBatch(like *vector.Batch) *vector.Batch {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	last := len(a.spare) - 1
	if last < 0 {
		return vector.NewBatch(like.Types())
	}
	batch := a.spare[last]
	a.spare = a.spare[:last]
	batch.Reset()
	return batch
}

func (a *readAhead) next() (*vector.Batch, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.lent != nil {
		a.spare, a.lent = append(a.spare, a.lent), nil
	}
	for {
		switch queue := a.queues[a.head]; {
		case queue == nil && a.active == 0:
			return nil, a.claimErr
		case queue == nil, len(queue.batches) == 0 && !queue.done:
			a.changed.Wait()
		case len(queue.batches) > 0:
			if len(queue.batches) == batchesAheadPerMorsel || a.queued >= a.room {
				a.changed.Broadcast()
			}
			a.lent, queue.batches = queue.batches[0], queue.batches[1:]
			a.queued -= a.lent.Footprint()
			return a.lent, nil
		case queue.err != nil:
			return nil, queue.err
		default:
			delete(a.queues, a.head)
			a.head++
			a.changed.Broadcast()
		}
	}
}

func (a *readAhead) stop() {
	if a != nil {
		a.update(func() { a.stopped = true })
		a.cancel()
		a.group.Wait()
	}
}
