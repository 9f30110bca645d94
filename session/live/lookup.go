package live

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// slot holds a key's number plus one.
type slot struct {
	hash   uint32
	number int32
}

var hashSeed = maphash.MakeSeed()

func hashID(id []byte) uint32 { return uint32(maphash.Bytes(hashSeed, id)) }

// find returns the key with an ID, which it adds if need be.
func (t *keyTable) find(id []byte) (keyNumber, error) {
	if 2*t.len() >= len(t.slots.Items) {
		if err := t.growSlots(); err != nil {
			return 0, err
		}
	}
	hash, mask := hashID(id), uint32(len(t.slots.Items)-1)
	for place := hash & mask; ; place = (place + 1) & mask {
		switch s := &t.slots.Items[place]; {
		case s.number == 0:
			*s = slot{hash: hash, number: int32(t.len() + 1)}
			return t.add(id)
		case s.hash == hash && bytes.Equal(t.id(s.number-1), id):
			return s.number - 1, nil
		}
	}
}

// keyFinder finds the keys of many rows. A look-up reads three places that lie all over memory, each through the one before.
// With a short loop for each of them, the processor waits for many rows at once.
type keyFinder struct {
	ids     []byte
	ends    []int // of each row's ID, after a zero
	hashes  []uint32
	numbers []keyNumber
	stored  []list
}

func (f *keyFinder) reset() { f.ids, f.ends = f.ids[:0], append(f.ends[:0], 0) }

// add gives the next row's ID.
func (f *keyFinder) add(id []byte) {
	f.ids = append(f.ids, id...)
	f.ends = append(f.ends, len(f.ids))
}

// find returns the key of each row. The result is valid until the next call.
func (f *keyFinder) find(t *keyTable) ([]keyNumber, error) {
	rows := len(f.ends) - 1
	f.hashes, f.numbers, f.stored = vector.Sized(f.hashes, rows), vector.Sized(f.numbers, rows), vector.Sized(f.stored, rows)
	for row := range f.hashes {
		f.hashes[row] = hashID(f.id(row))
	}
	for row, hash := range f.hashes {
		f.numbers[row] = t.guess(hash)
	}
	for row, n := range f.numbers {
		if n != noKey {
			f.stored[row] = t.at(n).id
		}
	}
	for row, n := range f.numbers {
		if n != noKey && bytes.Equal(t.ids.of(f.stored[row]), f.id(row)) {
			continue
		}
		var err error
		if f.numbers[row], err = t.find(f.id(row)); err != nil {
			return nil, err
		}
	}
	return f.numbers, nil
}

func (f *keyFinder) id(row int) []byte { return f.ids[f.ends[row]:f.ends[row+1]] }

// guess returns the first key that has a hash, or noKey.
func (t *keyTable) guess(hash uint32) keyNumber {
	slots := t.slots.Items
	if len(slots) == 0 {
		return noKey
	}
	mask := uint32(len(slots) - 1)
	place := hash & mask
	for slots[place].hash != hash && slots[place].number != 0 {
		place = (place + 1) & mask
	}
	return slots[place].number - 1
}

func (t *keyTable) add(id []byte) (keyNumber, error) {
	k := key{deadline: end}
	_, err := t.digests.Extend(t.ranges)
	if err = cmp.Or(err, t.keys.Reserve(1), t.ids.set(&k.id, id)); err != nil {
		return 0, err
	}
	t.keys.Items = append(t.keys.Items, k)
	return keyNumber(t.len() - 1), nil
}

var errTooMuchState = sqlerr.New(sqlerr.ProgramLimitExceeded, "a live pattern holds too many keys or rows")

func (t *keyTable) growSlots() error {
	const fewestSlots = 16
	size := max(2*len(t.slots.Items), fewestSlots)
	if size > math.MaxInt32 {
		return errTooMuchState
	}
	grown := spill.Array[slot]{Space: t.space}
	if _, err := grown.Extend(size); err != nil {
		return err
	}
	for _, s := range t.slots.Items {
		if s.number == 0 {
			continue
		}
		place := int(s.hash) & (size - 1)
		for grown.Items[place].number != 0 {
			place = (place + 1) & (size - 1)
		}
		grown.Items[place] = s
	}
	t.slots.Free()
	t.slots = grown
	return nil
}

// appendKey appends bytes that are the same for two values exactly if PARTITION BY takes them for equal.
// Journals hold these bytes, so they must never change.
func appendKey(id []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(id, 0)
	}
	id = append(id, 1)
	switch t, lane := v.Type, v.Data[row]; {
	case t.OrdersAsInteger():
		return binary.AppendVarint(id, lane)
	case t.Array:
		from, to := vector.SpanBounds(lane)
		id = binary.AppendUvarint(id, uint64(to-from))
		for element := from; element < to; element++ {
			id = appendKey(id, v.Elems, element)
		}
		return id
	case t.IsFloat():
		return binary.AppendVarint(id, floatInstant(v.Floats()[row]).whole)
	case t.Kind == types.NumericKind:
		return append(decimal.At(v, row).Append(id, 0), ';')
	case t.Kind == types.IntervalKind:
		days, micros := vector.IntervalLength(v.High[row], lane)
		return binary.AppendVarint(binary.AppendVarint(id, days), micros)
	}
	start := len(id)
	id = v.AppendKey(id, row)
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(id, start, binary.AppendUvarint(length[:0], uint64(len(id)-start))...)
}
