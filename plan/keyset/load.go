package keyset

import (
	"slices"
	"sync/atomic"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
)

// Scheduler runs numbered tasks, side by side if it can. It fails if its statement is cancelled.
type Scheduler func(tasks int, do func(task int)) error

const (
	// An array beats a hash table up to this many entries for each row.
	entriesPerRow = 8
	// The scheduler is called, and so can cancel, about once in this many rows.
	stretchRows = 1 << 20
	// Each part of the index costs a pass over all keys, so parts are few, and not small.
	mostParts, leastPartRows = 8, 1 << 15
)

// Load returns a set of the keys of all rows, which can only be probed, and whether any key repeats.
// The number of a key is the first row that has it, and Len is the number of rows.
//
// Workers fill disjoint parts of the index. Each reads all the keys, and takes those that fall in its part.
func Load(rows *vector.Batch, disabled shortcut.Set, workers int, schedule Scheduler) (s *Set, repeats bool, err error) {
	s = New(rows.Types(), disabled)
	if rows.Len == 0 || len(rows.Cols) == 0 {
		s.count = min(rows.Len, 1)
		return s, rows.Len > 1, nil
	}
	if hasNulls(rows.Cols) {
		s.addNullFlags()
	}
	l := &loader{Set: s, parts: min(workers, mostParts, 1+rows.Len/leastPartRows), schedule: schedule}
	if err := l.encode(rows); err != nil {
		return nil, false, err
	}
	isDirect := s.mayIndex && s.tryDirect(l.lanes, max(smallIndex, entriesPerRow*uint64(rows.Len)))
	s.count = rows.Len
	if isDirect {
		err = l.fillDirect()
	} else {
		err = l.fillSlots()
	}
	for _, lane := range l.owned {
		recycle(lane)
	}
	s.inserter = Prober{}
	return s, l.repeats.Load(), err
}

type loader struct {
	*Set
	parts        int
	schedule     Scheduler
	lanes, owned [][]int64
	repeats      atomic.Bool
}

func (l *loader) encode(rows *vector.Batch) error {
	const batchRows = 16 * vector.DefaultBatchRows
	isOwnWord := func(v *vector.Vector) bool { return v.Type.OrdersAsInteger() && v.Nulls == nil }
	if rows.Len <= batchRows || !slices.ContainsFunc(rows.Cols, func(v *vector.Vector) bool { return !isOwnWord(v) }) {
		l.lanes = l.inserter.encode(rows.Cols, rows.Len)
		return nil
	}
	for range l.stride {
		l.owned = append(l.owned, allocate[int64](rows.Len))
	}
	l.lanes = l.owned
	view := vector.NewBatch(rows.Types())
	for from := 0; from < rows.Len; from += batchRows {
		view.View(rows, from, min(from+batchRows, rows.Len))
		err := l.schedule(1, func(int) {
			for i, lane := range l.inserter.encode(view.Cols, view.Len) {
				copy(l.lanes[i][from:], lane)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachPart cuts an index of the given size into parts, and calls fill for each part and each chunk of rows, in order.
func (l *loader) eachPart(size int, fill func(part int, low, high uint64, from, to int)) error {
	for first := 0; first < l.count; first += stretchRows {
		last := min(first+stretchRows, l.count)
		err := l.schedule(l.parts, func(part int) {
			low, high := uint64(size*part/l.parts), uint64(size*(part+1)/l.parts)
			for from := first; from < last; from += chunkRows {
				fill(part, low, high, from, min(from+chunkRows, last))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// within lists, without a branch, the places in a chunk whose shifted values lie from low to high.
func within(list *[chunkRows]uint8, values []uint64, shift uint, low, high uint64) []uint8 {
	n := 0
	for i, value := range values {
		list[uint8(n)] = uint8(i)
		n += int(vector.BoolLane(value>>(shift&63)-low < high-low))
	}
	return list[:n]
}

func (l *loader) noteRepeat(seen bool) {
	if seen && !l.repeats.Load() {
		l.repeats.Store(true)
	}
}

func (l *loader) fillDirect() error {
	return l.eachPart(len(l.direct.ids), func(_ int, low, high uint64, from, to int) {
		var places [chunkRows]uint64
		var list [chunkRows]uint8
		for i, lane := range l.lanes {
			r := l.direct.ranges[i]
			for j, word := range lane[from:to] {
				places[uint8(j)] = places[uint8(j)]*r.size + uint64(word-r.least)
			}
		}
		entries, taken := l.direct.ids, int32(0)
		for _, i := range within(&list, places[:to-from], 0, low, high) {
			// The earlier row stays: an empty entry, less one, is greater than any.
			entry := &entries[places[i]]
			taken |= *entry
			*entry = int32(min(uint32(*entry-1), uint32(from)+uint32(i)) + 1)
		}
		l.noteRepeat(taken != 0)
	})
}

func (l *loader) fillSlots() error {
	l.slots, l.words = newSlots(l.count), allocate[int64](l.count*l.stride)
	for i, lane := range l.lanes {
		for row, word := range lane {
			l.words[row*l.stride+i] = word
		}
	}
	shift, spilled, touched := l.slots.shift(), make([][]int, l.parts), make([]uint64, l.parts)
	err := l.eachPart(len(l.slots), func(part int, low, high uint64, from, to int) {
		var hashes [chunkRows]uint64
		var list [chunkRows]uint8
		hashLanes(hashes[:to-from], l.lanes, from)
		mine, warmed := within(&list, hashes[:to-from], shift, low, high), uint64(0)
		for _, i := range mine {
			warmed += l.slots[hashes[i]>>shift]
		}
		touched[part] = warmed
		for _, i := range mine {
			if !l.placeBefore(high, from+int(i), hashes[i], shift) {
				spilled[part] = append(spilled[part], from+int(i))
			}
		}
	})
	// These ran off the end of their part.
	for _, row := range slices.Concat(spilled...) {
		var hash [1]uint64
		hashLanes(hash[:], l.lanes, row)
		id, at := l.seek(l.lanes, row, hash[0], shift)
		l.noteRepeat(id != Missing)
		if id == Missing {
			l.slots[at] = slotOf(hash[0], row)
		}
	}
	return err
}

// placeBefore adds a row's key unless it is there, and reports false if it found no slot before end.
func (l *loader) placeBefore(end uint64, row int, hash uint64, shift uint) bool {
	for at := hash >> (shift & 63); at < end; at++ {
		switch slot := l.slots[at]; {
		case slot == 0:
			l.slots[at] = slotOf(hash, row)
			return true
		case (slot^hash)&tagMask == 0 && l.hasKey(idOf(slot), l.lanes, row):
			l.noteRepeat(true)
			return true
		}
	}
	return false
}
