// Package rowset holds rows in memory, as a relation or a result. It is not supported API.
package rowset

import (
	"context"
	"sync/atomic"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Set is a list of batches. It is a rowsource.Relation, and must not change while it is being scanned.
type Set struct {
	name    string
	fields  []types.Field
	batches []*vector.Batch
	account *memory.Account
}

// New returns an empty set. Its name, such as "the result of RETURNING", also tells what exhausted the budget.
func New(name string, fields []types.Field, budget *memory.Budget) *Set {
	return &Set{name: name, fields: fields, account: budget.Account(name)}
}

// Builder makes a set from values, a row at a time. It suits small results.
type Builder struct {
	set   *Set
	batch vector.Batch
	err   error
}

// NewBuilder returns a builder without rows.
func NewBuilder(name string, fields []types.Field) *Builder {
	b := &Builder{set: New(name, fields, nil)}
	for _, field := range fields {
		b.batch.Cols = append(b.batch.Cols, vector.New(field.Type))
	}
	return b
}

// Add adds a row. Finish reports any failure.
func (b *Builder) Add(values ...vector.Value) {
	for i, column := range b.batch.Cols {
		if b.err == nil {
			b.err = column.AppendValue(values[i])
		}
	}
	b.batch.Len++
}

// Finish returns the set of the rows added.
func (b *Builder) Finish() (*Set, error) {
	b.set.Borrow(&b.batch)
	return b.set, b.err
}

// Add adds a copy of a batch.
func (s *Set) Add(batch *vector.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	clone := batch.Clone()
	s.batches = append(s.batches, clone)
	return s.account.Hold(s.account.Held() + clone.Footprint())
}

// Borrow replaces the set's rows by those of a batch, without copying them.
func (s *Set) Borrow(batch *vector.Batch) {
	s.batches = s.batches[:0]
	if batch.Len > 0 {
		s.batches = append(s.batches, batch)
	}
}

// Next removes and returns the first batch, or nil if there is none.
func (s *Set) Next() (*vector.Batch, error) {
	if len(s.batches) == 0 {
		return nil, nil
	}
	first := s.batches[0]
	s.batches[0], s.batches = nil, s.batches[1:]
	return first, nil
}

// Close drops the rows and gives their memory back.
func (s *Set) Close() error {
	s.batches = nil
	s.account.Release()
	return nil
}

// Name implements rowsource.Relation.
func (s *Set) Name() string { return s.name }

// Fields implements rowsource.Relation.
func (s *Set) Fields() []types.Field { return s.fields }

// EstimateRows returns the exact number of rows.
func (s *Set) EstimateRows() int64 {
	var rows int64
	for _, batch := range s.batches {
		rows += int64(batch.Len)
	}
	return rows
}

// Open implements rowsource.Relation. Each batch is a morsel.
func (s *Set) Open(_ context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	return &reading{batches: s.batches, request: request}, nil
}

type reading struct {
	batches []*vector.Batch
	request rowsource.ScanRequest
	claimed atomic.Int64
}

func (r *reading) NewCursor() rowsource.Cursor { return &cursor{reading: r} }

func (r *reading) Close() error { return nil }

type cursor struct {
	*reading
	morsel *vector.Batch
	row    int
}

func (c *cursor) Claim() (int, bool, error) {
	morsel := int(c.claimed.Add(1) - 1)
	if morsel >= len(c.batches) {
		return 0, false, nil
	}
	c.morsel, c.row = c.batches[morsel], 0
	return morsel, true, nil
}

func (c *cursor) Next() (*vector.Batch, error) {
	from, to := c.row, min(c.row+c.request.BatchRows, c.morsel.Len)
	if from == to {
		return nil, nil
	}
	c.row = to
	batch := &vector.Batch{Cols: make([]*vector.Vector, len(c.request.Fields)), Len: to - from}
	for i, field := range c.request.Fields {
		batch.Cols[i] = c.morsel.Cols[field].Slice(from, to)
	}
	return batch, nil
}
