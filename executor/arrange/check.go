package arrange

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// OrderCheck finds out whether rows that several workers read are in order. It is safe for concurrent use.
type OrderCheck struct {
	Keys []order.Key

	mutex     sync.Mutex
	stretches []stretch
}

// stretch is the first and the last row of a morsel.
type stretch struct {
	morsel      int
	first, last []*vector.Vector
}

// ErrOutOfOrder ends a check.
var ErrOutOfOrder = errors.New("the rows are out of order")

// Add takes the next rows of a morsel, at least one. It returns ErrOutOfOrder as soon as that is evident.
func (c *OrderCheck) Add(morsel int, rows *vector.Batch, scratch *order.Runs) error {
	if scratch.InOrder(rows.Cols, rows.Len, c.Keys) && c.fitsNeighbours(morsel, rows) {
		return nil
	}
	return ErrOutOfOrder
}

func (c *OrderCheck) fitsNeighbours(morsel int, rows *vector.Batch) bool {
	last := copyRow(rows, rows.Len-1, c.Keys)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at, known := slices.BinarySearchFunc(c.stretches, morsel, func(s stretch, morsel int) int { return cmp.Compare(s.morsel, morsel) })
	before := at - 1
	if known {
		before = at
	}
	if before >= 0 && order.CompareRows(c.Keys, c.stretches[before].last, 0, rows.Cols, 0) > 0 {
		return false
	}
	if !known {
		c.stretches = slices.Insert(c.stretches, at, stretch{morsel: morsel, first: copyRow(rows, 0, c.Keys)})
	}
	c.stretches[at].last = last
	return at+1 == len(c.stretches) || order.CompareRows(c.Keys, last, 0, c.stretches[at+1].first, 0) <= 0
}

// copyRow returns the key columns of one row, in their places.
func copyRow(rows *vector.Batch, row int, keys []order.Key) []*vector.Vector {
	columns := make([]*vector.Vector, len(rows.Cols))
	for _, key := range keys {
		columns[key.Column] = rows.Cols[key.Column].Slice(row, row+1).Clone()
	}
	return columns
}
