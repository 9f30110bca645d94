package executor

import (
	"errors"
	"sync"

	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
)

// A table that has used its share of the budget freezes: it goes on adding to the groups that it has, and writes
// the rows of any other group to a file. Those are then partitioned, and each partition is grouped like a new input.
// So no aggregate's state is ever written out.

// groupSpill is what the tables of one grouping share.
type groupSpill struct {
	depth   int // how often these rows have been partitioned
	workers int

	mutex sync.Mutex
	file  *spill.File
}

func (s *groupSpill) newList(t *groupTable) (_ *spill.Batches, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		s.file, err = spill.Create(t.run.TempDir)
		if err != nil {
			return nil, err
		}
	}
	return s.file.NewBatches(columnTypes(t.input.Output)), nil
}

// frozen is the state of a table that takes no new group.
type frozen struct {
	prober         *keyset.Prober
	overflow       *spill.Batches
	known, unknown selector
}

// charge accounts for a table's growth, and freezes it if it may not grow further.
func (t *groupTable) charge() error {
	// A table grows by doubling, and merging may double it again.
	const headroom = 4
	size := t.footprint()
	if t.frozen == nil && t.set != nil && size > t.run.available(t.account)/int64(headroom*t.spill.workers) {
		overflow, err := t.spill.newList(t)
		if err != nil {
			return err
		}
		t.freeze(overflow)
	}
	return t.account.Hold(size)
}

func (t *groupTable) freeze(overflow *spill.Batches) {
	columns := t.input.Output
	t.frozen = &frozen{t.set.NewProber(), overflow, selector{columns: columns}, selector{columns: columns}}
}

// addKnown adds the rows whose groups the table has, and hands the others to reject.
func (t *groupTable) addKnown(batch *vector.Batch, reject func(*vector.Batch) error) error {
	f := t.frozen
	ids := f.prober.Find(batch.Cols[:len(t.keys)], batch.Len)
	f.known.rows, f.unknown.rows = f.known.rows[:0], f.unknown.rows[:0]
	for row, id := range ids {
		if id == keyset.Missing {
			f.unknown.rows = append(f.unknown.rows, int32(row))
		} else {
			ids[len(f.known.rows)], f.known.rows = id, append(f.known.rows, int32(row))
		}
	}
	if unknown := f.unknown.gather(batch, f.unknown.rows); unknown != nil {
		if err := reject(unknown); err != nil {
			return err
		}
	}
	if known := f.known.gather(batch, f.known.rows); known != nil {
		return t.update(ids[:known.Len], known)
	}
	return nil
}

// partitionOverflow offers the rows that any table wrote out to the first, which has absorbed the others,
// and partitions those that it does not take.
func (r *run) partitionOverflow(tables []*groupTable) ([]*spill.Batches, error) {
	var overflows []*spill.Batches
	var rows int64
	for _, table := range tables {
		if table.frozen != nil {
			overflows, rows = append(overflows, table.frozen.overflow), rows+table.frozen.overflow.Rows()
		}
	}
	if rows == 0 {
		return nil, nil
	}
	main := tables[0]
	main.freeze(nil)
	partitions := 2 + 2*int(rows)/main.groups
	p := r.newPartitioner(main.spill.file, columnTypes(main.input.Output), len(main.keys), partitions, main.spill.depth)
	for _, overflow := range overflows {
		err := r.newStream(r.spilledSource(overflow)).each(func(batch *vector.Batch) error { return main.addKnown(batch, p.add) })
		if err != nil {
			return nil, err
		}
	}
	lists, err := p.finish()
	r.count(main.node, "Spilled Bytes", main.spill.file.Size())
	return lists, err
}

// groupPartitions returns the rows of first, which it takes over, and then the groups of each partition.
func (r *run) groupPartitions(p *groupPlan, s *groupSpill, first source, partitions []*spill.Batches) source {
	next := func() (src source, err error) {
		switch {
		case first != nil:
			src, first = first, nil
		case len(partitions) > 0:
			src, err = r.group(p, r.spilledSource(partitions[0]), s.depth+1)
			partitions = partitions[1:]
		}
		return src, err
	}
	return r.chain(next, func() error {
		if first != nil {
			return errors.Join(first.close(), s.file.Close())
		}
		return s.file.Close()
	})
}
