package arrange

import (
	"cmp"

	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// run is consecutive rows of the input, regrouped by bucket. A bucket's rows are thus a slice of each run,
// and reading those in the order of the runs keeps ties in input order.
type run struct {
	morsel int
	size   int64
	starts []int32 // the first row of each bucket, and then the number of rows

	rows    *vector.Batch // nil if the run is on disk
	charged int64

	offsets []int64              // in the file, of each bucket and of the end
	dicts   []*vector.Dictionary // of the columns whose codes are on disk
	// clusters, if set, tells where each bucket's rows are, since they were not moved together.
	clusters    []cluster
	clusteredBy order.Key
}

// part is some of the rows of a list of runs.
type part struct {
	runs     []*run
	from, to int // buckets
}

func (p part) rowsIn(r *run) int { return int(r.starts[p.to] - r.starts[p.from]) }

func (p part) rows() (total int64) {
	for _, r := range p.runs {
		total += int64(p.rowsIn(r))
	}
	return total
}

// divide cuts p between runs into parts of about the given number of rows.
func (p part) divide(rows int) (parts []part) {
	first, filled := 0, 0
	for i, r := range p.runs {
		filled += p.rowsIn(r)
		if filled >= rows || i == len(p.runs)-1 && filled > 0 {
			parts = append(parts, part{p.runs[first : i+1], p.from, p.to})
			first, filled = i+1, 0
		}
	}
	return parts
}

// scatter makes a run of the staged rows. Without a bucketing it has one bucket.
func (w *worker) scatter(morsel int, b *bucketing) (*run, error) {
	staged := w.staged
	r := &run{morsel: morsel, size: contentBytes(staged), starts: []int32{0, int32(staged.Len)}}
	w.unifyDictionaries()
	r.rows = vector.NewBatch(w.sort.Columns)
	if b == nil || w.indexClusters(r, b) {
		r.rows, w.staged = staged, r.rows
		Reserve(w.staged, staged.Len) // the next run will be as long, and growing would copy it
	} else {
		r.starts = w.groupByBucket(w.classify(b), b.count())
		Reserve(r.rows, staged.Len)
		for i, column := range r.rows.Cols {
			column.Bytes = make([]byte, 0, len(staged.Cols[i].Bytes))
		}
		if err := r.rows.AppendRows(staged, w.places); err != nil {
			return nil, err
		}
	}
	w.staged.Reset()
	if w.sort.keepInMemory(r) {
		return r, nil
	}
	return r, w.spill(r)
}

// groupByBucket lists the rows in w.places bucket by bucket, and returns where each bucket starts.
func (w *worker) groupByBucket(buckets []uint16, count int) []int32 {
	starts := make([]int32, count+2)
	for _, bucket := range buckets {
		starts[int(bucket)+2]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	w.places = vector.Sized(w.places, len(buckets))
	places, next := w.places, starts[1:]
	for row, bucket := range buckets {
		place := next[bucket]
		places[place], next[bucket] = int32(row), place+1
	}
	return starts[:count+1]
}

// spill moves a run to disk, where its coded columns are integers.
func (w *worker) spill(r *run) error {
	r.dicts, r.offsets = make([]*vector.Dictionary, len(r.rows.Cols)), make([]int64, len(r.starts))
	for i, column := range r.rows.Cols {
		r.dicts[i] = column.Dict
		if column.Dict != nil {
			column.Type, column.Dict = types.Int8, nil
		}
	}
	w.encoded = w.encoded[:0]
	for bucket := range len(r.starts) - 1 {
		for from, to := range r.ranges(bucket, bucket+1) {
			w.encoded = spill.Encode(w.encoded, r.rows, from, to)
		}
		r.offsets[bucket+1] = int64(len(w.encoded))
	}
	recycle(r.rows)
	r.rows, r.clusters = nil, nil
	file, err := w.sort.spillFile()
	if err != nil {
		return err
	}
	base, err := file.Append(w.encoded)
	for i := range r.offsets {
		r.offsets[i] += base
	}
	return err
}

// load replaces the staged rows by those of a part.
func (w *worker) load(p part) error {
	w.staged.Reset()
	Reserve(w.staged, int(p.rows()))
	for _, r := range p.runs {
		var err error
		switch {
		case p.rowsIn(r) == 0:
		case r.rows != nil:
			for from, to := range r.ranges(p.from, p.to) {
				err = cmp.Or(err, w.staged.AppendRange(r.rows, from, to))
			}
		default:
			err = w.loadSpilled(r, r.offsets[p.from], r.offsets[p.to])
		}
		if err != nil {
			return err
		}
	}
	w.sortStagedCodes()
	return nil
}

func (w *worker) sortStagedCodes() {
	for i, column := range w.staged.Cols {
		w.sort.coders[i].sortCodes(column)
	}
}

func (w *worker) loadSpilled(r *run, from, to int64) error {
	w.encoded = vector.Sized(w.encoded, int(to-from))
	if err := w.sort.file.Read(w.encoded, from); err != nil {
		return err
	}
	if w.decoded == nil {
		w.decoded = vector.NewBatch(w.sort.Columns)
	}
	for rest := w.encoded; len(rest) > 0; {
		for i, column := range w.decoded.Cols {
			column.Type = w.sort.Columns[i]
			if r.dicts[i] != nil {
				column.Type = types.Int8
			}
		}
		rest = spill.Decode(w.decoded, rest)
		for i, column := range w.decoded.Cols {
			column.Type, column.Dict = w.sort.Columns[i], r.dicts[i]
		}
		if err := w.staged.Append(w.decoded); err != nil {
			return err
		}
	}
	return nil
}
