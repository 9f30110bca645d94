package arrange

import (
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/keyset"
	"github.com/minidb/minidb/internal/order"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

// coder gives one dictionary to a column that arrives with many, so that its rows stay coded while they are shuffled.
type coder struct {
	mutex   sync.Mutex
	codes   *keyset.Set
	arrived vector.Dictionary // the texts in the order of their arrival, which the codes in runs refer to

	// These are set by finish.
	sorted *vector.Dictionary
	ranks  []int32 // nil if the texts arrived in order
}

// translate returns the column's code for each code of dict, or nil once the dictionary has outgrown its limit.
func (c *coder) translate(table []int32, dict *vector.Dictionary, mostBytes int64) []int32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.codes == nil {
		c.codes = keyset.New([]types.Type{types.Text}, nil)
	} else if c.codes.Footprint()+int64(len(c.arrived.Bytes)) > mostBytes {
		return nil
	}
	codes, added := c.codes.Insert([]*vector.Vector{dict.Entries()}, dict.Len())
	for _, theirs := range added {
		text := dict.Text(int64(theirs))
		c.arrived.Spans = append(c.arrived.Spans, vector.Span(len(c.arrived.Bytes), len(text)))
		c.arrived.Bytes = append(c.arrived.Bytes, text...)
	}
	return append(table[:0], codes...)
}

// entries returns the texts, so far, of one of the coder's two dictionaries, or nil for none.
func (c *coder) entries(dict *vector.Dictionary) *vector.Vector {
	if dict == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return dict.Entries()
}

// finish sorts the dictionary, after the last call of translate.
func (c *coder) finish() {
	if c.codes = nil; c.arrived.Len() == 0 {
		return
	}
	c.ranks = order.Ranks(&c.arrived)
	c.sorted = &vector.Dictionary{Spans: make([]int64, len(c.ranks)), Bytes: c.arrived.Bytes, Sorted: true}
	for code, rank := range c.ranks {
		c.sorted.Spans[rank] = c.arrived.Spans[code]
	}
	if slices.IsSorted(c.ranks) {
		c.ranks = nil
	}
}

// sortCodes makes a vector that was read from runs use the sorted dictionary.
func (c *coder) sortCodes(v *vector.Vector) {
	if v.Dict != &c.arrived {
		return
	}
	if v.Dict = c.sorted; c.ranks != nil {
		recode(v.Data, c.ranks)
	}
}

func recode(codes []int64, table []int32) {
	for row, code := range codes {
		codes[row] = int64(table[code])
	}
}
