package buffer

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

// stamps is a source whose pages hold one number each: their own, until another is written.
type stamps struct {
	mu                 sync.Mutex
	written            map[PageNo]uint64
	reads              atomic.Int64
	readErr, writeErr  error
	writeStarted, gate chan struct{} // if set, a write reports itself and then waits
}

func (s *stamps) ReadPage(no PageNo, page []byte) error {
	s.reads.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	stamp, found := s.written[no]
	if !found {
		stamp = uint64(no)
	}
	binary.LittleEndian.PutUint64(page, stamp)
	return s.readErr
}

func (s *stamps) WritePage(no PageNo, page []byte) error {
	if s.gate != nil {
		s.writeStarted <- struct{}{}
		<-s.gate
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writeErr == nil {
		s.written[no] = binary.LittleEndian.Uint64(page)
	}
	return s.writeErr
}

func stamp(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }

func openPool(tb testing.TB, config Config) (*Pool, *File, *stamps) {
	tb.Helper()
	pool, err := Open(config)
	require.NoError(tb, err)
	tb.Cleanup(pool.Close)
	source := &stamps{written: map[PageNo]uint64{}}
	return pool, pool.Register(source), source
}

func readStamp(file *File, no PageNo, access Access) (uint64, error) {
	page, err := file.Pin(no, access)
	if err != nil {
		return 0, err
	}
	defer page.Unpin()
	return binary.LittleEndian.Uint64(page.Bytes()), nil
}

func scan(tb testing.TB, file *File, from, to int, access Access) {
	tb.Helper()
	for no := from; no < to; no++ {
		if got, err := readStamp(file, PageNo(no), access); err != nil || got != uint64(no) {
			tb.Errorf("page %d holds %d, error %v", no, got, err)
			return
		}
	}
}

func TestOneReaderFillsTheWholePool(t *testing.T) {
	pool, file, source := openPool(t, Config{Size: 203 * PageSize})
	scan(t, file, 0, pool.Buffers(), Access{Owner: 7})
	scan(t, file, 0, pool.Buffers(), Access{Owner: 7})
	assert.EqualValues(t, pool.Buffers(), source.reads.Load())

	require.GreaterOrEqual(t, len(pool.Stats()), minPartitions)
	for _, partition := range pool.Stats() {
		size := int64(partition.Buffers)
		assert.Equal(t, PartitionStats{Node: partition.Node, Buffers: partition.Buffers, Hits: size, Misses: size}, partition)
	}
	contents, err := pool.Contents()
	require.NoError(t, err)
	require.Len(t, contents, pool.Buffers())
	for i, row := range contents {
		assert.Equal(t, CachedPage{Buffer: i, Partition: row.Partition, Node: row.Node, Page: row.Page, Owner: 7, Usage: 2}, row)
	}
}

func TestClockKeepsHotPages(t *testing.T) {
	_, file, source := openPool(t, Config{Size: 256 * PageSize, Heap: true})
	for round := range 50 {
		scan(t, file, 0, 20, Access{})
		scan(t, file, 100+round*20, 120+round*20, Access{})
	}
	assert.EqualValues(t, 20+50*20, source.reads.Load())
}

func TestRingLeavesHotSetInPlace(t *testing.T) {
	pool, file, source := openPool(t, Config{Size: 256 * PageSize, Heap: true})
	assert.Nil(t, pool.RingFor(192))
	scan(t, file, 0, 200, Access{})
	scan(t, file, 1000, 3000, Access{Ring: pool.RingFor(2000)})
	contents, err := pool.Contents()
	require.NoError(t, err)
	assert.Len(t, contents, 200+ringSize)

	source.reads.Store(0)
	scan(t, file, 0, 200, Access{})
	assert.Zero(t, source.reads.Load())
}

func TestAllPinnedIsAnError(t *testing.T) {
	pool, file, _ := openPool(t, Config{Size: 8 * PageSize, Partitions: 2})
	pages := make([]Page, pool.Buffers())
	for i := range pages {
		var err error
		pages[i], err = file.Pin(PageNo(i), Access{})
		require.NoError(t, err)
	}
	_, err := file.Pin(100, Access{})
	require.Error(t, err)
	assert.Equal(t, sqlerr.InsufficientResources, sqlerr.From(err).Code)

	pages[3].Unpin()
	pages[3].Unpin()
	scan(t, file, 100, 110, Access{})
	evicted, err := pool.EvictAll()
	require.NoError(t, err)
	assert.Equal(t, Evicted{Evicted: 1, Skipped: pool.Buffers() - 1}, evicted)
	for i := range pages {
		pages[i].Unpin()
	}
}

func TestDirtyPagesReachTheSource(t *testing.T) {
	pool, file, source := openPool(t, Config{Size: 16 * PageSize, Heap: true})
	for no := range PageNo(40) {
		require.NoError(t, file.Put(no, stamp(1000+uint64(no)), Access{}))
	}
	assert.Len(t, source.written, 40-pool.Buffers())
	file.Discard(39)
	require.NoError(t, file.Flush())
	require.Len(t, source.written, 39)
	for no, got := range source.written {
		assert.EqualValues(t, 1000+no, got)
	}

	require.NoError(t, file.Put(50, stamp(5), Access{}))
	page, err := file.Pin(50, Access{})
	require.NoError(t, err)
	assert.Equal(t, make([]byte, PageSize-8), page.Bytes()[8:])
	page.Unpin()
	evicted, err := pool.EvictAll()
	require.NoError(t, err)
	assert.Equal(t, Evicted{Evicted: pool.Buffers(), Flushed: 1}, evicted)
	assert.EqualValues(t, 5, source.written[50])
}

func TestFailedWriteLosesNothingAndSparesReaders(t *testing.T) {
	pool, file, source := openPool(t, Config{Size: 16 * PageSize, Heap: true})
	source.writeErr = errors.New("disk full")
	for no := range PageNo(pool.Buffers() - 1) {
		require.NoError(t, file.Put(no, stamp(77), Access{}))
	}
	scan(t, file, 100, 150, Access{})
	require.ErrorIs(t, file.Flush(), source.writeErr)
	require.ErrorIs(t, errors.Join(file.Put(20, nil, Access{}), file.Put(21, nil, Access{})), source.writeErr)

	source.writeErr = nil
	require.NoError(t, file.Flush())
	for no := range PageNo(pool.Buffers() - 1) {
		assert.EqualValues(t, 77, source.written[no])
	}
}

type panicking struct{ Source }

func TestFailedReadIsNotCached(t *testing.T) {
	pool, file, source := openPool(t, Config{Size: 4 * PageSize})
	source.readErr = errors.New("bad checksum")
	for range 10 {
		_, err := file.Pin(1, Access{})
		require.ErrorIs(t, err, source.readErr)
		_, err = pool.Register(panicking{}).Pin(1, Access{})
		require.ErrorContains(t, err, "internal error")
	}
	source.readErr = nil
	scan(t, file, 0, 10, Access{})
}

func TestReplacedPageStaysWithItsReaderAndIsThenPoisoned(t *testing.T) {
	_, file, _ := openPool(t, Config{Size: 16 * PageSize, Heap: true})
	old, err := file.Pin(3, Access{})
	require.NoError(t, err)
	require.NoError(t, file.Put(3, stamp(99), Access{}))
	got, err := readStamp(file, 3, Access{})
	require.NoError(t, err)
	assert.EqualValues(t, 99, got)

	stale := old.Bytes()
	assert.Equal(t, stamp(3), stale[:8])
	old.Unpin()
	assert.EqualValues(t, poison, stale[0])
	assert.EqualValues(t, poison, stale[PageSize-1])
}

// A write of a freed page that landed late would overwrite the page's next contents.
func TestDiscardWaitsForWriteInFlight(t *testing.T) {
	_, file, source := openPool(t, Config{Size: 16 * PageSize, Heap: true})
	source.writeStarted, source.gate = make(chan struct{}), make(chan struct{})
	require.NoError(t, file.Put(1, stamp(5), Access{}))
	var group sync.WaitGroup
	group.Go(func() { assert.NoError(t, file.Flush()) })
	<-source.writeStarted
	group.Go(func() {
		file.Discard(1)
		assert.EqualValues(t, 5, source.written[1])
	})
	scan(t, file, 100, 400, Access{})
	close(source.gate)
	group.Wait()
}

func TestClosedFileFreesItsBuffers(t *testing.T) {
	pool, file, source := openPool(t, Config{Size: 16 * PageSize})
	scan(t, file, 0, 5, Access{})
	require.NoError(t, file.Put(9, stamp(1), Access{}))
	file.Close()
	_, err := file.Pin(0, Access{})
	require.Error(t, err)
	require.Error(t, file.Put(0, nil, Access{}))
	assert.Empty(t, source.written)
	for _, partition := range pool.Stats() {
		assert.Equal(t, partition.Buffers, partition.Free)
	}
}

func TestCloseUnmapsAtTheLastUnpin(t *testing.T) {
	pool, file, _ := openPool(t, Config{Size: 64 * PageSize})
	page, err := file.Pin(42, Access{})
	require.NoError(t, err)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for no := PageNo(0); ; no++ {
				if _, err := readStamp(file, no%200, Access{}); err != nil {
					assert.ErrorContains(t, err, "closed")
					return
				}
			}
		})
	}
	scan(t, file, 0, 500, Access{})
	pool.Close()
	readers.Wait()

	assert.Equal(t, stamp(42), page.Bytes()[:8])
	page.Unpin()
	assert.Nil(t, pool.segment.Bytes())
	_, contentsErr := pool.Contents()
	_, allocationsErr := pool.Allocations()
	_, evictErr := pool.EvictAll()
	for _, err := range []error{contentsErr, allocationsErr, evictErr, file.Put(1, nil, Access{})} {
		assert.ErrorContains(t, err, "closed")
	}
	file.Discard(1)
	file.Close()
}

