package rowindex

import (
	"math"
	"math/bits"
)

// Distinct counts the different values in a range of rows.
//
// A row brings a new value if the previous row with that value lies before the range. For one start, those rows are kept
// as a bitmap, so that a count is a count of bits. Moving the start past a row clears its bit and sets that of the next row
// with its value, so the counts slide along from one attempt to the next.
//
//	values            a b a c b
//	new from row 0    1 1 0 1 0
//	new from row 1    0 1 1 1 0
type Distinct struct {
	space *Workspace
	// previous holds for each row the last counted row before it with its value, or -1. For NULL it is past every row.
	previous []int32
	counted  *Marks // nil if every row counts

	start   int      // that news is for
	news    []uint64 // nil until scanning has cost as much
	totals  []int32  // of the bits of each stretch of wordsPerTotal words
	next    []int32  // the next counted row with the same value, or zero
	scanned int      // since the start last moved
}

const (
	wordsPerTotal = 64
	// fewRows is how many rows cost less to scan than a look at the bitmap does.
	fewRows = 4
)

// NewDistinct returns an index of a column of identities from zero up to count. If counted is not nil, only those rows count.
func (w *Workspace) NewDistinct(column []float64, count int, counted *Marks) *Distinct {
	d := &Distinct{space: w, previous: w.rows.take(len(column)), counted: counted}
	last := w.rows.take(count)
	for i := range last {
		last[i] = -1
	}
	for row, identity := range column {
		if math.IsNaN(identity) {
			d.previous[row] = math.MaxInt32
			continue
		}
		d.previous[row] = last[int(identity)]
		if d.Counts(row) {
			last[int(identity)] = int32(row)
		}
	}
	return d
}

// Counts reports whether a row is one of those that count.
func (d *Distinct) Counts(row int) bool { return d.counted == nil || d.counted.Has(row) }

// IsNew returns 1 if no counted row from start up to row has the value of row, else 0.
func (d *Distinct) IsNew(start, row int) int { return int(uint64(int(d.previous[row])-start) >> 63) }

// Count returns how many values the counted rows from start up to end have.
func (d *Distinct) Count(start, end int) int {
	if end-start <= fewRows {
		return d.scan(start, end)
	}
	cost := max(start-d.start, d.start-start)
	if d.news == nil {
		cost = 2 * len(d.previous)
	}
	if d.scanned+end-start < cost || d.space.Unindexed {
		return d.scan(start, end)
	}
	d.slide(start)
	return d.countBits(start, end)
}

func (d *Distinct) scan(start, end int) (count int) {
	d.scanned += end - start
	d.space.Steps += (end - start) / fewRows
	for row := start; row < end; row++ {
		if d.Counts(row) {
			count += d.IsNew(start, row)
		}
	}
	return count
}

func (d *Distinct) build() {
	n := len(d.previous)
	d.news, d.next = d.space.Words(n+1), d.space.rows.take(n)
	d.totals = d.space.rows.take(len(d.news)/wordsPerTotal + 1)
	clear(d.next)
	clear(d.totals)
	for row, previous := range d.previous {
		switch {
		case previous == math.MaxInt32 || !d.Counts(row):
		case previous < 0:
			d.flip(row, 1)
		default:
			d.next[previous] = int32(row)
		}
	}
}

func (d *Distinct) flip(row int, change int32) {
	d.news[row>>6] ^= 1 << (row & 63)
	d.totals[row>>6/wordsPerTotal] += change
}

// slide moves the start. The bits of the rows before it are left set, since no count includes them.
func (d *Distinct) slide(start int) {
	if d.news == nil {
		d.build()
	}
	d.space.Steps += max(start-d.start, d.start-start)
	d.scanned = 0
	for ; d.start < start; d.start++ {
		if next := d.next[d.start]; next != 0 {
			d.flip(int(next), 1)
		}
	}
	for ; d.start > start; d.start-- {
		if next := d.next[d.start-1]; next != 0 {
			d.flip(int(next), -1)
		}
	}
}

func (d *Distinct) countBits(start, end int) int {
	word, last := start>>6, end>>6
	count := bits.OnesCount64(d.news[last]&(1<<(end&63)-1)) - bits.OnesCount64(d.news[word]&(1<<(start&63)-1))
	for word < last {
		if word%wordsPerTotal == 0 && word+wordsPerTotal <= last {
			count += int(d.totals[word/wordsPerTotal])
			word += wordsPerTotal
		} else {
			count += bits.OnesCount64(d.news[word])
			word++
		}
	}
	d.space.Steps++
	return count
}
