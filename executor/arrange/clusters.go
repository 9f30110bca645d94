package arrange

import (
	"cmp"
	"iter"
	"slices"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// Rows often arrive key by key, but with the keys in no order: one session after another, each under a random id.
// Then a sort need only look at the first row of each such cluster, and can move the cluster in one copy.

// cluster is neighbouring rows with one value of a key.
type cluster struct {
	from, to int32
	bucket   uint16
}

// shortestClusters is the mean length below which moving single rows is faster.
const shortestClusters = 16

// findClusters returns the clusters of a key's column and the value of each, or nil if they are too short.
func (w *worker) findClusters(key *vector.Vector) (clusters []cluster, values *vector.Vector) {
	// The first rows may have a few more clusters than their share, so that one short cluster does not decide.
	const spareClusters = 8
	if w.sort.NoClusters || key.Len() == 0 || key.High != nil || key.Scales != nil || key.HasNulls() {
		return nil, nil
	}
	w.places = append(w.places[:0], 0)
	previous := key.Data[0]
	for row, lane := range key.Data {
		if lane == previous {
			continue
		}
		if len(w.places) > row/shortestClusters+spareClusters {
			return nil, nil
		}
		w.places, previous = append(w.places, int32(row)), lane
	}
	values = vector.New(key.Type)
	values.Gather(key, w.places)
	w.places = append(w.places, int32(key.Len()))
	clusters = make([]cluster, values.Len())
	for i := range clusters {
		clusters[i] = cluster{from: w.places[i], to: w.places[i+1]}
	}
	return clusters, values
}

// indexClusters lists the staged rows' clusters bucket by bucket in r, and reports whether it could. No row moves.
func (w *worker) indexClusters(r *run, b *bucketing) bool {
	if b.inner != nil {
		return false
	}
	clusters, values := w.findClusters(w.staged.Cols[b.outer.key.Column])
	if clusters == nil {
		return false
	}
	r.clusters, r.clusteredBy = clusters, b.outer.key
	w.placeClusters(r, values, b)
	return true
}

// placeClusters puts a run's clusters, which have the given values, in the order of their buckets.
func (w *worker) placeClusters(r *run, values *vector.Vector, b *bucketing) {
	r.starts = make([]int32, b.count()+1)
	for i, bucket := range w.outer.classify(b.outer, values, w.sort.coders[b.outer.key.Column].entries(values.Dict)) {
		r.clusters[i].bucket = bucket
		r.starts[bucket+1] += r.clusters[i].to - r.clusters[i].from
	}
	for bucket := range b.count() {
		r.starts[bucket+1] += r.starts[bucket]
	}
	// Clusters of one value must stay in the order of their arrival.
	slices.SortFunc(r.clusters, func(a, b cluster) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.from, b.from)) })
}

// recutClusters chooses the buckets anew if all rows are in clusters. The first rows had few values to choose by,
// which makes uneven buckets, and to change them costs nothing while no row has moved.
func (w *worker) recutClusters() error {
	s := w.sort
	if len(s.runs) == 0 || slices.ContainsFunc(s.runs, func(r *run) bool { return r.clusters == nil }) {
		return nil
	}
	key, rows := s.Keys[0], part{s.runs, 0, s.bucketing.count()}.rows()
	parts := partsFor(rows, s.BlockRows)
	sample := vector.New(s.Columns[key.Column])
	for _, r := range s.runs {
		w.places = sampleRows(w.places[:0], r.rows.Len, int(int64(samplesPerPart*parts)*int64(r.rows.Len)/rows))
		if err := sample.AppendRows(r.rows.Cols[key.Column], w.places); err != nil {
			return err
		}
	}
	s.bucketing = newBucketing(newSplitter(key, sample, parts), nil, nil)
	values := vector.New(sample.Type)
	for _, r := range s.runs {
		w.places = w.places[:0]
		for _, c := range r.clusters {
			w.places = append(w.places, c.from)
		}
		values.Gather(r.rows.Cols[key.Column], w.places)
		w.placeClusters(r, values, s.bucketing)
	}
	return nil
}

// ranges yields the stretches of a run's rows that make up some buckets. None is empty.
func (r *run) ranges(fromBucket, toBucket int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if r.clusters == nil && r.starts[fromBucket] < r.starts[toBucket] {
			yield(int(r.starts[fromBucket]), int(r.starts[toBucket]))
		}
		first, _ := slices.BinarySearchFunc(r.clusters, fromBucket, func(c cluster, bucket int) int { return int(c.bucket) - bucket })
		for _, c := range r.clusters[first:] {
			if int(c.bucket) >= toBucket || !yield(int(c.from), int(c.to)) {
				return
			}
		}
	}
}

// loadByClusters is load that puts whole clusters in the order of their key. It reports false if some rows are in none.
func (w *worker) loadByClusters(p part) (bool, error) {
	if slices.ContainsFunc(p.runs, func(r *run) bool { return r.clusters == nil && p.rowsIn(r) > 0 }) {
		return false, nil
	}
	type stretch struct {
		rows     *vector.Batch
		from, to int
	}
	var stretches []stretch
	key := p.runs[slices.IndexFunc(p.runs, func(r *run) bool { return p.rowsIn(r) > 0 })].clusteredBy
	values := vector.New(w.sort.Columns[key.Column])
	for _, r := range p.runs {
		for from, to := range r.ranges(p.from, p.to) {
			stretches = append(stretches, stretch{r.rows, from, to})
			if err := values.AppendRange(r.rows.Cols[key.Column], from, from+1); err != nil {
				return false, err
			}
		}
	}
	w.sort.coders[key.Column].sortCodes(values)
	places, _ := w.sorter.Sort([]*vector.Vector{values}, values.Len(), []order.Key{{Direction: key.Direction}})
	w.staged.Reset()
	Reserve(w.staged, int(p.rows()))
	for _, place := range places {
		if err := w.staged.AppendRange(stretches[place].rows, stretches[place].from, stretches[place].to); err != nil {
			return false, err
		}
	}
	w.sortStagedCodes()
	return true, nil
}

// loadLeaf is load that reports whether the rows are known to be in order.
func (w *worker) loadLeaf(l leaf) (inOrder bool, err error) {
	if len(l.keys) == 0 {
		return true, w.load(l.part)
	}
	loaded, err := w.loadByClusters(l.part)
	switch {
	case err != nil:
		return false, err
	case !loaded:
		return false, w.load(l.part)
	}
	return w.runs.InOrder(w.staged.Cols, w.staged.Len, l.keys), nil
}
