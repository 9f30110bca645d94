// Package arrange brings any number of rows into the order of some keys, and deals them out to workers as blocks of
// whole partitions. It is not supported API.
//
// Rows in order travel as pieces, which feeds make side by side. Input that is in order already is its own feed.
// Other input goes through a Sort, which scatters it into ranges of the first key, in memory or on disk, and sorts
// each range when its piece is asked for, within the cache. Blocks then joins the partitions that straddle pieces.
package arrange

import (
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/shmem"
	"github.com/minidb/minidb/window"
)

// Layout describes the rows, the order wanted, and the means at hand.
type Layout struct {
	Columns       []types.Type
	Keys          []order.Key
	PartitionKeys int           // how many of the first keys tell partitions apart
	Seams         *window.Seams // nil if each partition must go to one reader
	BlockRows     int           // what fits the cache
	WholePieces   bool          // the consumer cuts a large partition up itself, and wants as much of it as needs no copying
	NoClusters    bool          // a sort must move rows one by one
	Threads       int
	Memory        *memory.Budget
	TempDir       string
}

// Feed makes pieces for one goroutine at a time. Like a plan's cursor it claims numbered morsels, each of one piece or more.
type Feed interface {
	Claim() (morsel int, ok bool, err error)
	// Fill puts the next piece of the claimed morsel into rows, an empty batch.
	Fill(rows *vector.Batch) (Ending, error)
}

// Ending tells what follows a piece.
type Ending uint8

// The endings.
const (
	MorselGoesOn Ending = iota
	MorselEnds
	PartitionEnds // and the morsel too
)

// workingBytes returns the most that one of the few buffers of a worker should hold.
func (l *Layout) workingBytes() int64 {
	const buffersPerWorker, floor = 16, 16 << 10
	return max(l.Memory.Limit()/int64(buffersPerWorker*l.Threads), floor)
}

// shortestBlock returns the fewest rows of a large partition that are worth a block.
func (l *Layout) shortestBlock() int { return (l.BlockRows + 1) / 2 }

// joinedRows returns the fewest new rows that are copied to the kept ones, to get from one piece into the next.
func (l *Layout) joinedRows() int {
	const shortBridge = 16
	if l.WholePieces {
		return l.BlockRows/shortBridge + 1
	}
	return l.BlockRows
}

// full reports whether a buffer that collects batches should be passed on.
func (l *Layout) full(rows *vector.Batch) bool {
	// That is more than a table's morsel, so that one is seldom cut.
	const blocks = 9
	return rows.Len >= blocks*l.BlockRows || contentBytes(rows) >= l.bufferBytes()
}

func (l *Layout) bufferBytes() int64 {
	const mostBytes = 64 << 20
	return min(l.workingBytes(), mostBytes)
}

// contentBytes is the size of a batch's rows, whatever room it has for more.
func contentBytes(rows *vector.Batch) (size int64) {
	for _, column := range rows.Cols {
		for v := column; v != nil; v = v.Elems {
			size += int64(8*len(v.Data) + 8*len(v.High) + 2*len(v.Scales) + len(v.Nulls) + len(v.Bytes))
		}
	}
	return size
}

// Reserve makes room in a batch that owns its lanes for n more rows, from recycled memory.
func Reserve(rows *vector.Batch, n int) {
	for _, column := range rows.Cols {
		if old := column.Data; len(old)+n > cap(old) {
			column.Data = append(shmem.Lanes(max(len(old)+n, 2*len(old))), old...)
			shmem.Recycle(old)
		}
	}
}

// appendRange is Batch.AppendRange with recycled memory.
func appendRange(rows, src *vector.Batch, from, to int) error {
	Reserve(rows, to-from)
	return rows.AppendRange(src, from, to)
}

// recycle gives up the lanes of batches that own them. A batch may be nil.
func recycle(batches ...*vector.Batch) {
	for _, rows := range batches {
		if rows == nil {
			continue
		}
		for _, column := range rows.Cols {
			shmem.Recycle(column.Data)
			*column = vector.Vector{Type: column.Type}
		}
		rows.Reset()
	}
}

// Cursor is a plan's cursor.
type Cursor interface {
	Claim() (morsel int, ok bool, err error)
	Next() (*vector.Batch, error)
}

// NewFeed returns the feed of a cursor whose rows are in order.
func (l *Layout) NewFeed(cursor Cursor) Feed { return &cursorFeed{Cursor: cursor, layout: l} }

type cursorFeed struct {
	Cursor
	layout *Layout
}

func (f *cursorFeed) Fill(rows *vector.Batch) (Ending, error) {
	for !f.layout.full(rows) {
		batch, err := f.Next()
		if err != nil || batch == nil {
			return MorselEnds, err
		}
		if err := appendRange(rows, batch, 0, batch.Len); err != nil {
			return MorselEnds, err
		}
	}
	return MorselGoesOn, nil
}
