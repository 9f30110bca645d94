package arrange

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// Sort is a stable sort of any number of rows.
//
// One writer takes rows until the sort is Primed: they are the sample by which the buckets are chosen.
// Then writers take the rest side by side, and Finish cuts further those buckets that turned out too large.
// Each piece is a few neighbouring buckets.
type Sort struct {
	*Layout
	expectedRows int64
	primed       bool
	bucketing    *bucketing // nil if the sample says nothing of the rest
	coders       []coder

	mutex   sync.Mutex
	workers []*worker
	buffers []*vector.Batch
	runs    []*run
	account *memory.Account
	file    *spill.File

	leaves   []leaf
	nextLeaf atomic.Int64
}

// NewSort returns an empty sort, which the caller must close. The estimate of the rows to come may be far off.
func NewSort(layout *Layout, expectedRows int64) *Sort {
	return &Sort{
		Layout: layout, expectedRows: expectedRows,
		coders: make([]coder, len(layout.Columns)), account: layout.Memory.Account("a sort"),
	}
}

// worker is the buffers of one goroutine.
type worker struct {
	sort            *Sort
	staged, decoded *vector.Batch
	morsel          int       // of the staged rows
	width           int64     // of the staged rows, once none shares its text with another
	recoders        []recoder // for each column, in a writer
	*scratch
}

// scratch is the buffers that outlive a statement.
type scratch struct {
	outer, inner classifier
	sorter       order.Sorter
	runs         order.Runs
	places       []int32
	encoded      []byte
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func (s *Sort) newWorker() *worker {
	w := &worker{sort: s, staged: vector.NewBatch(s.Columns), scratch: scratchPool.Get().(*scratch)}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.workers = append(s.workers, w)
	return w
}

func (s *Sort) dismissWorkers() {
	for _, w := range s.workers {
		recycle(w.staged)
		scratchPool.Put(w.scratch)
	}
	s.workers = nil
}

// Writer takes the rows that one goroutine reads.
type Writer struct{ *worker }

// NewWriter returns a writer.
func (s *Sort) NewWriter() Writer {
	w := s.newWorker()
	w.recoders = make([]recoder, len(s.Columns))
	return Writer{w}
}

// Primed reports whether the sort has its sample, so that more than one writer may work.
func (s *Sort) Primed() bool { return s.primed }

// Prime takes as the sample what the first writer holds now, unless the sort is primed already.
func (s *Sort) Prime() {
	if !s.primed {
		s.primed, s.bucketing = true, s.workers[0].firstBucketing()
	}
}

// Add takes the next batch of a morsel.
func (w Writer) Add(morsel int, batch *vector.Batch) error {
	if morsel != w.morsel {
		if err := w.flush(); err != nil {
			return err
		}
	}
	w.morsel = morsel
	for from := 0; from < batch.Len; from += w.sort.BlockRows {
		to := min(from+w.sort.BlockRows, batch.Len)
		if err := appendRange(w.staged, batch, from, to); err != nil {
			return err
		}
		w.width += batch.UncodedWidth(from, to)
		if w.sort.full(w.staged) || w.width >= w.sort.bufferBytes() {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) flush() error {
	s := w.sort
	if w.staged.Len == 0 {
		return nil
	}
	s.Prime()
	r, err := w.scatter(w.morsel, s.bucketing)
	if err != nil {
		return err
	}
	r.size, w.width = max(r.size, w.width), 0
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.runs = append(s.runs, r)
	return nil
}

// keepInMemory charges a run to the budget, unless that would leave the rest of the statement too little.
func (s *Sort) keepInMemory(r *run) bool {
	size, limit := r.rows.Footprint(), s.Memory.Limit()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	held := s.account.Held() + size
	if held > limit/3 || s.Memory.Free()-size < limit/2 || !s.account.TryHold(held) {
		return false
	}
	r.charged = size
	return true
}

func (s *Sort) free(runs []*run) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, r := range runs {
		recycle(r.rows)
		s.account.TryHold(s.account.Held() - r.charged)
		r.rows, r.charged = nil, 0
	}
}

func (s *Sort) spillFile() (_ *spill.File, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		s.file, err = spill.Create(s.TempDir)
	}
	return s.file, err
}

// Parallel runs numbered tasks side by side, on workers numbered below the layout's Threads.
type Parallel func(tasks int, do func(worker, task int) error) error

// Finish ends the input, and plans the pieces.
func (s *Sort) Finish(parallel Parallel) error {
	s.primed = true
	writers := slices.DeleteFunc(slices.Clone(s.workers), func(w *worker) bool { return w.staged.Len == 0 })
	if err := parallel(len(writers), func(_, task int) error { return writers[task].flush() }); err != nil {
		return err
	}
	slices.SortStableFunc(s.runs, func(a, b *run) int { return cmp.Compare(a.morsel, b.morsel) })
	for i := range s.coders {
		s.coders[i].finish()
	}
	s.dismissWorkers()
	defer s.dismissWorkers()
	if err := s.newWorker().recutClusters(); err != nil {
		return err
	}
	return newPlanner(s, parallel).addLevel(s.runs, s.bucketing, 0)
}

// Pieces returns the number of pieces, each of which is a morsel.
func (s *Sort) Pieces() int { return len(s.leaves) }

// SpilledBytes returns how much has been written to disk.
func (s *Sort) SpilledBytes() int64 {
	if s.file == nil {
		return 0
	}
	return s.file.Size()
}

// NewFeed returns a feed of the sorted rows. It is safe for concurrent use.
func (s *Sort) NewFeed() Feed { return &sortFeed{worker: s.newWorker()} }

// NewBuffer returns an empty batch for a feed to fill, which is valid until the sort is closed. It is safe for concurrent use.
func (s *Sort) NewBuffer() *vector.Batch {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.buffers = append(s.buffers, vector.NewBatch(s.Columns))
	return s.buffers[len(s.buffers)-1]
}

// Close frees the sort's memory and its file.
func (s *Sort) Close() error {
	s.dismissWorkers()
	recycle(s.buffers...)
	s.free(s.runs)
	return s.file.Close()
}

type sortFeed struct {
	*worker
	leaf leaf
}

func (f *sortFeed) Claim() (int, bool, error) {
	number := int(f.sort.nextLeaf.Add(1) - 1)
	if number >= len(f.sort.leaves) {
		return 0, false, nil
	}
	f.leaf = f.sort.leaves[number]
	return number, true, nil
}

func (f *sortFeed) Fill(rows *vector.Batch) (Ending, error) {
	inOrder, err := f.loadLeaf(f.leaf)
	if err != nil {
		return f.leaf.ending, err
	}
	if !inOrder {
		if places, moved := f.sorter.Sort(f.staged.Cols, f.staged.Len, f.leaf.keys); moved {
			Reserve(rows, len(places))
			return f.leaf.ending, rows.AppendRows(f.staged, places)
		}
	}
	*rows, *f.staged = *f.staged, *rows
	return f.leaf.ending, nil
}
