package executor

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/plan/eval"
)

// consume feeds every row of src to sinks, one for each worker, and returns them. It does not close src.
// The sinks are made one after another before any work starts, and are returned after an error too.
func consume[S sink](r *run, src source, newSink func(env *eval.Env) (S, error)) ([]S, error) {
	c := r.newCrew(src.width())
	defer c.dismiss()
	sinks := make([]S, 0, len(c.workers))
	for i := range c.workers {
		s, err := newSink(c.workers[i].env)
		if err != nil {
			return sinks, err
		}
		sinks = append(sinks, s)
	}
	return sinks, c.work(func(i int, w *worker) error {
		cursor, err := src.newCursor(w.env)
		if err != nil {
			return err
		}
		for {
			w.task.Store(unknownTask)
			morsel, ok, err := cursor.Claim()
			if err != nil || !ok || !c.begin(w, morsel) {
				return err
			}
			if err := feed(cursor, morsel, sinks[i]); err != nil {
				return err
			}
		}
	})
}

func feed(cursor rowsource.Cursor, morsel int, s sink) error {
	for {
		batch, err := cursor.Next()
		if err != nil || batch == nil {
			return err
		}
		if err := s.add(morsel, batch); err != nil {
			return err
		}
	}
}

// forEach runs numbered tasks side by side. The worker's number is less than r.Threads.
func (r *run) forEach(tasks int, do func(worker, task int) error) error {
	c := r.newCrew(tasks)
	defer c.dismiss()
	counter := morselCounter{count: tasks}
	return c.work(func(i int, w *worker) error {
		for {
			task, ok := counter.claim()
			if !ok || !c.begin(w, task) {
				return nil
			}
			if err := w.env.Context.Err(); err != nil {
				return err
			}
			if err := do(i, task); err != nil {
				return err
			}
		}
	})
}

// crew is the workers of one pipeline. The first is the calling goroutine.
//
// Its error is that of the lowest task that fails, which is the one that a single worker would have met:
// after a failure, work on earlier tasks goes on, and work on later ones is cancelled.
type crew struct {
	workers []worker

	mutex      sync.Mutex
	failedTask int64
	err        error
}

type worker struct {
	env    *eval.Env
	cancel context.CancelFunc
	task   atomic.Int64
}

// unknownTask marks a worker that is claiming a task.
const unknownTask = -1

func (r *run) newCrew(width int) *crew {
	c := &crew{workers: make([]worker, r.workersFor(width)), failedTask: math.MaxInt64}
	if len(c.workers) == 1 {
		c.workers[0].env = &r.env
		return c
	}
	for i := range c.workers {
		env := r.env
		env.Context, c.workers[i].cancel = context.WithCancel(env.Context)
		c.workers[i].env = &env
	}
	return c
}

func (r *run) workersFor(width int) int { return max(1, min(width, r.Threads)) }

// dismiss detaches the workers' contexts from the statement's.
func (c *crew) dismiss() {
	for i := range c.workers {
		if cancel := c.workers[i].cancel; cancel != nil {
			cancel()
		}
	}
}

func (c *crew) work(job func(i int, w *worker) error) error {
	if len(c.workers) == 1 {
		return job(0, &c.workers[0])
	}
	guarded := func(i int) {
		var err error
		defer func() { c.finish(&c.workers[i], err) }()
		defer sqlerr.Recover(&err)
		err = job(i, &c.workers[i])
	}
	var group sync.WaitGroup
	for i := 1; i < len(c.workers); i++ {
		group.Go(func() { guarded(i) })
	}
	guarded(0)
	group.Wait()
	return c.err
}

// begin reports whether a task is still wanted.
func (c *crew) begin(w *worker, task int) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	w.task.Store(int64(task))
	return int64(task) < c.failedTask
}

func (c *crew) finish(w *worker, err error) {
	if err == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	task := w.task.Load()
	if task == unknownTask {
		// A claim that fails comes after all that succeeded.
		task = math.MaxInt64 - 1
	}
	if task >= c.failedTask || c.err != nil && errors.Is(err, context.Canceled) {
		return
	}
	c.failedTask, c.err = task, err
	for i := range c.workers {
		if other := &c.workers[i]; other.task.Load() > task {
			other.cancel()
		}
	}
}
