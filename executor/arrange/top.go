package arrange

import (
	"slices"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Top keeps the first rows, in the layout's order, of those that one goroutine reads.
// Once it has enough, only rows that beat the last of them are even copied.
type Top struct {
	layout      *Layout
	limit       int
	kept, spare *vector.Batch // with one more column: the morsel, which settles ties between goroutines
	settled     bool          // the first limit rows of kept are in order
	sorter      order.Sorter
	rows        []int32
	account     *memory.Account
}

// NewTop returns a Top for at least one row. The caller must close it.
func NewTop(layout *Layout, limit int) *Top {
	columns := append(slices.Clip(layout.Columns), types.Int8)
	return &Top{
		layout: layout, limit: limit, account: layout.Memory.Account("a sort"),
		kept: vector.NewBatch(columns), spare: vector.NewBatch(columns),
	}
}

// Add takes the next batch of a morsel. Morsels must come in ascending order.
func (t *Top) Add(morsel int, batch *vector.Batch) error {
	t.chooseRows(batch)
	if len(t.rows) == 0 {
		return nil
	}
	for i, column := range batch.Cols {
		if err := t.kept.Cols[i].AppendRows(column, t.rows); err != nil {
			return err
		}
	}
	morsels := t.kept.Cols[len(batch.Cols)]
	for range t.rows {
		morsels.Data = append(morsels.Data, int64(morsel))
	}
	t.kept.Len += len(t.rows)
	if t.kept.Len >= 2*t.limit {
		if err := t.settle(t.layout.Keys); err != nil {
			return err
		}
	}
	return t.account.Hold(t.kept.Footprint() + t.spare.Footprint())
}

func (t *Top) chooseRows(batch *vector.Batch) {
	t.rows = t.rows[:0]
	if !t.settled {
		for row := range int32(batch.Len) {
			t.rows = append(t.rows, row)
		}
		return
	}
	keys, last := t.layout.Keys, t.limit-1
	column, bounds := batch.Cols[keys[0].Column], t.kept.Cols[keys[0].Column]
	consider := func(row int) {
		if order.CompareRows(keys, batch.Cols, row, t.kept.Cols, last) < 0 {
			t.rows = append(t.rows, int32(row))
		}
	}
	switch flip := -vector.BoolLane(keys[0].Desc); {
	case bounds.IsNull(last):
		for row := range batch.Len {
			consider(row)
		}
	case column.Type.OrdersAsInteger():
		bound := bounds.Data[last] ^ flip
		for row, lane := range column.Data {
			if lane^flip <= bound || column.IsNull(row) {
				consider(row)
			}
		}
	default:
		compare, sense := order.Comparer(column, bounds), int(flip|1)
		for row := range batch.Len {
			if column.IsNull(row) || compare(row, last)*sense <= 0 {
				consider(row)
			}
		}
	}
}

func (t *Top) settle(keys []order.Key) error {
	rows, _ := t.sorter.Sort(t.kept.Cols, t.kept.Len, keys)
	t.kept, t.spare, t.settled = t.spare, t.kept, len(rows) >= t.limit
	t.kept.Reset()
	return t.kept.AppendRows(t.spare, rows[:min(len(rows), t.limit)])
}

// Finish returns the first rows of all that t and the others have taken, valid until t is closed.
func (t *Top) Finish(others []*Top) (*vector.Batch, error) {
	for _, other := range others {
		if err := t.kept.Append(other.kept); err != nil {
			return nil, err
		}
	}
	width := len(t.layout.Columns)
	if err := t.settle(append(slices.Clip(t.layout.Keys), order.Key{Column: width})); err != nil {
		return nil, err
	}
	return &vector.Batch{Cols: t.kept.Cols[:width], Len: t.kept.Len}, nil
}

// Close frees the rows.
func (t *Top) Close() { t.account.Release() }
