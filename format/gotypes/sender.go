package gotypes

import (
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const (
	// The queue holds a row group's worth of batches, so that the caller carries on while one is being encoded.
	queuedBatches = 16
	// queuedBytes shortens the queue where rows are wide, and batchBytes a batch.
	queuedBytes, batchBytes = 32 << 20, 8 << 20
)

// Sender collects rows of Go values into batches, and has a goroutine of its own deliver those in order.
// Converting a row costs about as much as storing it, so this nearly halves a load's time.
// It serves one goroutine, which must end it with Finish or Stop.
type Sender struct {
	fields   []types.Field
	location *time.Location
	deliver  func(*vector.Batch) error

	current    *sheet
	sheets     int
	full, free chan *sheet   // nil until the goroutine starts
	done       chan struct{} // closed when it has ended
	err        error         // its own until then
}

// sheet is a batch in the making.
type sheet struct {
	builders []*Builder
	heaps    []*vector.Vector // of those that hold texts or arrays
	rows     int
}

// NewSender returns a sender of rows with the given columns. A batch is valid only during its call of deliver.
func NewSender(fields []types.Field, location *time.Location, deliver func(*vector.Batch) error) *Sender {
	s := &Sender{fields: fields, location: location, deliver: deliver}
	s.current = s.newSheet()
	return s
}

func (s *Sender) newSheet() *sheet {
	fresh := &sheet{}
	for _, field := range s.fields {
		b := NewBuilder(field.Type, s.location)
		fresh.builders = append(fresh.builders, b)
		if field.Type.Array || field.Type.HoldsBytes() {
			fresh.heaps = append(fresh.heaps, b.Vector)
		}
	}
	fresh.reset()
	s.sheets++
	return fresh
}

func (h *sheet) reset() {
	h.rows = 0
	for _, b := range h.builders {
		b.Start(vector.DefaultBatchRows)
	}
}

func (h *sheet) batch() *vector.Batch {
	batch := &vector.Batch{Len: h.rows}
	for _, b := range h.builders {
		batch.Cols = append(batch.Cols, b.Vector.Slice(0, h.rows))
	}
	return batch
}

// Set gives the current row a value for each column. If one is refused, it returns which.
func (s *Sender) Set(values []any) (column int, err error) {
	row, builders := s.current.rows, s.current.builders[:len(values)]
	for i, value := range values {
		if err := builders[i].Set(row, value); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// EndRow completes the current row. Its error is that of an earlier delivery.
func (s *Sender) EndRow() error {
	bytes := 0
	for _, heap := range s.current.heaps {
		bytes += len(heap.Bytes)
		if heap.Elems != nil {
			bytes += 8*heap.Elems.Len() + len(heap.Elems.Bytes)
		}
	}
	s.current.rows++
	if s.current.rows < vector.DefaultBatchRows && bytes < batchBytes {
		return nil
	}
	if s.full == nil {
		s.full, s.free, s.done = make(chan *sheet, queuedBatches), make(chan *sheet, queuedBatches), make(chan struct{})
		go s.run(s.full)
	}
	bytes += 8 * vector.DefaultBatchRows * len(s.fields)
	s.full <- s.current
	if len(s.free) == 0 && s.sheets < queuedBatches && s.sheets*bytes < queuedBytes {
		s.current = s.newSheet()
		return nil
	}
	select {
	case s.current = <-s.free:
		return nil
	case <-s.done:
		return s.err
	}
}

func (s *Sender) run(full <-chan *sheet) {
	defer close(s.done)
	defer sqlerr.Recover(&s.err)
	for filled := range full {
		s.err = s.deliver(filled.batch())
		if s.err != nil {
			return
		}
		filled.reset()
		s.free <- filled
	}
}

// Finish delivers the remaining rows.
func (s *Sender) Finish() error {
	s.Stop()
	if s.err != nil || s.current.rows == 0 {
		return s.err
	}
	return s.deliver(s.current.batch())
}

// Stop waits until the goroutine has ended. A second call does nothing.
func (s *Sender) Stop() {
	if s.full != nil {
		close(s.full)
		s.full = nil
		<-s.done
	}
}
