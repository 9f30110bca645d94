package buffer

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/shmem"
)

var poolSize = flag.String("pool-size", "512MB", "shared_buffers for the benchmarks that read whole pages")

var checksum atomic.Uint64

// scanInParallel has every CPU read pages in order from a random start, and a word of every step bytes.
func scanInParallel(b *testing.B, file *File, pages, step int) {
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		var sum uint64
		for no := rand.IntN(pages); pb.Next(); no++ {
			page, err := file.Pin(PageNo(no%pages), Access{})
			if err != nil {
				b.Error(err)
				return
			}
			data := page.Bytes()
			for i := 0; i < len(data); i += step {
				sum += binary.LittleEndian.Uint64(data[i:])
			}
			page.Unpin()
		}
		checksum.Add(sum)
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "pages/s")
}

// freePages costs nothing to read, which leaves only the pool to measure.
type freePages struct{ Source }

func (freePages) ReadPage(PageNo, []byte) error { return nil }

// Every pin misses, so the scans compete for clock hands.
func BenchmarkSweeps(b *testing.B) {
	for _, partitions := range []int{1, 4, 16} {
		b.Run(fmt.Sprintf("partitions=%d", partitions), func(b *testing.B) {
			config := configure(b, "numa=off")
			config.Partitions = partitions
			pool, _, _ := openPool(b, config)
			scanInParallel(b, pool.Register(freePages{}), 1<<40, PageSize)
		})
	}
}

func BenchmarkHit(b *testing.B) {
	pool, file := warmPool(b, "numa=off", 1)
	scanInParallel(b, file, pool.Buffers(), PageSize)
}

func benchmarkWarmPool(b *testing.B, settings string) {
	const cacheLine = 64
	b.Run(settings, func(b *testing.B) {
		pool, file := warmPool(b, "shared_buffers="+*poolSize+" huge_pages=try "+settings, 1)
		b.SetBytes(PageSize)
		scanInParallel(b, file, pool.Buffers(), cacheLine)
	})
}

func BenchmarkHugePages(b *testing.B) {
	benchmarkWarmPool(b, "huge_pages=off")
	benchmarkWarmPool(b, "huge_pages=try")
}

// One thread warms the pool and all scan it, which is where interleaving should pay.
func BenchmarkWarmThenScan(b *testing.B) {
	benchmarkWarmPool(b, "numa=off")
	benchmarkWarmPool(b, "numa=auto")
	if nodes, err := shmem.UsableNodes(); err == nil {
		benchmarkWarmPool(b, "numa=all numa_interleave=buffers")
		benchmarkWarmPool(b, "numa=all numa_interleave=pages")
		benchmarkWarmPool(b, "numa=="+nodes.String())
	}
}

// A hot set of half the pool is read once for every eight pages of an endless scan.
func BenchmarkHotSetDuringScan(b *testing.B) {
	for _, useRing := range []bool{true, false} {
		b.Run(fmt.Sprintf("ring=%t", useRing), func(b *testing.B) {
			pool, cold := warmPool(b, "numa=auto", 1)
			source := &stamps{}
			hot, hotPages := pool.Register(source), pool.Buffers()/2
			scan(b, hot, 0, hotPages, Access{})
			source.reads.Store(0)
			var access Access
			if useRing {
				access.Ring = pool.RingFor(1 << 30)
			}
			for next := pool.Buffers(); b.Loop(); next += 8 {
				scan(b, cold, next, next+8, access)
				_, err := readStamp(hot, PageNo(rand.IntN(hotPages)), Access{})
				require.NoError(b, err)
			}
			b.ReportMetric(100-100*float64(source.reads.Load())/float64(b.N), "hot-hit-%")
		})
	}
}
