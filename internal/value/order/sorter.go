package order

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Sorter is a stable radix sort. The zero value is ready, and keeps its scratch space.
//
// A key is a series of digits, each an unsigned number: whether it is NULL, then one for an integer or a float,
// two for a wide numeric or an interval, three for a numeric with a scale of its own, and one for every seven bytes
// of a text. The rows are sorted by one digit, and each run of ties by the next.
// A digit is first reduced to the range that it has in the run at hand, which leaves few bits to sort by, and none if the run is in order.
type Sorter struct {
	keys         []sortKey
	rows         []int32
	words, spare []uint64
	radix        radix
	moved        bool
	watch        watch
}

// SorterRowBytes is the scratch space that a Sorter needs for a row.
const SorterRowBytes = 4 + 8 + 8

type sortKey struct {
	column *vector.Vector
	Direction
	form  form
	ranks []int32 // for rankedCodes
}

// form tells how the values of a key turn into digits. Those before wideNumerics make one.
type form uint8

const (
	orderedLanes form = iota
	rankedCodes
	floats
	wideNumerics
	ownScales
	intervals
	texts
	arrays // have no digits, and are compared
)

func newSortKey(v *vector.Vector, direction Direction) sortKey {
	key := sortKey{column: v, Direction: direction}
	switch {
	case LanesOrder(v):
	case v.Type.Array:
		key.form = arrays
	case v.Type.OrdersByKey():
		key.form, key.column = texts, new(vector.Vector)
		key.column.SetKeys(v)
	case v.Dict != nil && v.Dict.Len() <= v.Len():
		key.form, key.ranks = rankedCodes, Ranks(v.Dict)
	case v.Type.IsFloat():
		key.form = floats
	case v.Scales != nil:
		key.form = ownScales
	case v.Type.Kind == types.NumericKind:
		key.form = wideNumerics
	case v.Type.Kind == types.IntervalKind:
		key.form = intervals
	default:
		key.form = texts
	}
	return key
}

// digit names a digit of a key.
type digit struct{ key, place int }

const (
	nullPlace      = -1
	textDigitBytes = 7
	// fewRows is the most for which comparing every pair beats preparing a radix sort.
	fewRows = 8
	// maxTextPlaces bounds the recursion. Texts that agree for longer are compared whole.
	maxTextPlaces = 32
)

// Sort returns the numbers of n rows in the order of keys, valid until the next call, and whether any row moved.
func (s *Sorter) Sort(columns []*vector.Vector, n int, keys []Key) (rows []int32, moved bool) {
	s.rows, s.words, s.spare = vector.Sized(s.rows, n), vector.Sized(s.words, n), vector.Sized(s.spare, n)
	for i := range s.rows {
		s.rows[i] = int32(i)
	}
	s.keys, s.moved = s.keys[:0], false
	for _, key := range keys {
		if column := columns[key.Column]; !column.Const {
			s.keys = append(s.keys, newSortKey(column, key.Direction))
		}
	}
	if n > 1 && len(s.keys) > 0 {
		s.sortRun(0, n, s.firstDigit(0))
	}
	return s.rows, s.moved
}

// SortUntil is Sort for any number of rows. It gives up soon after stopped returns an error.
func (s *Sorter) SortUntil(stopped func() error, columns []*vector.Vector, n int, keys []Key) (rows []int32, moved bool, err error) {
	s.watch, s.radix.watch = watch{stopped: stopped}, &s.watch
	rows, moved = s.Sort(columns, n, keys)
	err = s.watch.err
	s.watch, s.radix.watch = watch{}, nil
	return rows, moved, err
}

// Ranks returns, for each code of a dictionary, how many of its texts are less.
func Ranks(dict *vector.Dictionary) []int32 {
	codes, _ := new(Sorter).Sort([]*vector.Vector{dict.Entries()}, dict.Len(), Ascending(1))
	ranks := make([]int32, len(codes))
	for rank, code := range codes {
		ranks[code] = int32(rank)
	}
	return ranks
}

func (s *Sorter) firstDigit(key int) digit {
	if key < len(s.keys) && s.keys[key].column.Nulls != nil {
		return digit{key, nullPlace}
	}
	return digit{key, 0}
}

// nextDigit returns the digit that follows d for the rows that tie with row on it.
func (s *Sorter) nextDigit(d digit, row int32) digit {
	key := &s.keys[d.key]
	var more bool
	switch {
	case d.place == nullPlace:
		more = !key.column.Nulls[row]
	case key.form == wideNumerics || key.form == intervals:
		more = d.place == 0
	case key.form == ownScales:
		more = d.place < 2
	case key.form == texts:
		more = len(key.column.Text(int(row))) > (d.place+1)*textDigitBytes
	}
	if more {
		return digit{d.key, d.place + 1}
	}
	return s.firstDigit(d.key + 1)
}

