package executor

import (
	"math/bits"

	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
)

const (
	// Each partition has a buffer, which together should stay small beside any budget.
	mostPartitions = 64
	// A buffer is written when it holds this part of a batch.
	buffersPerBatch = 4
)

// partitioner writes rows to temporary lists, so that rows with equal keys share a list and keep their order.
type partitioner struct {
	hasher      *keyset.Hasher
	keys        int // the first columns of a batch
	bufferRows  int
	bufferBytes int64 // which ends a buffer of wide rows sooner
	lists       []*spill.Batches
	buffers     []*vector.Batch
	rows        [][]int32
}

// newPartitioner makes about the given number of partitions. Rows that shared one are spread by another seed.
func (r *run) newPartitioner(file *spill.File, columns []types.Type, keys, partitions, seed int) *partitioner {
	p := &partitioner{hasher: keyset.NewHasher(columns[:keys], seed), keys: keys, bufferRows: r.BatchRows / buffersPerBatch}
	p.bufferBytes = vector.BatchBytes(r.Memory.Limit()) / buffersPerBatch
	for range min(partitions, mostPartitions) {
		p.lists, p.buffers = append(p.lists, file.NewBatches(columns)), append(p.buffers, vector.NewBatch(columns))
	}
	p.rows = make([][]int32, len(p.lists))
	return p
}

func (p *partitioner) add(batch *vector.Batch) error {
	for row, hash := range p.hasher.Hash(batch.Cols[:p.keys], batch.Len) {
		partition, _ := bits.Mul64(hash, uint64(len(p.lists)))
		p.rows[partition] = append(p.rows[partition], int32(row))
	}
	for i, rows := range p.rows {
		if err := p.buffers[i].AppendRows(batch, rows); err != nil {
			return err
		}
		p.rows[i] = rows[:0]
		if p.isFull(p.buffers[i]) {
			if err := p.flush(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partitioner) isFull(buffer *vector.Batch) bool {
	return buffer.Len > p.bufferRows || buffer.UncodedWidth(0, buffer.Len) > p.bufferBytes
}

func (p *partitioner) flush(partition int) error {
	defer p.buffers[partition].Reset()
	return p.lists[partition].Write(p.buffers[partition])
}

func (p *partitioner) finish() ([]*spill.Batches, error) {
	for i := range p.lists {
		if err := p.flush(i); err != nil {
			return nil, err
		}
	}
	return p.lists, nil
}

// spilledSource reads a list back, as one morsel.
func (r *run) spilledSource(list *spill.Batches) source {
	reader := list.NewReader()
	return &serial{next: func() (*vector.Batch, error) {
		if err := r.env.Context.Err(); err != nil {
			return nil, err
		}
		return reader.Next()
	}}
}

// eachView calls visit for one stretch of rows after another, until the statement is cancelled.
func (r *run) eachView(rows *vector.Batch, visit func(*vector.Batch) error) error {
	// A stretch of wide rows is shorter.
	stretch := r.BatchRows
	if width := rows.UncodedWidth(0, rows.Len); width > 0 {
		stretch = int(min(max(int64(rows.Len)*vector.BatchBytes(r.Memory.Limit())/width, 1), int64(stretch)))
	}
	if rows.Len <= stretch {
		return visit(rows)
	}
	view := vector.NewBatch(rows.Types())
	for from := 0; from < rows.Len; from += stretch {
		view.View(rows, from, min(from+stretch, rows.Len))
		if err := r.env.Context.Err(); err != nil {
			return err
		}
		if err := visit(view); err != nil {
			return err
		}
	}
	return nil
}
