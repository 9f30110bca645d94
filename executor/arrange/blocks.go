package arrange

import (
	"context"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window"
)

// Blocks deals pieces out to readers so that each partition, or each part of it between seams, goes to one of them.
//
// A share is the partitions and parts that begin in one piece. The last of them may go on in the pieces that follow, whose
// first rows then join the share. Feeds belong to no reader: one that lacks rows sets an idle feed to work, for itself
// or, within a limit, ahead of the others. So no reader ever waits for another that has stopped.
type Blocks struct {
	*Layout
	newFeed  func() (Feed, error)
	maxFeeds int
	alone    bool // there is one reader
	loads    sync.WaitGroup

	mutex   sync.Mutex
	changed sync.Cond
	feeds   []*feeding
	drained bool  // no morsel is left to claim
	failure error // of a claim: it comes after every piece
	account *memory.Account
	held    int64 // by the pieces in use
	inUse   int
	pieces  []*piece // all that were made
	spare   []*piece
	readers []*Reader

	loaded  map[place]*piece // and not yet dealt
	next    place
	lastRow []*vector.Vector // of the open share
	open    *share
	shares  map[int]*share // dealt and not yet begun
	dealt   int
	claimed int
	ended   bool
}

// place is a morsel, and a piece of it.
type place struct{ morsel, piece int }

type feeding struct {
	Feed
	runs       order.Runs
	findSeam   window.SeamFinder
	next       place
	busy, owns bool // owns means that it is within a morsel
}

type piece struct {
	rows   *vector.Batch
	starts []int32
	seam   int // a row of the first partition, or zero
	ending Ending
	err    error
	size   int64
	users  int
}

func (p *piece) partitions() int { return len(p.starts) - 1 }

type share struct {
	piece  *piece
	first  int      // partition
	seam   int      // the row of it at which the share begins, or zero
	heads  []*piece // whose first partitions go on with the share's last
	closed bool     // no more heads will come
	err    error    // comes after the heads
}

// NewBlocks returns the blocks of what up to maxFeeds feeds make, for so many readers. The caller must close it.
func NewBlocks(layout *Layout, readers, maxFeeds int, newFeed func() (Feed, error)) *Blocks {
	b := &Blocks{
		Layout: layout, newFeed: newFeed, maxFeeds: maxFeeds, alone: readers == 1, account: layout.Memory.Account("a window"),
		loaded: map[place]*piece{}, shares: map[int]*share{},
	}
	b.changed.L = &b.mutex
	return b
}

// Close waits for the feeds, which the caller should first cancel, and frees the memory. No reader may be at work.
func (b *Blocks) Close() {
	b.loads.Wait()
	for _, p := range b.pieces {
		recycle(p.rows)
	}
	for _, r := range b.readers {
		r.close()
	}
	b.account.Release()
}

// await has pieces loaded until done is true. Needed tells whether that takes the very next piece.
// It is called with the mutex held.
func (b *Blocks) await(r *Reader, done, needed func() bool) error {
	for !done() {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		f, isNext := b.idleFeed()
		if wanted := isNext && needed() || r.loading == 0 && b.mayReadAhead(); f == nil || !wanted {
			b.changed.Wait()
			continue
		}
		f.busy = true
		r.loading++
		p := b.emptyPiece()
		if b.alone {
			b.mutex.Unlock()
			b.load(r, f, p)
			b.mutex.Lock()
		} else {
			// A feed may block, and the reader must stay free to be cancelled.
			b.loads.Go(func() { b.load(r, f, p) })
		}
	}
	return nil
}

// idleFeed returns the idle feed whose piece comes first, and whether no other feed can be making the next piece.
func (b *Blocks) idleFeed() (best *feeding, isNext bool) {
	if b.ended {
		return nil, false
	}
	var free *feeding
	isNext = true
	for _, f := range b.feeds {
		switch {
		case f.busy:
			isNext = isNext && f.owns && f.next != b.next
		case !f.owns:
			free = f
		case best == nil || f.next.morsel < best.next.morsel:
			best = f
		}
	}
	switch {
	case best != nil:
		return best, best.next == b.next
	case b.drained:
		return nil, false
	case free == nil && len(b.feeds) < b.maxFeeds:
		free = &feeding{}
		b.feeds = append(b.feeds, free)
	}
	return free, isNext
}

// mayReadAhead lets more than a few pieces wait only where that may lead past a large partition, to work for another reader.
func (b *Blocks) mayReadAhead() bool {
	const piecesPerThread, mostBytes = 2, 256 << 20
	if b.held >= min(b.Memory.Limit()/8, mostBytes) {
		return false
	}
	return b.inUse < piecesPerThread*(b.Threads+1) || b.PartitionKeys > 0 && len(b.loaded) < b.Threads
}

func (b *Blocks) emptyPiece() *piece {
	if len(b.spare) == 0 {
		p := &piece{rows: vector.NewBatch(b.Columns)}
		b.pieces, b.spare = append(b.pieces, p), append(b.spare, p)
	}
	p := b.spare[len(b.spare)-1]
	b.spare, p.users = b.spare[:len(b.spare)-1], 1
	b.inUse++
	return p
}

