package executor

import (
	"context"
	"errors"
	"sync"

	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window"
)

// blockRunner is what one worker of a window or a pattern does with blocks.
type blockRunner interface {
	Load(block window.Block) error
	// Next returns the next rows that the block gives, or nil at their end.
	Next() (*vector.Batch, error)
	// Keep returns the first row of an open block that must begin the next.
	Keep() int
	Close() error
}

// partitioned is the source of a window or a pattern. A morsel is a share of the blocks.
type partitioned struct {
	blocks    *arrange.Blocks
	workers   int
	newRunner func(env *eval.Env) (blockRunner, error)
	stopFeeds context.CancelFunc // nil if no feed can block
	release   func() error

	mutex   sync.Mutex
	runners []blockRunner
}

func (r *run) openWindow(node *plan.Window) (source, error) {
	// A partition that is held grows by doubling, has two buffers, and gives rise to several lanes for each call.
	const shareOfMemory = 32
	options := window.Options{BatchRows: r.BatchRows, HoldBytes: r.Memory.Limit() / int64(shareOfMemory*r.Threads), TempDir: r.TempDir}
	inOrder, err := r.isInOrder(node, node.Input, partitioningKeys(node.Partitioning), true)
	if err != nil {
		return nil, err
	}
	return r.openPartitioned(node, node.Input, node.Partitioning, blockWork{
		newRunner: func(env *eval.Env) (blockRunner, error) { return window.NewRunner(node, options, env) },
		inOrder:   inOrder,
	})
}

// blockWork is what a window or a pattern wants done with its input.
type blockWork struct {
	newRunner   func(env *eval.Env) (blockRunner, error)
	newObserver func() sinkFunc // if set, observers are shown every row first
	inOrder     bool            // the input needs no sort
	seams       *window.Seams
	wholePieces bool // see arrange.Layout
}

// openPartitioned arranges the input of a node for runners.
func (r *run) openPartitioned(node, input plan.Node, by plan.Partitioning, work blockWork) (source, error) {
	layout := r.newLayout(input, partitioningKeys(by))
	layout.PartitionKeys, layout.Seams, layout.WholePieces = len(by.PartitionBy), work.seams, work.wholePieces
	if work.inOrder {
		return r.streamPartitions(input, layout, work.newRunner)
	}
	sorted, err := r.sortAll(node, input, layout, work.newObserver)
	if err != nil {
		return nil, err
	}
	workers := r.workersFor(sorted.Pieces())
	blocks := arrange.NewBlocks(layout, workers, workers, func() (arrange.Feed, error) { return sorted.NewFeed(), nil })
	return &partitioned{blocks: blocks, workers: workers, newRunner: work.newRunner, release: sorted.Close}, nil
}

func (r *run) streamPartitions(input plan.Node, layout *arrange.Layout, newRunner func(*eval.Env) (blockRunner, error)) (source, error) {
	src, err := r.open(input)
	if err != nil {
		return nil, err
	}
	feeds := r.workersFor(src.width())
	p := &partitioned{workers: feeds, newRunner: newRunner, release: src.close}
	if rowsBelow(input) > int64(batchesPerMorsel*layout.BlockRows) {
		// Even one long morsel makes many shares.
		p.workers = r.Threads
	}
	// The feeds serve all workers, so they outlive any one that is cancelled.
	env := r.env
	env.Context, p.stopFeeds = context.WithCancel(env.Context)
	p.blocks = arrange.NewBlocks(layout, p.workers, feeds, func() (arrange.Feed, error) {
		cursor, err := src.newCursor(&env)
		return layout.NewFeed(cursor), err
	})
	return p, nil
}

func (p *partitioned) width() int { return p.workers }

func (p *partitioned) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	runner, err := p.newRunner(env)
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.runners = append(p.runners, runner)
	return &partitionedCursor{reader: p.blocks.NewReader(env.Context), runner: runner}, nil
}

func (p *partitioned) close() (err error) {
	if p.stopFeeds != nil {
		p.stopFeeds()
	}
	for _, runner := range p.runners {
		err = errors.Join(err, runner.Close())
	}
	p.blocks.Close()
	return errors.Join(err, p.release())
}

type partitionedCursor struct {
	reader       *arrange.Reader
	runner       blockRunner
	loaded, open bool
}

func (c *partitionedCursor) Claim() (int, bool, error) {
	share, ok := c.reader.Claim()
	return share, ok, nil
}

func (c *partitionedCursor) Next() (*vector.Batch, error) {
	for {
		var keep int
		if c.loaded {
			if batch, err := c.runner.Next(); err != nil || batch != nil {
				return batch, err
			}
			c.loaded = false
			if c.open {
				keep = c.runner.Keep()
			}
		}
		block, ok, err := c.reader.Next(keep)
		if !ok {
			return nil, err
		}
		if err := c.runner.Load(block); err != nil {
			return nil, err
		}
		c.loaded, c.open = true, block.Open
	}
}
