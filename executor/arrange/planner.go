package arrange

import (
	"errors"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// leaf is the rows of one piece.
type leaf struct {
	part
	keys   []order.Key // that they still have to be sorted by
	ending Ending
}

// planner turns buckets into leaves: it joins small ones, and scatters large ones again.
type planner struct {
	*Sort
	parallel Parallel
	crew     []*worker
	// A leaf should have leafRows, and may have mostRows, since sorting it out of the cache beats scattering it again.
	leafRows, mostRows int
}

const samplesPerPart = 32

func newPlanner(s *Sort, parallel Parallel) *planner {
	p := &planner{Sort: s, parallel: parallel, crew: make([]*worker, s.Threads)}
	var rows, bytes int64
	for _, r := range s.runs {
		rows += int64(r.starts[len(r.starts)-1])
		bytes += r.size
	}
	rowBytes := bytes/max(rows, 1) + order.SorterRowBytes
	p.mostRows = int(max(min(s.mostLeafRows(rows), s.workingBytes()/rowBytes), 2))
	p.leafRows = min(s.BlockRows, p.mostRows/2)
	return p
}

// mostLeafRows returns how large a leaf of a sort of so many rows may be, if memory allows.
func (l *Layout) mostLeafRows(rows int64) int64 {
	const fewestLeaves, fewestBlocks, mostBlocks = 16, 4, 32
	block := int64(l.BlockRows)
	return min(max(rows/fewestLeaves, fewestBlocks*block), mostBlocks*block)
}

func (p *planner) worker(number int) *worker {
	if p.crew[number] == nil {
		p.crew[number] = p.newWorker()
	}
	return p.crew[number]
}

func partsFor(rows int64, rowsPerPart int) int {
	return int(min(rows/int64(rowsPerPart)+2, mostBuckets))
}

// sampleRows appends about count rows out of n: one from each of as many equal stretches, at irregular places.
func sampleRows(rows []int32, n, count int) []int32 {
	stride, state := max(n/max(count, 1), 1), uint64(n)
	for first := 0; first+stride <= n; first += stride {
		state = state*6364136223846793005 + 1442695040888963407
		rows = append(rows, int32(first+int(state>>33)%stride))
	}
	return rows
}

// addLevel adds the leaves of runs whose rows agree on the keys before the given one, which b has cut if there is a b.
func (p *planner) addLevel(runs []*run, b *bucketing, key int) error {
	buckets := 1
	if b != nil {
		buckets = b.count()
	}
	counts := make([]int64, buckets)
	for _, r := range runs {
		for bucket := range counts {
			counts[bucket] += int64(r.starts[bucket+1] - r.starts[bucket])
		}
	}
	var to int
	for from := 0; from < buckets; from = to {
		rows := counts[from]
		for to = from + 1; to < buckets && rows > 0 && rows+counts[to]/2 <= int64(p.leafRows); to++ {
			rows += counts[to]
		}
		rest, next := part{runs, from, to}, key
		if b != nil {
			next += b.keysShared(from, to)
		}
		switch {
		case rows == 0:
			continue
		case rows <= int64(p.mostRows) || to > from+1:
			p.leaves = append(p.leaves, leaf{rest, p.Keys[next:], MorselEnds})
		default:
			if err := p.addLarge(rest, rows, next, b == nil); err != nil {
				return err
			}
		}
		if b == nil || key+b.keysSharedAcross(to) < p.PartitionKeys {
			p.leaves[len(p.leaves)-1].ending = PartitionEnds
		}
	}
	return nil
}

// addLarge adds the leaves of one bucket whose rows agree on the keys before the given one.
func (p *planner) addLarge(bucket part, rows int64, key int, ownsRuns bool) error {
	portions := bucket.divide(min(4*p.BlockRows, p.mostRows))
	if key == len(p.Keys) {
		p.addInOrder(bucket)
		return nil
	}
	switch inOrder, err := p.inOrder(portions, p.Keys[key:]); {
	case err != nil:
		return err
	case inOrder:
		p.addInOrder(bucket)
		return nil
	}
	s, key, err := p.chooseSplitter(portions, rows, key)
	if err != nil {
		return err
	}
	runs, b := make([]*run, len(portions)), newBucketing(s, nil, nil)
	err = p.parallel(len(portions), func(worker, task int) (err error) {
		w := p.worker(worker)
		if err := w.load(portions[task]); err != nil {
			return err
		}
		if ownsRuns {
			p.free(portions[task].runs)
		}
		runs[task], err = w.scatter(task, b)
		return err
	})
	if err != nil {
		return err
	}
	p.runs = append(p.runs, runs...)
	return p.addLevel(runs, b, key)
}

func (p *planner) addInOrder(bucket part) {
	for _, portion := range bucket.divide(p.leafRows) {
		p.leaves = append(p.leaves, leaf{part: portion, ending: MorselEnds})
	}
}

func (p *planner) inOrder(portions []part, keys []order.Key) (bool, error) {
	check := OrderCheck{Keys: keys}
	err := p.parallel(len(portions), func(worker, task int) error {
		w := p.worker(worker)
		if err := w.load(portions[task]); err != nil {
			return err
		}
		return check.Add(task, w.staged, &w.runs)
	})
	if errors.Is(err, ErrOutOfOrder) {
		return false, nil
	}
	return err == nil, err
}

// chooseSplitter samples all the portions. It passes over a key that is the same in every row, and returns the one it cuts.
func (p *planner) chooseSplitter(portions []part, rows int64, key int) (*splitter, int, error) {
	parts := partsFor(rows, p.leafRows)
	samples, varying := make([]*vector.Batch, len(portions)), make([]int, len(portions))
	err := p.parallel(len(portions), func(worker, task int) error {
		w := p.worker(worker)
		if err := w.load(portions[task]); err != nil {
			return err
		}
		for varying[task] = key; varying[task] < len(p.Keys)-1 && allEqual(w.staged.Cols[p.Keys[varying[task]].Column]); {
			varying[task]++
		}
		w.places = sampleRows(w.places[:0], w.staged.Len, int(int64(samplesPerPart*parts)*int64(w.staged.Len)/rows))
		samples[task] = vector.NewBatch(p.Columns)
		for _, k := range p.Keys[key : varying[task]+1] {
			if column := samples[task].Cols[k.Column]; column.Len() == 0 {
				if err := column.AppendRows(w.staged.Cols[k.Column], w.places); err != nil {
					return err
				}
			}
		}
		return nil
	})
	for ; err == nil; key++ {
		column := p.Keys[key].Column
		sample, varies := vector.New(p.Columns[column]), false
		for task := 0; task < len(samples) && err == nil; task++ {
			varies, err = varies || varying[task] == key, sample.Append(samples[task].Cols[column])
		}
		if err == nil && (varies || !allEqual(sample)) {
			return newSplitter(p.Keys[key], sample, parts), key, nil
		}
	}
	return nil, 0, err
}

func allEqual(v *vector.Vector) bool {
	for row := 1; row < v.Len(); row++ {
		same := v.Data[row] == v.Data[0] && v.High == nil && v.IsNull(row) == v.IsNull(0)
		if !same && vector.Compare(v, 0, v, row) != 0 {
			return false
		}
	}
	return true
}
