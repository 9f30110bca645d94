package arrange

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/order/ordertest"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/window"
)

// input is random morsels of one batch each. The last column numbers the rows.
type input struct {
	*Layout
	morsels []*vector.Batch
	all     *vector.Batch
	sorted  []int32
}

func randomInput(t *testing.T, r *rand.Rand) *input {
	width := 1 + r.IntN(3)
	layout := &Layout{
		Keys: ordertest.RandomKeys(r, width), PartitionKeys: r.IntN(width + 1), BlockRows: 1 + r.IntN(30), Threads: 1 + r.IntN(4),
		Memory: memory.NewBudget([]int64{1 << 30, 200 << 10}[r.IntN(2)]), TempDir: t.TempDir(),
	}
	var shapes []ordertest.Shape
	for range width {
		shapes = append(shapes, ordertest.RandomShape(r, ordertest.Types[r.IntN(len(ordertest.Types))]))
		layout.Columns = append(layout.Columns, shapes[len(shapes)-1].Type)
	}
	layout.Columns = append(layout.Columns, types.Int8)
	in := &input{Layout: layout, all: vector.NewBatch(layout.Columns)}
	clustered := r.IntN(3) == 0
	for range r.IntN(25) {
		batch, numbers := &vector.Batch{Len: r.IntN(150)}, vector.New(types.Int8)
		for _, shape := range shapes {
			batch.Cols = append(batch.Cols, shape.Column(r, batch.Len))
		}
		if key := layout.Keys[0].Column; clustered {
			batch.Cols[key] = inClusters(r, batch.Cols[key])
		}
		for row := range batch.Len {
			numbers.Data = append(numbers.Data, int64(in.all.Len+row))
		}
		batch.Cols = append(batch.Cols, numbers)
		in.morsels = append(in.morsels, batch)
		require.NoError(t, in.all.Append(batch))
	}
	in.sorted = ordertest.SortPlainly(in.all, in.Keys)
	return in
}

// inClusters repeats each of a few of a column's values many times in a row.
func inClusters(r *rand.Rand, v *vector.Vector) *vector.Vector {
	rows := make([]int32, v.Len())
	for row := 1; row < len(rows); row++ {
		rows[row] = rows[row-1] + int32(vector.BoolLane(r.IntN(20) == 0))
	}
	repeated := vector.New(v.Type)
	repeated.Gather(v, rows)
	return repeated
}

// presort deals the rows out to the morsels anew, in order.
func (in *input) presort() {
	rest := in.sorted
	for _, batch := range in.morsels {
		batch.Gather(in.all, rest[:batch.Len])
		rest = rest[batch.Len:]
	}
}

// partitions prints the rows of each partition, in order.
func (in *input) partitions() (partitions [][]string) {
	sorted := vector.NewBatch(in.Columns)
	sorted.Gather(in.all, in.sorted)
	for row, text := range ordertest.Texts(sorted.Cols...) {
		if row == 0 || order.CompareRows(in.Keys[:in.PartitionKeys], sorted.Cols, row-1, sorted.Cols, row) != 0 {
			partitions = append(partitions, nil)
		}
		partitions[len(partitions)-1] = append(partitions[len(partitions)-1], text)
	}
	return partitions
}

