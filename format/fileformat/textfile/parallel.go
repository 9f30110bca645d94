package textfile

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/internal/sqlerr"
)

// chunkWorker takes part in a pass that Open makes over the files.
type chunkWorker interface {
	// Claim takes the next chunk, or returns false at the end.
	Claim() (number int, ok bool, err error)
	// work deals with that chunk.
	work() error
}

// workersFor returns how many workers the size of the files is worth.
func workersFor(files []*file, options *Options) int {
	const leastCompression = 4
	var size int64
	for _, f := range files {
		size += f.source.Size()
	}
	return int(min(int64(options.Threads), 1+leastCompression*size/int64(options.chunkSize)))
}

// inParallel runs workers until the chunks end or one fails. It returns the error of the earliest chunk.
func inParallel(count int, newWorker func() chunkWorker) error {
	type outcome struct {
		chunk int
		err   error
	}
	outcomes := make([]outcome, count)
	var failed atomic.Bool
	var group sync.WaitGroup
	for i := range outcomes {
		last := &outcomes[i]
		group.Go(func() {
			defer func() { failed.CompareAndSwap(false, last.err != nil) }()
			defer sqlerr.Recover(&last.err)
			w := newWorker()
			for more := true; more && last.err == nil && !failed.Load(); {
				last.chunk, more, last.err = w.Claim()
				if more {
					last.err = w.work()
				}
			}
		})
	}
	group.Wait()
	slices.SortFunc(outcomes, func(a, b outcome) int { return a.chunk - b.chunk })
	for _, last := range outcomes {
		if last.err != nil {
			return last.err
		}
	}
	return nil
}
