package arrange

import (
	"context"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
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
	lead      int // of the share's first block, until that is made

	// These follow the share's last partition from piece to piece.
	inLast     bool
	from, to   int // the rows of piece that it has still to take
	taken      int // how many it has taken
	endsAtSeam bool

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
	r.number, r.share, r.inLast, r.block.Open = b.claimed, nil, false, false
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
	if !r.inLast {
		if r.nextWhole() {
			return r.block, true, nil
		}
		r.inLast = true
	}
	ok, err = r.nextPart(keep)
	return r.block, ok, err
}

func (r *Reader) beginShare() error {
	b := r.blocks
	b.mutex.Lock()
	defer b.mutex.Unlock()
	err := b.await(r, func() bool { return r.number < b.dealt || b.ended }, func() bool { return b.open == nil })
	r.share = b.shares[r.number]
	if r.share == nil {
		r.share = &share{closed: true}
	}
	delete(b.shares, r.number)
	r.piece, r.partition, r.lead = r.share.piece, r.share.first, 0
	r.from, r.to, r.taken, r.endsAtSeam = 0, 0, 0, false
	if r.share.seam > 0 {
		r.lead = b.Seams.Behind
	}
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
	first := starts[0]
	if r.lead > 0 {
		first = int32(r.share.seam - r.lead)
	}
	if len(starts) == 1 {
		r.from, r.to = int(first), p.rows.Len
		return false
	}
	if starts[len(starts)-1]-starts[0] > blockRows+blockRows/2 {
		last, _ := slices.BinarySearch(starts, starts[0]+blockRows)
		starts = starts[:last+1]
	}
	r.view.View(p.rows, int(first), int(starts[len(starts)-1]))
	r.block = window.Block{Rows: r.view, Starts: vector.Sized(r.block.Starts, len(starts)), Lead: r.lead}
	for i, start := range starts {
		r.block.Starts[i] = max(start-first, 0)
	}
	r.partition, r.lead = r.partition+len(starts)-1, 0
	return true
}

// nextPart makes a block of the share's last partition, or of its next part.
func (r *Reader) nextPart(keep int) (bool, error) {
	more, err := r.advance()
	if !more {
		return false, err
	}
	kept := 0
	if r.block.Open {
		kept = r.block.Rows.Len - keep
	}
	// Doubling keeps the work linear for a consumer that starts over on the rows it kept.
	// A view leaves a row of the piece, so that the partition surely goes on and the piece stays in use.
	rows, fresh := r.view, r.to-r.from-1
	if !r.blocks.WholePieces {
		fresh = min(fresh, max(kept, r.blocks.BlockRows))
	}
	if kept <= r.taken && fresh >= max(kept, r.blocks.shortestBlock()) && !r.endsAtSeam {
		r.view.View(r.piece.rows, r.from-kept, r.from+fresh)
		r.from, r.taken = r.from+fresh, r.taken+fresh
	} else {
		more, err = r.join(keep)
		if err != nil {
			return false, err
		}
		rows = r.joined
	}
	r.block = window.Block{Rows: rows, Starts: append(r.block.Starts[:0], 0, int32(rows.Len)), Continued: r.block.Open, Open: more, Lead: r.lead}
	r.lead = 0
	if r.endsAtSeam && !more {
		r.block.Trail = r.blocks.Seams.Ahead
	}
	return true, nil
}

// join copies the kept rows and the next ones together, and reports whether more will follow.
func (r *Reader) join(keep int) (more bool, err error) {
	if err := r.keepRows(keep); err != nil {
		return false, err
	}
	// Where memory is ample, growing faster wastes less.
	const ampleGrowth = 8
	wanted := r.joined.Len + max(r.joined.Len, r.blocks.joinedRows())
	if ample := ampleGrowth * r.joined.Len; ample < math.MaxInt32 && 8*ampleGrowth*r.joined.Footprint() < r.blocks.Memory.Limit() {
		wanted = max(wanted, ample)
	}
	if wanted >= math.MaxInt32 {
		return false, sqlerr.New(sqlerr.ProgramLimitExceeded, "cannot keep more than %d rows of a partition at once", math.MaxInt32/2)
	}
	// Of wide rows, it is enough that those kept have doubled.
	const leastWideBytes = 4 << 20
	kept, wideBytes := r.joined.Len, max(r.blocks.workingBytes(), leastWideBytes)
	isFull := func() bool { return r.joined.Len > 2*kept && contentBytes(r.joined) >= wideBytes }
	for more = true; more && r.joined.Len < wanted && !isFull(); {
		to := min(r.to, r.from+wanted-r.joined.Len)
		if err := appendRange(r.joined, r.piece.rows, r.from, to); err != nil {
			return false, err
		}
		if err := r.chargeJoined(); err != nil {
			return false, err
		}
		r.from, r.taken = to, r.taken+to-r.from
		more, err = r.advance()
		if err != nil {
			return false, err
		}
	}
	return more, nil
}

func (r *Reader) keepRows(keep int) error {
	if r.joined == nil {
		r.joined, r.spare = vector.NewBatch(r.blocks.Columns), vector.NewBatch(r.blocks.Columns)
	}
	last := r.block.Rows
	if r.block.Open && last == r.joined {
		if keep == 0 {
			return nil
		}
		r.joined, r.spare = r.spare, r.joined
	}
	r.joined.Reset()
	if !r.block.Open {
		return nil
	}
	return appendRange(r.joined, last, keep, last.Len)
}

// chargeJoined fails only if the consumer has kept more than a block of ordinary rows has anyway.
func (r *Reader) chargeJoined() error {
	const ordinaryBytes = 32 << 20
	size := r.joined.Footprint() + r.spare.Footprint()
	if r.joined.Len <= 2*r.blocks.BlockRows && size <= ordinaryBytes {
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
	r.from, r.to, r.taken = 0, int(r.piece.starts[1]), 0
	r.endsAtSeam = r.piece.seam > 0
	if r.endsAtSeam {
		r.to = r.piece.seam + b.Seams.Ahead
	}
	return true, nil
}

func (r *Reader) close() {
	r.stopWaking()
	recycle(r.joined, r.spare)
	r.account.Release()
}
