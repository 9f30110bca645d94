package executor

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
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
	body := r.within(r.env.Context, inner)
	src, err := body.openFor(node.Input, d)
	if err != nil {
		return nil, closeAfter(err, release)
	}
	return &closing{&scoped{src, body}, release}, nil
}

// scoped is a source whose subqueries run in another scope than those of its reader.
type scoped struct {
	source
	run *run
}

func (s *scoped) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	inner := *env
	inner.Subqueries = s.run
	return s.source.newCursor(&inner)
}

// commonTable computes the rows of a WITH query as its foremost reader asks for them, and keeps them for the others.
type commonTable struct {
	run  *run
	plan plan.Node

	mutex   sync.Mutex
	rows    *stream
	ended   bool
	err     error
	chunks  []chunk // each is a morsel; only the last may still grow
	sealed  int     // chunks that will not
	bytes   int64   // of those
	account *memory.Account
	file    *spill.File
}

// chunk is consecutive rows of a common table: in memory, or else in a file in batches of the statement's size.
type chunk struct {
	len     int
	rows    *vector.Batch
	spilled *spill.Batches
}

// extend reads one more batch of the query.
func (t *commonTable) extend() (err error) {
	if t.rows == nil {
		t.rows, err = t.run.openStream(t.plan)
		if err != nil {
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
		t.chunks = append(t.chunks, chunk{rows: vector.NewBatch(batch.Types())})
	}
	last := &t.chunks[t.sealed]
	if err := last.rows.Append(batch); err != nil {
		return err
	}
	last.len = last.rows.Len
	size := t.bytes + last.rows.Footprint()
	// A chunk stays in memory until it is full, even if the budget refuses it.
	fits := t.run.mayGrow(t.account, size)
	if last.len < batchesPerMorsel*t.run.BatchRows {
		return nil
	}
	t.sealed++
	if !fits {
		return t.spill(last)
	}
	t.bytes = size
	return nil
}

func (t *commonTable) spill(c *chunk) (err error) {
	if t.file == nil {
		t.file, err = spill.Create(t.run.TempDir)
		if err != nil {
			return err
		}
	}
	list, before := t.file.NewBatches(c.rows.Types()), t.file.Size()
	if err := t.run.eachView(c.rows, list.Write); err != nil {
		return err
	}
	c.rows, c.spilled = nil, list
	t.run.count(t.plan, "Spilled Bytes", t.file.Size()-before)
	return nil
}

// await reads until a chunk has more than the given number of rows, and reports false if it never will.
func (t *commonTable) await(chunk, rows int) (bool, error) {
	for chunk >= len(t.chunks) || t.chunks[chunk].len <= rows {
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
	t.rows = nil
	if rows == nil {
		return nil
	}
	return rows.close()
}

func (t *commonTable) close() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	defer t.account.Release()
	t.err = context.Canceled
	return errors.Join(t.closeRows(), t.file.Close())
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

func (s *commonScan) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	return &commonCursor{commonScan: s, env: env, out: vector.NewBatch(columnTypes(s.node.Output))}, nil
}

type commonCursor struct {
	*commonScan
	env        *eval.Env
	chunk, row int
	reader     *spill.Reader // of the chunk, if it has spilled
	fields     vector.Batch
	out        *vector.Batch
}

func (c *commonCursor) Claim() (int, bool, error) {
	c.table.mutex.Lock()
	defer c.table.mutex.Unlock()
	ok, err := c.table.await(c.claimed, 0)
	if ok {
		c.chunk, c.row, c.reader = c.claimed, 0, nil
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
	chunk, from := &t.chunks[c.chunk], c.row
	c.row = min(chunk.len, from+t.run.BatchRows-from%t.run.BatchRows)
	switch {
	case chunk.spilled != nil:
		return c.readSpilled(chunk.spilled, from)
	case c.chunk < t.sealed:
		c.out.View(pick(&c.fields, chunk.rows, c.node.Fields), from, c.row)
		return c.out, nil
	}
	// Appending to a chunk may change its earlier rows' scale or codes.
	c.out.Reset()
	return c.out, c.out.AppendRange(pick(&c.fields, chunk.rows, c.node.Fields), from, c.row)
}

func (c *commonCursor) readSpilled(list *spill.Batches, from int) (*vector.Batch, error) {
	if c.reader == nil {
		c.reader = list.NewReader()
	}
	batchRows := c.table.run.BatchRows
	batch, err := c.reader.Read(from / batchRows)
	if err != nil {
		return nil, err
	}
	c.out.View(pick(&c.fields, batch, c.node.Fields), from%batchRows, batch.Len)
	return c.out, nil
}