func (in *input) parallel(tasks int, do func(worker, task int) error) error {
	var next atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, in.Threads)
	for worker := range errs {
		group.Go(func() {
			for task := int(next.Add(1) - 1); task < tasks && errs[worker] == nil; task = int(next.Add(1) - 1) {
				errs[worker] = do(worker, task)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// read collects the partitions with several readers, each of which keeps a few rows of an open block.
func (in *input) read(ctx context.Context, newFeed func() Feed) ([][]string, error) {
	blocks := NewBlocks(in.Layout, in.Threads, in.Threads, func() (Feed, error) { return newFeed(), nil })
	defer blocks.Close()
	var mutex sync.Mutex
	shares := map[int][][]string{}
	err := in.parallel(in.Threads, func(int, int) error {
		reader := blocks.NewReader(ctx)
		for number, ok := reader.Claim(); ok; number, ok = reader.Claim() {
			partitions, err := readShare(reader)
			mutex.Lock()
			shares[number] = partitions
			mutex.Unlock()
			if err != nil {
				return err
			}
		}
		return nil
	})
	var partitions [][]string
	for _, number := range slices.Sorted(maps.Keys(shares)) {
		partitions = append(partitions, shares[number]...)
	}
	return partitions, err
}

func readShare(reader *Reader) (partitions [][]string, _ error) {
	for keep, kept := 0, 0; ; {
		block, ok, err := reader.Next(keep)
		if !ok {
			return partitions, err
		}
		texts := ordertest.Texts(block.Rows.Cols...)
		for i, start := range block.Starts[:len(block.Starts)-1] {
			if !block.Continued {
				partitions, kept = append(partitions, nil), 0
			}
			last := &partitions[len(partitions)-1]
			*last = append((*last)[:len(*last)-kept], texts[start:block.Starts[i+1]]...)
		}
		kept = min(len(texts)%4, len(texts))
		keep = len(texts) - kept
	}
}

type testCursor struct {
	morsels []*vector.Batch
	next    *atomic.Int64
	rest    *vector.Batch
	from    int
	failAt  *vector.Batch
}

var errBroken = errors.New("broken morsel")

func (c *testCursor) Claim() (int, bool, error) {
	morsel := int(c.next.Add(1) - 1)
	if morsel >= len(c.morsels) {
		return 0, false, nil
	}
	c.rest, c.from = c.morsels[morsel], 0
	return morsel, true, nil
}

func (c *testCursor) Next() (*vector.Batch, error) {
	if c.rest == c.failAt {
		return nil, errBroken
	}
	if c.from == c.rest.Len {
		return nil, nil
	}
	view := vector.NewBatch(c.rest.Types())
	view.View(c.rest, c.from, min(c.from+7, c.rest.Len))
	c.from += view.Len
	return view, nil
}

func (in *input) feeds(failAt *vector.Batch) func() Feed {
	next := new(atomic.Int64)
	return func() Feed { return in.NewFeed(&testCursor{morsels: in.morsels, next: next, failAt: failAt}) }
}

func TestOrderedInputStreams(t *testing.T) {
	for seed := range uint64(100) {
		in := randomInput(t, rand.New(rand.NewPCG(seed, 0)))
		in.presort()
		got, err := in.read(t.Context(), in.feeds(nil))
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, in.partitions(), got, "seed %d", seed)
		require.Zero(t, in.Memory.Used())

		if len(in.morsels) > 0 {
			_, err = in.read(t.Context(), in.feeds(in.morsels[int(seed)%len(in.morsels)]))
			require.ErrorIs(t, err, errBroken, "seed %d", seed)
			require.Zero(t, in.Memory.Used())
		}
	}
}

func TestPartsBetweenSeamsSeeTheirNeighbours(t *testing.T) {
	cuts := 0
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 3))
		in := randomInput(t, r)
		in.presort()
		seams := &window.Seams{Behind: 1 + r.IntN(3), Ahead: r.IntN(3)}
		seams.NewFinder = func() (window.SeamFinder, error) {
			return func(rows *vector.Batch) (int, bool, error) {
				for row := seams.Behind; row < rows.Len-seams.Ahead; row++ {
					if rows.Cols[len(rows.Cols)-1].Data[row]%9 == 0 {
						return row, true, nil
					}
				}
				return 0, false, nil
			}, nil
		}
		in.Seams = seams
		parts, err := in.read(t.Context(), in.feeds(nil))
		require.NoError(t, err, "seed %d", seed)

		for _, want := range in.partitions() {
			for from := 0; ; cuts++ {
				part := parts[0]
				parts = parts[1:]
				require.Equal(t, want[from:from+len(part)], part, "seed %d", seed)
				if from+len(part) == len(want) {
					break
				}
				from += len(part) - seams.Ahead - seams.Behind
			}
		}
		require.Empty(t, parts, "seed %d", seed)
	}
	require.Greater(t, cuts, 100)
}

