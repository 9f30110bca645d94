package arrange

import (
	"bytes"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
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

// translate appends the code of each text to table. It reports false instead once the dictionary has outgrown its limit.
func (c *coder) translate(table []int32, texts *vector.Vector, mostBytes int64) ([]int32, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.codes == nil {
		c.codes = keyset.New([]types.Type{types.Text}, nil)
	} else if c.codes.Footprint()+int64(len(c.arrived.Bytes)) > mostBytes {
		return table, false
	}
	codes, added := c.codes.Insert([]*vector.Vector{texts}, texts.Len())
	for _, row := range added {
		text := texts.Text(int(row))
		c.arrived.Spans = append(c.arrived.Spans, vector.Span(len(c.arrived.Bytes), len(text)))
		c.arrived.Bytes = append(c.arrived.Bytes, text...)
	}
	return append(table, codes...), true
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
	c.codes = nil
	if c.arrived.Len() == 0 {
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
	v.Dict = c.sorted
	if c.ranks != nil {
		recode(v.Data, c.ranks)
	}
}

// interner codes a column that arrives as plain text, for one worker, which then seldom needs the coder's lock.
// Hashing a key once costs less than copying and comparing it at each step of the sort.
type interner struct {
	seen   *keyset.Set
	codes  []int32 // the coder's, by the numbers of seen
	gaveUp bool
}

// intern codes v if the column is coded elsewhere, since one plain run would make every piece plain,
// or else if it may begin to be and its texts repeat.
func (n *interner) intern(v *vector.Vector, c *coder, mayBegin bool, mostBytes int64) {
	begun := c.entries(&c.arrived).Len() > 0
	if n.gaveUp || !begun && !mayBegin {
		return
	}
	if n.seen == nil {
		n.seen = keyset.New([]types.Type{v.Type}, nil)
	}
	numbers, added := n.seen.Insert([]*vector.Vector{v}, v.Len())
	pays := begun || 4*len(added) <= 3*v.Len()
	if pays {
		texts := vector.New(v.Type)
		texts.Gather(v, added)
		texts.Nulls = nil // any code will do for NULL
		n.codes, pays = c.translate(n.codes, texts, mostBytes)
	}
	if !pays {
		*n = interner{gaveUp: true}
		return
	}
	for row, number := range numbers {
		v.Data[row] = int64(n.codes[number])
	}
	v.Dict, v.Bytes = &c.arrived, v.Bytes[:0]
}

// translator turns the codes of one dictionary after another into a coder's, for one worker.
type translator struct {
	dict         *vector.Dictionary
	codes, spare []int32 // the coder's, by those of dict
	unknown      []int32
}

func (t *translator) translate(v *vector.Vector, c *coder, mostBytes int64) {
	if v.Dict != t.dict {
		t.inherit(v.Dict)
		texts := vector.New(v.Type)
		texts.Gather(v.Dict.Entries(), t.unknown)
		var fits bool
		t.spare, fits = c.translate(t.spare[:0], texts, mostBytes)
		if !fits {
			t.dict = nil
			v.Flatten()
			return
		}
		for i, code := range t.unknown {
			t.codes[code] = t.spare[i]
		}
	}
	recode(v.Data, t.codes)
	v.Dict = &c.arrived
}

// inherit moves on to another dictionary. Neighbouring ones share most texts, which a merge finds faster than hashing.
func (t *translator) inherit(dict *vector.Dictionary) {
	previous, known := t.dict, t.codes
	if previous == nil || !previous.Sorted || !dict.Sorted {
		known = known[:0]
	}
	t.dict, t.codes, t.spare, t.unknown = dict, vector.Sized(t.spare, dict.Len()), known, t.unknown[:0]
	next := 0
	for code := range t.codes {
		text, result := dict.Text(int64(code)), -1
		for ; result < 0 && next < len(known); next++ {
			result = bytes.Compare(previous.Text(int64(next)), text)
			if result > 0 {
				break
			}
		}
		if result == 0 {
			t.codes[code] = known[next-1]
		} else {
			t.unknown = append(t.unknown, int32(code))
		}
	}
}

// recoder is what a writer keeps for one text column.
type recoder struct {
	interner
	translator
}

// unifyDictionaries leaves each staged text column either coded by its coder or not at all.
func (w *worker) unifyDictionaries() {
	const mostDictionaryBytes = 8 << 20
	mostBytes := min(w.sort.workingBytes(), mostDictionaryBytes)
	for i := range w.recoders {
		switch column, c := w.staged.Cols[i], &w.sort.coders[i]; {
		case column.Type.OrdersByKey(): // the coder's codes must order the rows, and it knows only bytes
			column.Flatten()
		case column.Dict != nil:
			w.recoders[i].translate(column, c, mostBytes)
		case column.Type.HoldsBytes():
			isKey := slices.ContainsFunc(w.sort.Keys, func(key order.Key) bool { return key.Column == i })
			w.recoders[i].intern(column, c, isKey && column.Len() >= w.sort.BlockRows/4, mostBytes)
		}
	}
}

func recode(codes []int64, table []int32) {
	for row, code := range codes {
		codes[row] = int64(table[code])
	}
}
