package arrange

import (
	"context"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/vector"
	"github.com/minidb/minidb/window"
)

// Reader reads one share after another. Its blocks do not depend on how many other readers there are.
type Reader struct {
	blocks     *Blocks
	ctx        context.Context
	stopWaking func() bool
	loading    int // pieces that it has asked for

	number    int
	share     *share // nil until the first block
	piece     *piece
	partition int // the next of the share's own piece
	joining   bool
	from, to  int // the rows of piece that the last partition has still to take

	block         window.Block
	view          *vector.Batch
	joined, spare *vector.Batch
	account       *memory.Account
}

// Claim takes the next share, whose number it returns. It never waits, so the share may turn out not to exist, and be empty.
func (r *Reader) Claim() (number int, ok bool) {
	b := r.blocks
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.ended && b.claimed >= b.dealt {
		return 0, false
	}
	r.number, r.share, r.joining, r.block.Open = b.claimed, nil, false, false
	b.claimed++
	return r.number, true
}

// Next returns the next block of the share, valid until the next call, or false at its end.
// After an open block, the next begins with that one's rows from keep on.
func (r *Reader) Next(keep int) (_ window.Block, ok bool, err error) {
	if err := r.ctx.Err(); err != nil {
		return window.Block{}, false, err
	}
	if r.share == nil {
		if err := r.beginShare(); err != nil {
			return window.Block{}, false, err
		}
	}
	if !r.joining {
		if r.nextWhole() {
			return r.block, true, nil
		}
		r.joining = true
	}
	ok, err = r.nextJoined(keep)
	return r.block, ok, err
}

func (r *Reader) beginShare() error {
	b := r.blocks
	b.mutex.Lock()
	defer b.mutex.Unlock()
	err := b.await(r, func() bool { return r.number < b.dealt || b.ended }, func() bool { return b.open == nil })
	if r.share = b.shares[r.number]; r.share == nil {
		r.share = &share{closed: true}
	}
	delete(b.shares, r.number)
	r.piece, r.partition, r.from, r.to = r.share.piece, r.share.first, 0, 0
	return err
}

// nextWhole makes a block of the partitions that certainly end within the share's piece, if any are left.
func (r *Reader) nextWhole() bool {
	p := r.piece
	if p == nil {
		return false
	}
	whole := p.partitions()
	if p.ending != PartitionEnds {
		whole--
	}
	starts, blockRows := p.starts[r.partition:whole+1], int32(r.blocks.BlockRows)
	if len(starts) == 1 {
		r.from, r.to = int(starts[0]), p.rows.Len
		return false
	}
	if starts[len(starts)-1]-starts[0] > blockRows+blockRows/2 {
		last, _ := slices.BinarySearch(starts, starts[0]+blockRows)
		starts = starts[:last+1]
	}
	r.view.View(p.rows, int(starts[0]), int(starts[len(starts)-1]))
	r.block = window.Block{Rows: r.view, Starts: vector.Sized(r.block.Starts, len(starts))}
	for i, start := range starts {
		r.block.Starts[i] = start - starts[0]
	}
	r.partition += len(starts) - 1
	return true
}

// nextJoined makes a block of the share's last partition, or of its next part.
func (r *Reader) nextJoined(keep int) (bool, error) {
	more, err := r.advance()
	if !more {
		return false, err
	}
	if err := r.keepRows(keep); err != nil {
		return false, err
	}
	// Doubling keeps the work linear for a consumer that starts over on the rows it kept. Where memory is ample, more wastes less.
	const ampleGrowth = 8
	wanted := r.joined.Len + max(r.joined.Len, r.blocks.BlockRows)
	if ample := ampleGrowth * r.joined.Len; ample < math.MaxInt32 && 8*ampleGrowth*r.joined.Footprint() < r.blocks.Memory.Limit() {
		wanted = max(wanted, ample)
	}
	if wanted >= math.MaxInt32 {
		return false, sqlerr.New(sqlerr.ProgramLimitExceeded, "cannot keep more than %d rows of a partition at once", math.MaxInt32/2)
	}
	for more && r.joined.Len < wanted {
		to := min(r.to, r.from+wanted-r.joined.Len)
		if err := appendRange(r.joined, r.piece.rows, r.from, to); err != nil {
			return false, err
		}
		if err := r.chargeJoined(); err != nil {
			return false, err
		}
		r.from = to
		if more, err = r.advance(); err != nil {
			return false, err
		}
	}
	r.block = window.Block{Rows: r.joined, Starts: append(r.block.Starts[:0], 0, int32(r.joined.Len)), Continued: r.block.Open, Open: more}
	return true, nil
}

func (r *Reader) keepRows(keep int) error {
	switch {
	case r.joined == nil:
		r.joined, r.spare = vector.NewBatch(r.blocks.Columns), vector.NewBatch(r.blocks.Columns)
	case !r.block.Open:
		r.joined.Reset()
	case keep > 0:
		r.joined, r.spare = r.spare, r.joined
		r.joined.Reset()
		return appendRange(r.joined, r.spare, keep, r.spare.Len)
	}
	return nil
}

// chargeJoined fails only if the consumer has kept more rows than a block has anyway.
func (r *Reader) chargeJoined() error {
	size := r.joined.Footprint() + r.spare.Footprint()
	if r.joined.Len <= 2*r.blocks.BlockRows {
		r.account.TryHold(size)
		return nil
	}
	return r.account.Hold(size)
}

// advance reports whether the last partition has more rows, and if so makes from and to the next of them.
func (r *Reader) advance() (bool, error) {
	if r.from < r.to {
		return true, nil
	}
	b, s := r.blocks, r.share
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if r.piece != nil {
		b.release(r.piece)
		r.piece = nil
	}
	if err := b.await(r, func() bool { return len(s.heads) > 0 || s.closed }, func() bool { return true }); err != nil {
		return false, err
	}
	if len(s.heads) == 0 {
		return false, s.err
	}
	r.piece, s.heads = s.heads[0], s.heads[1:]
	r.from, r.to = 0, int(r.piece.starts[1])
	return true, nil
}

func (r *Reader) close() {
	r.stopWaking()
	recycle(r.joined, r.spare)
	r.account.Release()
}