// Each worker rewrites pages of its own and reads them back, and all read a shared set.
func TestConcurrentUseMatchesModel(t *testing.T) {
	const workers, ownPages, sharedFrom = 8, 12, 1000
	for _, heap := range []bool{true, false} {
		pool, file, _ := openPool(t, Config{Size: 24 * PageSize, Partitions: 3, Heap: heap})
		var group sync.WaitGroup
		for worker := range uint64(workers) {
			group.Go(func() {
				random := rand.New(rand.NewPCG(worker, 1))
				model := map[PageNo]uint64{}
				accesses := []Access{{}, {Ring: pool.RingFor(1000)}}
				for range 3000 {
					no, access := PageNo(worker*ownPages+random.Uint64N(ownPages)), accesses[random.IntN(2)]
					switch choice := random.IntN(100); {
					case choice < 25:
						model[no] = random.Uint64()
						assert.NoError(t, file.Put(no, stamp(model[no]), access))
					case choice < 30:
						file.Discard(no)
						delete(model, no)
					case choice < 32:
						assert.NoError(t, file.Flush())
					case choice < 33:
						_, err := pool.EvictAll()
						assert.NoError(t, err)
					case choice < 60:
						shared := sharedFrom + random.IntN(20)
						scan(t, file, shared, shared+1, access)
					case model[no] != 0:
						got, err := readStamp(file, no, access)
						assert.NoError(t, err)
						assert.Equal(t, model[no], got)
					}
				}
			})
		}
		group.Wait()
		file.Close()
		for _, partition := range pool.Stats() {
			assert.Equal(t, partition.Buffers, partition.Free, "no buffer leaks")
		}
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []struct{ name, value, shown string }{
		{"shared_buffers", "1.5 mb", "1536kB"},
		{"shared_buffers", "64", "2MB"},
		{"shared_buffers", "1GB", "1GB"},
		{"shared_buffers_populate", "true", "on"},
		{"numa", "OFF", "off"},
		{"numa_interleave", "Pages", "pages"},
		{"huge_pages", "false", "off"},
	} {
		config := Config{Size: minSize, Heap: true}
		known, err := config.Set(c.name, c.value)
		require.True(t, known)
		require.NoError(t, err)
		pool, _, _ := openPool(t, config)
		shown, _ := pool.Show(c.name)
		assert.Equal(t, c.shown, shown)
	}
	for name, values := range map[string][]string{
		"shared_buffers": {"", "0", "-1GB", "64kB", "1PB", "NaN", "inf", "1e30GB", "33TB"},
		"numa":           {"1-0"}, "numa_interleave": {"on"}, "huge_pages": {"maybe"}, "shared_buffers_populate": {"2"},
	} {
		for _, value := range values {
			var config Config
			_, err := config.Set(name, value)
			assert.ErrorContains(t, err, name, value)
			assert.Zero(t, config)
		}
	}
}