func (b *Blocks) release(p *piece) {
	p.users--
	if p.users > 0 {
		return
	}
	b.charge(-p.size)
	b.inUse--
	p.rows.Reset()
	p.size, p.err, b.spare = 0, nil, append(b.spare, p)
	b.changed.Broadcast()
}

// charge never fails: the pieces are few, and sized to the budget.
func (b *Blocks) charge(bytes int64) {
	b.held += bytes
	b.account.TryHold(b.held)
}

// load makes a feed's next piece. It is called without the mutex.
func (b *Blocks) load(r *Reader, f *feeding, p *piece) {
	owns, err := b.claim(f)
	if owns {
		p.err = b.fill(f, p)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	f.busy = false
	r.loading--
	if owns {
		p.size = p.rows.Footprint()
		b.charge(p.size)
		b.loaded[f.next] = p
		f.next.piece++
		f.owns, b.drained = p.ending == MorselGoesOn && p.err == nil, b.drained || p.err != nil
	} else {
		b.release(p)
		b.drained = true
		if b.failure == nil {
			b.failure = err
		}
	}
	b.deal()
	b.changed.Broadcast()
}

func (b *Blocks) claim(f *feeding) (owns bool, err error) {
	defer sqlerr.Recover(&err)
	if f.owns {
		return true, nil
	}
	if f.Feed == nil {
		f.Feed, err = b.newFeed()
		if err != nil {
			return false, err
		}
	}
	morsel, owns, err := f.Claim()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	f.next, f.owns = place{morsel: morsel}, owns && err == nil
	b.changed.Broadcast()
	return f.owns, err
}

func (b *Blocks) fill(f *feeding, p *piece) (err error) {
	defer sqlerr.Recover(&err)
	p.ending, err = f.Fill(p.rows)
	if err != nil {
		return err
	}
	p.starts = f.runs.Starts(p.starts, p.rows.Cols, p.rows.Len, b.Keys[:b.PartitionKeys])
	p.seam, err = b.seamOf(f, p)
	return err
}

// seamOf looks for a seam among the first rows of a piece, if they begin a stretch that is worth a share of its own.
func (b *Blocks) seamOf(f *feeding, p *piece) (_ int, err error) {
	if b.Seams == nil || p.rows.Len == 0 {
		return 0, nil
	}
	rows, reach := int(p.starts[1]), b.Seams.Behind+b.Seams.Ahead
	if rows < b.shortestBlock() || reach > b.shortestBlock() {
		return 0, nil
	}
	if f.findSeam == nil {
		f.findSeam, err = b.Seams.NewFinder()
		if err != nil {
			return 0, err
		}
	}
	const fewestSearched, growth = 128, 16
	first := vector.NewBatch(b.Columns)
	for searched := fewestSearched; ; searched *= growth {
		first.View(p.rows, 0, min(reach+searched, rows))
		if seam, ok, err := f.findSeam(first); ok || err != nil || first.Len == rows || searched >= b.BlockRows/growth {
			return seam, err
		}
	}
}

// deal turns the pieces that are next in order into shares.
func (b *Blocks) deal() {
	for p := b.loaded[b.next]; p != nil && !b.ended; p = b.loaded[b.next] {
		delete(b.loaded, b.next)
		b.next.piece++
		if p.ending != MorselGoesOn {
			b.next = place{morsel: b.next.morsel + 1}
		}
		if p.err != nil {
			b.end(p.err)
		} else if p.rows.Len > 0 {
			b.dealPiece(p)
		}
		b.release(p)
	}
	if b.drained && !b.ended && !slices.ContainsFunc(b.feeds, func(f *feeding) bool { return f.busy || f.owns }) {
		b.end(b.failure)
	}
}

func (b *Blocks) dealPiece(p *piece) {
	keys, s := b.Keys[:b.PartitionKeys], share{piece: p}
	if b.open != nil && order.CompareRows(keys, b.lastRow, 0, p.rows.Cols, 0) == 0 {
		b.open.heads = append(b.open.heads, p)
		p.users++
		s.seam = p.seam
		if s.seam == 0 {
			s.first = 1
		}
	}
	if s.first < p.partitions() {
		b.begin(&s)
		p.users++
		if p.ending != PartitionEnds {
			b.lastRow = copyRow(p.rows, p.rows.Len-1, keys)
		}
	}
	if p.ending == PartitionEnds {
		b.closeShare()
	}
}

func (b *Blocks) begin(s *share) {
	b.closeShare()
	b.open, b.shares[b.dealt] = s, s
	b.dealt++
}

func (b *Blocks) closeShare() {
	if b.open != nil {
		b.open.closed, b.open = true, nil
	}
}

func (b *Blocks) end(err error) {
	if err != nil {
		if b.open == nil {
			b.begin(&share{})
		}
		b.open.err = err
	}
	b.closeShare()
	b.ended = true
}

// NewReader returns a reader for one goroutine, which stops waiting when ctx ends. It is safe for concurrent use.
func (b *Blocks) NewReader(ctx context.Context) *Reader {
	r := &Reader{blocks: b, ctx: ctx, view: vector.NewBatch(b.Columns), account: b.Memory.Account("a partition")}
	r.stopWaking = context.AfterFunc(ctx, func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.changed.Broadcast()
	})
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.readers = append(b.readers, r)
	return r
}
