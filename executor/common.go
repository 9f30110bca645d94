package executor

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/vector"
)

func (r *run) openWith(node *plan.With, d demand) (source, error) {
	inner := r.scope.child()
	inner.tables = make(map[*plan.CommonTable]*commonTable, len(node.Tables))
	ctx, cancel := context.WithCancel(r.env.Context)
	for _, table := range node.Tables {
		inner.tables[table] = &commonTable{run: r.within(ctx, inner), plan: table.Plan, account: r.Memory.Account("a WITH query")}
	}
	release := func() (err error) {
		cancel()
		// A table's workers may still be reading the tables before it.
		for _, table := range slices.Backward(node.Tables) {
			err = errors.Join(err, inner.tables[table].close())
		}
		return errors.Join(err, inner.close())
	}
	src, err := r.within(r.env.Context, inner).openFor(node.Input, d)
	if err != nil {
		return nil, closeAfter(err, release)
	}
	return &closing{src, release}, nil
}

// commonTable computes the rows of a WITH query as its foremost reader asks for them, and keeps them for the others.
type commonTable struct {
	run  *run
	plan plan.Node

	mutex   sync.Mutex
	rows    *stream
	ended   bool
	err     error
	chunks  []*vector.Batch // each is a morsel; only the last may still grow
	sealed  int             // chunks that will not
	bytes   int64           // of those
	account *memory.Account
}

// extend reads one more batch of the query.
func (t *commonTable) extend() (err error) {
	if t.rows == nil {
		if t.rows, err = t.run.openStream(t.plan); err != nil {
			return err
		}
	}
	batch, err := t.rows.next()
	if err != nil {
		return err
	}
	if batch == nil {
		t.ended, t.sealed = true, len(t.chunks)
		return t.closeRows()
	}
	if t.sealed == len(t.chunks) {
		t.chunks = append(t.chunks, vector.NewBatch(batch.Types()))
	}
	chunk := t.chunks[t.sealed]
	if err := chunk.Append(batch); err != nil {
		return err
	}
	size := t.bytes + chunk.Footprint()
	if chunk.Len >= batchesPerMorsel*t.run.BatchRows {
		t.sealed, t.bytes = t.sealed+1, size
	}
	return t.account.Hold(size)
}

// await reads until a chunk has more than the given number of rows, and reports false if it never will.
func (t *commonTable) await(chunk, rows int) (bool, error) {
	for chunk >= len(t.chunks) || t.chunks[chunk].Len <= rows {
		if t.ended || chunk < t.sealed {
			return false, nil
		}
		if t.err == nil {
			t.err = t.extend()
		}
		if t.err != nil {
			return false, t.err
		}
	}
	return true, nil
}

func (t *commonTable) closeRows() error {
	rows := t.rows
	if t.rows = nil; rows == nil {
		return nil
	}
	return rows.close()
}

func (t *commonTable) close() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	defer t.account.Release()
	t.err = context.Canceled
	return t.closeRows()
}

type commonScan struct {
	node    *plan.CommonScan
	table   *commonTable
	workers int
	claimed int // guarded by the table's mutex
}

func (r *run) openCommonScan(node *plan.CommonScan) (source, error) {
	for s := r.scope; s != nil; s = s.parent {
		if table := s.tables[node.Table]; table != nil {
			return &commonScan{node: node, table: table, workers: r.estimateWidth(node)}, nil
		}
	}
	return nil, sqlerr.Internal(`WITH query "%s" is not in scope`, node.Table.Name)
}

func (s *commonScan) width() int   { return s.workers }
func (s *commonScan) close() error { return nil }

func (s *commonScan) newCursor(env *eval.Env) (plan.Cursor, error) {
	return &commonCursor{commonScan: s, env: env, out: vector.NewBatch(columnTypes(s.node.Output))}, nil
}

type commonCursor struct {
	*commonScan
	env        *eval.Env
	chunk, row int
	fields     vector.Batch
	out        *vector.Batch
}

func (c *commonCursor) Claim() (int, bool, error) {
	c.table.mutex.Lock()
	defer c.table.mutex.Unlock()
	ok, err := c.table.await(c.claimed, 0)
	if ok {
		c.chunk, c.row = c.claimed, 0
		c.claimed++
	}
	return c.chunk, ok, err
}

func (c *commonCursor) Next() (*vector.Batch, error) {
	if err := c.env.Context.Err(); err != nil {
		return nil, err
	}
	t := c.table
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if ok, err := t.await(c.chunk, c.row); !ok {
		return nil, err
	}
	chunk, from := pick(&c.fields, t.chunks[c.chunk], c.node.Fields), c.row
	c.row = min(chunk.Len, from+t.run.BatchRows)
	if c.chunk < t.sealed {
		c.out.View(chunk, from, c.row)
		return c.out, nil
	}
	// Appending to a chunk may change its earlier rows' scale or codes.
	c.out.Reset()
	return c.out, c.out.AppendRange(chunk, from, c.row)
}