func TestSortIsStableInMemoryAndOnDisk(t *testing.T) {
	spilled := 0
	for seed := range uint64(200) {
		in := randomInput(t, rand.New(rand.NewPCG(seed, 1)))
		if seed%5 == 0 {
			in.presort()
		}
		s := NewSort(in.Layout, int64(seed*10))
		writers, morsel := []Writer{s.NewWriter()}, 0
		for ; morsel < len(in.morsels) && !s.Primed(); morsel++ {
			require.NoError(t, writers[0].Add(morsel, in.morsels[morsel]))
		}
		for len(writers) < in.Threads {
			writers = append(writers, s.NewWriter())
		}
		require.NoError(t, in.parallel(len(in.morsels)-morsel, func(worker, task int) error {
			return writers[worker].Add(morsel+task, in.morsels[morsel+task])
		}))
		require.NoError(t, s.Finish(in.parallel))
		got, err := in.read(t.Context(), s.NewFeed)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, in.partitions(), got, "seed %d", seed)
		if s.SpilledBytes() > 0 {
			spilled++
		}
		require.NoError(t, s.Close())
		require.Zero(t, in.Memory.Used())
	}
	require.Greater(t, spilled, 10)
}

func TestTopKeepsTheFirstRows(t *testing.T) {
	for seed := range uint64(100) {
		in := randomInput(t, rand.New(rand.NewPCG(seed, 2)))
		in.Memory = nil
		limit := 1 + int(seed%50)
		tops := []*Top{NewTop(in.Layout, limit), NewTop(in.Layout, limit)}
		for morsel, batch := range in.morsels {
			require.NoError(t, tops[(morsel+1)%2].Add(morsel, batch))
		}
		got, err := tops[0].Finish(tops[1:])
		require.NoError(t, err)
		want := vector.NewBatch(in.Columns)
		want.Gather(in.all, in.sorted[:min(limit, len(in.sorted))])
		require.Equal(t, ordertest.Texts(want.Cols...), ordertest.Texts(got.Cols...), "seed %d", seed)
	}
}

func TestOrderCheckComparesMorselsInAnyOrder(t *testing.T) {
	for _, c := range []struct {
		morsels [][]int64
		inOrder bool
	}{
		{[][]int64{{1, 2}, {2, 3}, {4}}, true},
		{[][]int64{{1, 3}, {2, 3}, {4}}, false},
		{[][]int64{{1, 2}, {2, 5}, {4}}, false},
		{[][]int64{{1, 2}, {3, 2}, {4}}, false},
	} {
		for _, arrival := range [][]int{{0, 1, 2}, {2, 1, 0}, {0, 2, 1}} {
			check := OrderCheck{Keys: order.Ascending(1)}
			var err error
			for _, morsel := range arrival {
				column := &vector.Vector{Type: types.Int8, Data: c.morsels[morsel]}
				err = errors.Join(err, check.Add(morsel, &vector.Batch{Cols: []*vector.Vector{column}, Len: column.Len()}, new(order.Runs)))
			}
			require.Equal(t, c.inOrder, err == nil, "%v in the order %v", c.morsels, arrival)
		}
	}
}

func TestAWaitingReaderIsCancelled(t *testing.T) {
	layout := &Layout{Columns: []types.Type{types.Int8}, BlockRows: 1, Threads: 2}
	column := &vector.Vector{Type: types.Int8, Data: []int64{1}}
	in := &input{Layout: layout, morsels: slices.Repeat([]*vector.Batch{{Cols: []*vector.Vector{column}, Len: 1}}, 100)}
	newFeed := in.feeds(nil)
	blocks := NewBlocks(layout, 2, 2, func() (Feed, error) { return newFeed(), nil })
	defer blocks.Close()
	// The only partition belongs to a reader that never reads, so the second share never comes.
	blocks.NewReader(t.Context()).Claim()
	ctx, cancel := context.WithCancel(t.Context())
	waiting := blocks.NewReader(ctx)
	waiting.Claim()
	go cancel()
	_, _, err := waiting.Next(0)
	require.ErrorIs(t, err, context.Canceled)
}
