package session

import (
	"cmp"
	"context"
	"time"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/rowset"
)

// Result is the outcome of a statement. It must be read to its end or closed.
type Result struct {
	Fields      []types.Field
	ReturnsRows bool
	Endless     bool           // rows come as things happen, so each batch is to be sent on at once
	Zone        *time.Location // for printing its values

	session   *Session
	statement *Statement       // nil if positions mean nothing to the caller
	command   *command.Command // nil for a statement of the session's own
	cancel    context.CancelFunc
	number    int // among the statements of its transaction
	outcome   command.Outcome
	rows      command.Rows    // nil once ended
	current   vector.Batch    // what Next last returned
	kept      *memory.Account // for rows that outlast the statement, or nil
	err       error
}

// start makes a result of a statement that has run, or whose rows are about to be read.
func (r *Result) start() error {
	s := r.session
	r.rows, r.Fields, r.ReturnsRows = r.outcome.Rows, r.outcome.Fields, r.outcome.Rows != nil
	r.Endless = r.outcome.Endless
	if !r.outcome.Streaming {
		return cmp.Or(r.applyChanges(), r.keepRows())
	}
	s.results[r], r.number = true, s.txn.statements
	return nil
}

// keepRows moves the charge for rows that wait in memory from the statement, which has ended, to its session.
func (r *Result) keepRows() error {
	if r.rows == nil || r.command == nil {
		return nil
	}
	budget := r.command.Budget()
	budget.Close()
	r.kept = r.session.memory.Account("a result that has not been read")
	return r.kept.Hold(budget.Used())
}

func (r *Result) applyChanges() error {
	if r.command == nil {
		return nil
	}
	for _, change := range r.command.Changes() {
		if err := r.session.assign(change.Name, change.Value, change.Local); err != nil {
			return err
		}
	}
	return nil
}

// isRunning reports whether the statement has yet to make some of its rows.
func (r *Result) isRunning() bool { return r.session.results[r] || r.Endless && r.rows != nil }

func (r *Result) locate(err error) error {
	if err != nil && r.statement == nil {
		return sqlerr.From(err).At(0)
	}
	return r.statement.locate(err)
}

// Next returns the next rows, or nil at the end. The batch is valid until the next call; its vectors may be
// replaced by copies when another statement runs.
func (r *Result) Next() (batch *vector.Batch, err error) {
	err = r.session.locked(func() error {
		if r.rows == nil {
			return r.err
		}
		next, err := r.rows.Next()
		if next == nil || err != nil {
			r.current = vector.Batch{}
			r.finish(err)
			return r.err
		}
		if r.outcome.Streaming || r.Endless {
			r.outcome.Count += int64(next.Len)
		}
		r.current, batch = *next, &r.current
		return nil
	})
	return batch, err
}

// finish ends the rows, and with them a statement that was streaming. It keeps the error for Next.
func (r *Result) finish(err error) {
	s, streaming := r.session, r.session.results[r]
	err = cmp.Or(err, r.stop())
	if streaming {
		if err == nil {
			err = r.applyChanges()
		}
		err = s.conclude(r.locate(err))
	}
	r.err = cmp.Or(err, r.err)
}

func (r *Result) stop() error {
	rows := r.rows
	r.rows = nil
	delete(r.session.results, r)
	r.cancel()
	if r.kept != nil {
		r.kept.Release()
	}
	return protect(rows.Close)
}

// detach reads the remaining rows into memory, so that the statement's transaction can end and another begin.
func (r *Result) detach() {
	if r.Endless {
		r.finish(nil)
		r.err = errTransactionEnded
		return
	}
	// The caller may still be reading a batch whose vectors the executor is about to reuse.
	r.current = *r.current.Clone()
	rest := rowset.New("a result that is still open while another statement runs", r.Fields, r.command.Budget())
	for {
		batch, err := r.rows.Next()
		if batch != nil && err == nil {
			err = rest.Add(batch)
		}
		if batch == nil || err != nil {
			r.finish(err)
			if r.err == nil {
				r.rows = rest
				r.err = r.keepRows()
			}
			if r.err != nil {
				r.rows = nil
			}
			return
		}
	}
}

// abandonResults closes the results of the transaction's statements after the first few, which then give an error.
func (s *Session) abandonResults(keep int, reason error) {
	for r := range s.results {
		if r.number > keep {
			// The reason says more than an error in closing would.
			_ = r.stop()
			r.err = reason
		}
	}
}

// Close drops the rows that were not read. A second call does nothing.
func (r *Result) Close() {
	// A closed session has closed its results.
	_ = r.session.locked(func() error {
		if r.rows != nil {
			r.finish(nil)
		}
		return nil
	})
}

// Drain reads the result to its end, and drops the rows.
func (r *Result) Drain() error {
	for {
		if batch, err := r.Next(); batch == nil {
			return err
		}
	}
}

// Tag returns the command tag, such as "INSERT 0 3". For a query it counts the rows read so far.
func (r *Result) Tag() string { return r.outcome.Tag(r.outcome.Count) }

// TagFor returns the command tag with another count.
func (r *Result) TagFor(count int64) string { return r.outcome.Tag(count) }

// RowCount returns the number in the tag, or zero.
func (r *Result) RowCount() int64 { return r.outcome.Count }