// sortRun orders the rows at the places from to to, which tie on every digit before d.
func (s *Sorter) sortRun(from, to int, d digit) {
	key, rows, words := &s.keys[d.key], s.rows[from:to], s.words[from:to]
	if d.place >= maxTextPlaces || key.form == arrays {
		s.sortByComparing(rows, d.key)
		return
	}
	if len(rows) <= fewRows && key.form == orderedLanes && d.place == 0 && d.key == len(s.keys)-1 {
		s.sortFew(rows, key)
		return
	}
	for at := 0; at < len(rows); at += stretchRows {
		end := min(at+stretchRows, len(rows))
		if s.watch.quits(end - at) {
			return
		}
		key.load(words[at:end], rows[at:end], d.place)
	}
	var shift uint
	var dropped int
	if !slices.IsSorted(words) {
		shift, dropped = rowBits, s.sortWords(rows, words, s.spare[from:to])
	}
	if dropped == 0 && d.key == len(s.keys)-1 && d.place != nullPlace && key.form < wideNumerics {
		return
	}
	var end int
	for start := 0; start < len(words) && s.watch.err == nil; start = end {
		end = runEnd(words, start, shift)
		if end-start == 1 {
			continue
		}
		next := d
		if dropped == 0 {
			next = s.nextDigit(d, rows[start])
		}
		if next.key < len(s.keys) {
			s.sortRun(from+start, from+end, next)
		}
	}
}

// sortWords orders rows by their digits, which it turns into words. It returns how many low bits did not fit those.
func (s *Sorter) sortWords(rows []int32, words, spare []uint64) (dropped int) {
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for _, word := range words {
		least, greatest = min(least, word), max(greatest, word)
	}
	keyBits := bits.Len64(greatest - least)
	dropped = max(keyBits-(64-rowBits), 0)
	rows = rows[:len(words)]
	for i, word := range words {
		words[i] = (word-least)>>(dropped&63)<<rowBits | uint64(rows[i])
	}
	s.radix.sort(words, spare, keyBits-dropped)
	for i, word := range words {
		rows[i] = int32(word)
	}
	s.moved = true
	return dropped
}

// sortFew orders rows by a last key of lanes, without a branch on their values: each goes after as many as precede it.
func (s *Sorter) sortFew(rows []int32, key *sortKey) {
	var lanes [fewRows]int64
	var numbers, places [fewRows]int32
	flip := -vector.BoolLane(key.Desc)
	for i, row := range rows {
		lane, place := key.column.Data[row]^flip, int32(i)
		for j, earlier := range lanes[:i] {
			overtakes := int32(vector.BoolLane(lane < earlier))
			places[j] += overtakes
			place -= overtakes
		}
		lanes[i], numbers[i], places[i] = lane, row, place
	}
	var moved int32
	for i, place := range places[:len(rows)] {
		rows[place] = numbers[i]
		moved |= place ^ int32(i)
	}
	s.moved = s.moved || moved != 0
}

func (s *Sorter) sortByComparing(rows []int32, firstKey int) {
	// A comparison of long texts or of arrays is worth many rows of a counting pass.
	const rowsPerComparison = 1 << 10
	slices.SortFunc(rows, func(a, b int32) int {
		if s.watch.quits(rowsPerComparison) {
			return 0
		}
		for _, key := range s.keys[firstKey:] {
			if result := key.Compare(key.column, int(a), key.column, int(b)); result != 0 {
				return result
			}
		}
		return cmp.Compare(a, b)
	})
	s.moved = s.moved || !slices.IsSorted(rows)
}

// load computes one digit of the given rows.
func (k *sortKey) load(digits []uint64, rows []int32, place int) {
	v, flip := k.column, uint64(-vector.BoolLane(k.Desc))
	digits = digits[:len(rows)]
	switch {
	case place == nullPlace:
		for i, row := range rows {
			digits[i] = uint64(vector.BoolLane(v.Nulls[row] != k.NullsFirst))
		}
	case k.form == orderedLanes:
		loadLanes(digits, v.Data, rows, flip^signBit)
	case k.form == rankedCodes:
		for i, row := range rows {
			digits[i] = uint64(k.ranks[v.Data[row]]) ^ flip
		}
	case k.form == floats:
		values := v.Floats()
		for i, row := range rows {
			digits[i] = FloatKey(values[row]) ^ flip
		}
	case k.form == wideNumerics && place == 0:
		loadLanes(digits, v.High, rows, flip^signBit)
	case k.form == wideNumerics:
		loadLanes(digits, v.Data, rows, flip)
	case k.form == ownScales:
		for i, row := range rows {
			digits[i] = numericDigit(decimal.At(v, int(row)), place) ^ flip
		}
	case k.form == intervals:
		for i, row := range rows {
			days, micros := vector.IntervalLength(v.High[row], v.Data[row])
			digits[i] = IntegerKey([2]int64{days, micros}[place]) ^ flip
		}
	default:
		for i, row := range rows {
			digits[i] = TextKey(v.Text(int(row))[place*textDigitBytes:]) ^ flip
		}
	}
}

// numericDigit orders numerics as floats are ordered: by sign and exponent, and then by the halves of the coefficient.
func numericDigit(d decimal.Decimal, place int) uint64 {
	switch place {
	case 0:
		return IntegerKey(int64(d.Sign() * (d.WholeDigits() + decimal.MaxScale)))
	case 1:
		return IntegerKey(d.Normalized().Hi)
	}
	return d.Normalized().Lo
}

func loadLanes(digits []uint64, lanes []int64, rows []int32, flip uint64) {
	digits = digits[:len(rows)]
	for i, row := range rows {
		digits[i] = uint64(lanes[row]) ^ flip
	}
}

// TextKey returns the first seven bytes of a text above its length, which is counted as far as eight.
// Such keys order as the texts do, and are equal only for equal texts or for longer ones.
func TextKey(text []byte) uint64 {
	if len(text) > textDigitBytes {
		return binary.BigEndian.Uint64(text)&^0xff | (textDigitBytes + 1)
	}
	key := uint64(len(text))
	for i, b := range text {
		key |= uint64(b) << ((56 - 8*i) & 63)
	}
	return key
}
