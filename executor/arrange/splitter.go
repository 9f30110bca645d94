package arrange

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// splitter cuts the values of one key into ranges, the buckets, which are numbered in the key's direction.
// A value that is frequent enough to fill a bucket gets one to itself, and so does NULL. It never changes.
type splitter struct {
	key order.Key
	// Each cut is a value, in ascending order. A value has passed a cut if it is greater or, unless strict, equal.
	cuts     *vector.Vector
	strict   []bool
	bucketOf []uint16 // by the number of cuts passed
	nulls    uint16
	uniform  []bool // for each bucket, whether its values are all equal

	// Most types have digests: numbers that never order otherwise than the values do. The range of the cuts' digests
	// is divided into cells, and the cell alone tells the bucket unless a cut falls in it.
	digests []uint64
	prefix  []byte // that all cuts of text share, and digests leave out
	least   uint64
	shift   uint
	cells   []uint16
	passed  []uint16 // for each cell, the number of cuts in those before it
}

const (
	// mostBuckets keeps a bucket's share of a run long enough to be worth a read from disk.
	mostBuckets = 512
	cellBits    = 13
	undecided   = math.MaxUint16
)

// newSplitter cuts a sample of the key's values into about the given number of equal parts.
func newSplitter(key order.Key, sample *vector.Vector, parts int) *splitter {
	if sample.Type.OrdersByKey() {
		keys := new(vector.Vector)
		keys.SetKeys(sample)
		sample = keys
	}
	rows, _ := new(order.Sorter).Sort([]*vector.Vector{sample}, sample.Len(), order.Ascending(1))
	for len(rows) > 0 && sample.IsNull(int(rows[len(rows)-1])) {
		rows = rows[:len(rows)-1]
	}
	s := &splitter{key: key}
	var cuts []int32
	step, compare := max(len(rows)/parts, 1), order.Comparer(sample, sample)
	for from, to, filled := 0, 0, 0; from < len(rows); from = to {
		for to < len(rows) && compare(int(rows[from]), int(rows[to])) == 0 {
			to++
		}
		switch {
		case to-from >= step:
			cuts, s.strict, filled = append(cuts, rows[from], rows[from]), append(s.strict, false, true), 0
		case filled >= step:
			cuts, s.strict, filled = append(cuts, rows[from]), append(s.strict, false), to-from
		default:
			filled += to - from
		}
	}
	picked := vector.New(sample.Type)
	picked.Gather(sample, cuts)
	s.cuts = picked.Clone()
	s.numberBuckets()
	s.buildCells()
	return s
}

func (s *splitter) buckets() int { return len(s.uniform) }

func (s *splitter) numberBuckets() {
	ranges := len(s.strict) + 1
	s.uniform = make([]bool, ranges+1)
	if !s.key.NullsFirst {
		s.nulls = uint16(ranges)
	}
	s.uniform[s.nulls] = true
	for passed := range ranges {
		bucket := passed
		if s.key.Desc {
			bucket = ranges - 1 - passed
		}
		bucket += int(vector.BoolLane(s.key.NullsFirst))
		s.bucketOf = append(s.bucketOf, uint16(bucket))
		s.uniform[bucket] = passed < len(s.strict) && s.strict[passed]
	}
}

func (s *splitter) buildCells() {
	n := s.cuts.Len()
	if n == 0 || !s.digestible(s.cuts) {
		return
	}
	if s.cuts.Type.HoldsBytes() {
		s.prefix = s.cuts.Text(0)
		for !bytes.HasPrefix(s.cuts.Text(n-1), s.prefix) {
			s.prefix = s.prefix[:len(s.prefix)-1]
		}
	}
	s.digests = make([]uint64, n)
	s.digest(s.digests, s.cuts, 0)
	// One cell is spared at each end for the values beyond the cuts.
	s.shift = uint(max(bits.Len64(s.digests[n-1]-s.digests[0])-cellBits, 0))
	s.least = s.digests[0] - min(s.digests[0], 1<<s.shift)
	s.cells = make([]uint16, (s.digests[n-1]-s.least)>>s.shift+2)
	s.passed = make([]uint16, len(s.cells)+1)
	passed := 0
	for cell := range s.cells {
		s.cells[cell] = s.bucketOf[passed]
		for ; passed < n && (s.digests[passed]-s.least)>>s.shift == uint64(cell); passed++ {
			s.cells[cell] = undecided
		}
		s.passed[cell+1] = uint16(passed)
		if s.cells[cell] == undecided && s.shift == 0 && !s.cuts.Type.HoldsBytes() {
			// The cell is one value, which equals its cuts.
			s.cells[cell] = s.search(int(s.passed[cell]), passed, func(int) int { return 0 })
		}
	}
}

