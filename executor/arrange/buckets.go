package arrange

import (
	"slices"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// bucketing numbers the buckets of one scatter. They are the ranges of a key, except that a value which is
// far too frequent for one bucket is divided by the next key, to spare its rows a second scatter. It never changes.
type bucketing struct {
	outer, inner *splitter // inner is nil if no value is divided
	first        []uint16  // the first bucket of each outer range, and then their number
	rangeOf      []uint16  // the outer range of each bucket
}

func newBucketing(outer, inner *splitter, divided []uint16) *bucketing {
	b := &bucketing{outer: outer, inner: inner, first: []uint16{0}}
	for outerRange := range uint16(outer.buckets()) {
		count := 1
		if slices.Contains(divided, outerRange) {
			count = inner.buckets()
		}
		b.rangeOf = append(b.rangeOf, slices.Repeat([]uint16{outerRange}, count)...)
		b.first = append(b.first, uint16(len(b.rangeOf)))
	}
	return b
}

func (b *bucketing) count() int { return len(b.rangeOf) }

// keysShared returns on how many keys, from the outer one on, all the rows of some buckets agree.
func (b *bucketing) keysShared(from, to int) int {
	outerRange := b.rangeOf[from]
	first, end := int(b.first[outerRange]), int(b.first[outerRange+1])
	switch {
	case to > end || !b.outer.uniform[outerRange]:
		return 0
	case end > first+1 && to == from+1 && b.inner.uniform[from-first]:
		return 2
	}
	return 1
}

// keysSharedAcross returns on how many keys the rows before and from a bucket may agree.
func (b *bucketing) keysSharedAcross(bucket int) int {
	return int(vector.BoolLane(bucket < b.count() && b.rangeOf[bucket] == b.rangeOf[bucket-1]))
}

// classify returns the bucket of each staged row, valid until the next call.
func (w *worker) classify(b *bucketing) []uint16 {
	by := func(c *classifier, s *splitter) []uint16 {
		values := w.staged.Cols[s.key.Column]
		return c.classify(s, values, w.sort.coders[s.key.Column].entries(values.Dict))
	}
	buckets := by(&w.outer, b.outer)
	if b.inner == nil {
		return buckets
	}
	for row, inner := range by(&w.inner, b.inner)[:len(buckets)] {
		first, end := b.first[buckets[row]], b.first[buckets[row]+1]
		buckets[row] = min(first+inner, end-1)
	}
	return buckets
}

// firstBucketing takes the staged rows as a sample of the whole input. It returns nil if they say nothing of the rest.
func (w *worker) firstBucketing() *bucketing {
	s, staged := w.sort, w.staged
	if len(s.Keys) == 0 || staged.Len < s.BlockRows/4 || w.runs.InOrder(staged.Cols, staged.Len, s.Keys[:1]) {
		return nil
	}
	expected := max(s.expectedRows, int64(staged.Len))
	parts := partsFor(expected, s.BlockRows)
	sample := func(key order.Key, rows []int32) *vector.Vector {
		values := vector.New(s.Columns[key.Column])
		values.Gather(staged.Cols[key.Column], rows)
		return values
	}
	rows := sampleRows(nil, staged.Len, samplesPerPart*parts)
	values := sample(s.Keys[0], rows)
	outer := newSplitter(s.Keys[0], values, parts)
	if len(s.Keys) == 1 {
		return newBucketing(outer, nil, nil)
	}

	rowsOf := make([][]int32, outer.buckets())
	for i, outerRange := range w.outer.classify(outer, values, nil) {
		rowsOf[outerRange] = append(rowsOf[outerRange], rows[i])
	}
	var divided []uint16
	var dividedRows []int32
	var most int64
	for outerRange, some := range rowsOf {
		estimate := expected * int64(len(some)) / int64(len(rows))
		// Rows that arrive in order are best left so.
		if outer.uniform[outerRange] && estimate > s.mostLeafRows(expected) &&
			!w.runs.InOrder([]*vector.Vector{sample(s.Keys[1], some)}, len(some), []order.Key{{Direction: s.Keys[1].Direction}}) {
			divided, dividedRows, most = append(divided, uint16(outerRange)), append(dividedRows, some...), max(most, estimate)
		}
	}
	const fewestInnerParts = 4
	if len(divided) == 0 || len(divided) > mostBuckets/fewestInnerParts {
		return newBucketing(outer, nil, nil)
	}
	innerParts := min(partsFor(most, s.BlockRows), mostBuckets/len(divided))
	return newBucketing(outer, newSplitter(s.Keys[1], sample(s.Keys[1], dividedRows), innerParts), divided)
}