func (s *splitter) digestible(v *vector.Vector) bool {
	return v.Type.OrdersAsBytes() || v.Type.IsFloat() || order.LanesOrder(v) && v.Scale == s.cuts.Scale
}

// digest computes the digests of the rows from first on.
func (s *splitter) digest(digests []uint64, v *vector.Vector, first int) {
	switch {
	case v.Type.HoldsBytes():
		for i := range digests {
			text := v.Text(first + i)
			if rest, ok := bytes.CutPrefix(text, s.prefix); ok {
				digests[i] = order.TextKey(rest)
			} else {
				digests[i] = uint64(-vector.BoolLane(bytes.Compare(text, s.prefix) > 0))
			}
		}
	case v.Type.IsFloat():
		for i, f := range v.Floats()[first:][:len(digests)] {
			digests[i] = order.FloatKey(f)
		}
	default:
		for i, lane := range v.Data[first:][:len(digests)] {
			digests[i] = order.IntegerKey(lane)
		}
	}
}

// classifier applies a splitter for one goroutine.
type classifier struct {
	buckets []uint16
	keys    vector.Vector // of values that order by a key, of which the splitter's cuts are too

	// The buckets of the codes under the last splitter, which meets one dictionary, though that may grow.
	splitter    *splitter
	codeBuckets []uint16
}

// classify returns the bucket of each value, valid until the next call. Entries are those of v's dictionary, if it has one.
func (c *classifier) classify(s *splitter, v, entries *vector.Vector) []uint16 {
	c.buckets = vector.Sized(c.buckets, v.Len())
	buckets := c.buckets
	switch {
	case v.Type.OrdersByKey():
		c.keys.SetKeys(v)
		s.classify(buckets, &c.keys)
	case entries == nil:
		s.classify(buckets, v)
	default:
		if c.splitter != s {
			c.splitter, c.codeBuckets = s, c.codeBuckets[:0]
		}
		known := len(c.codeBuckets)
		c.codeBuckets = append(c.codeBuckets, make([]uint16, entries.Len()-known)...)
		s.classify(c.codeBuckets[known:], entries.Slice(known, entries.Len()))
		codeBuckets := c.codeBuckets
		for row, code := range v.Data[:len(buckets)] {
			buckets[row] = codeBuckets[code]
		}
	}
	for row, null := range v.Nulls {
		if null {
			buckets[row] = s.nulls
		}
	}
	return buckets
}

func (s *splitter) classify(buckets []uint16, v *vector.Vector) {
	compare := order.Comparer(v, s.cuts)
	if s.cells == nil || !s.digestible(v) {
		for row := range buckets {
			buckets[row] = s.search(0, len(s.strict), func(cut int) int { return compare(row, cut) })
		}
		return
	}
	var scratch [1024]uint64
	for first := 0; first < len(buckets); first += len(scratch) {
		digests := scratch[:min(len(scratch), len(buckets)-first)]
		s.digest(digests, v, first)
		some := buckets[first:][:len(digests)]
		for i := s.lookUp(some, digests, 0); i < len(some); i = s.lookUp(some, digests, i+1) {
			cell := s.cell(digests[i])
			some[i] = s.search(int(s.passed[cell]), int(s.passed[cell+1]), func(cut int) int {
				if digests[i] == s.digests[cut] {
					return compare(first+i, cut)
				}
				return 2*int(vector.BoolLane(digests[i] > s.digests[cut])) - 1
			})
		}
	}
}

func (s *splitter) cell(digest uint64) uint64 {
	return min((max(digest, s.least)-s.least)>>(s.shift&63), uint64(len(s.cells)-1))
}

// lookUp sets buckets from place i on, as far as cells decide them, and returns where it stopped.
func (s *splitter) lookUp(buckets []uint16, digests []uint64, i int) int {
	for ; i < len(digests); i++ {
		buckets[i] = s.cells[s.cell(digests[i])]
		if buckets[i] == undecided {
			break
		}
	}
	return i
}

// search returns the bucket of a value that has passed the cuts before low, and none from high on.
func (s *splitter) search(low, high int, compareToCut func(cut int) int) uint16 {
	for low < high {
		middle := (low + high) / 2
		if result := compareToCut(middle); result > 0 || result == 0 && !s.strict[middle] {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return s.bucketOf[low]
}
