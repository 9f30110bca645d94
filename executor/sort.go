package executor

import (
	"errors"

	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

var topRows = shortcut.Register("top_n")

// batchesPerBlock makes a block of a few columns fill a core's second-level cache.
const batchesPerBlock = 4

// openSort opens a sort of which only the first limit rows will be read, or allRows.
func (r *run) openSort(node *plan.Sort, limit int64) (source, error) {
	layout := r.newLayout(node.Input, node.Keys)
	wantsTop := !r.Disabled.Has(topRows) && topFits(limit, layout)
	switch inOrder, err := r.isInOrder(node, node.Input, node.Keys, !wantsTop); {
	case err != nil:
		return nil, err
	case inOrder:
		return r.open(node.Input)
	case wantsTop:
		return r.openTop(node, layout, int(limit))
	}
	sorted, err := r.sortAll(node, node.Input, layout, nil)
	if err != nil {
		return nil, err
	}
	return &sortedRows{Sort: sorted, batchRows: r.BatchRows}, nil
}

func (r *run) newLayout(input plan.Node, keys []plan.SortKey) *arrange.Layout {
	columns := input.Columns()
	return &arrange.Layout{
		Columns: columnTypes(columns), Keys: orderKeys(keys, columns),
		BlockRows: batchesPerBlock * r.BatchRows, Threads: r.Threads, Memory: r.Memory, TempDir: r.TempDir,
		NoClusters: r.Disabled.Has(keyClusters),
	}
}

// topFits reports whether a limit is so low that each worker may keep that many rows.
func topFits(limit int64, layout *arrange.Layout) bool {
	const mostRows, bytesPerValue = 1 << 16, 512 // with room for long texts, and for twice the limit in two copies
	bytesPerRow := int64(bytesPerValue * (len(layout.Columns) + 1) * layout.Threads)
	return 0 < limit && limit <= mostRows && (limit+int64(layout.BlockRows))*bytesPerRow <= layout.Memory.Limit()
}

// sinkFunc is a sink without state of its own.
type sinkFunc func(morsel int, batch *vector.Batch) error

func (f sinkFunc) add(morsel int, batch *vector.Batch) error { return f(morsel, batch) }

func (r *run) openTop(node *plan.Sort, layout *arrange.Layout, limit int) (source, error) {
	src, err := r.open(node.Input)
	if err != nil {
		return nil, err
	}
	var tops []*arrange.Top
	release := func() error {
		for _, top := range tops {
			top.Close()
		}
		return nil
	}
	_, err = consume(r, src, func(*eval.Env) (sinkFunc, error) {
		tops = append(tops, arrange.NewTop(layout, limit))
		return tops[len(tops)-1].Add, nil
	})
	var rows *vector.Batch
	err = errors.Join(err, src.close())
	if err == nil {
		rows, err = tops[0].Finish(tops[1:])
	}
	if err != nil {
		return nil, errors.Join(err, release())
	}
	r.note(node, orderLabel, "top rows kept")
	return &closing{r.batchSource(rows), release}, nil
}

// sortAll sorts the input of a node. Each worker also shows its rows to an observer, if there is a maker of them.
func (r *run) sortAll(node, input plan.Node, layout *arrange.Layout, newObserver func() sinkFunc) (*arrange.Sort, error) {
	src, err := r.open(input)
	if err != nil {
		return nil, err
	}
	sorted := arrange.NewSort(layout, rowsBelow(input))
	newSink := func() sinkFunc {
		writer := sorted.NewWriter()
		if newObserver == nil {
			return writer.Add
		}
		observe := newObserver()
		return func(morsel int, batch *vector.Batch) error {
			return errors.Join(observe(morsel, batch), writer.Add(morsel, batch))
		}
	}
	err = errors.Join(r.fillSort(sorted, src, newSink), src.close())
	if err == nil {
		err = sorted.Finish(r.forEach)
	}
	if err != nil {
		return nil, errors.Join(err, sorted.Close())
	}
	r.note(node, orderLabel, "sorted")
	if spilled := sorted.SpilledBytes(); spilled > 0 {
		r.count(node, "Spilled Bytes", spilled)
	}
	return sorted, nil
}

// fillSort reads the first rows alone, so that the sort's sample does not depend on how workers are scheduled.
func (r *run) fillSort(sorted *arrange.Sort, src source, newSink func() sinkFunc) error {
	cursor, err := src.newCursor(&r.env)
	if err != nil {
		return err
	}
	first, rest := newSink(), &resumed{Cursor: cursor}
	rest.morsel, rest.within, err = cursor.Claim()
	if err != nil || !rest.within {
		return err
	}
	for rest.within && !sorted.Primed() {
		batch, err := cursor.Next()
		rest.within = batch != nil
		if err == nil && rest.within {
			err = first(rest.morsel, batch)
		}
		if err != nil {
			return err
		}
	}
	if src.width() > 1 {
		sorted.Prime()
	}
	// The first worker goes on with the cursor and the sink, which hold part of a morsel.
	remaining := &resumedSource{source: src, cursor: rest}
	_, err = consume(r, remaining, func(env *eval.Env) (sinkFunc, error) {
		if remaining.env == nil {
			remaining.env = env
			return first, nil
		}
		return newSink(), nil
	})
	return err
}

// resumedSource gives a cursor that has been at work to the worker with a certain env.
type resumedSource struct {
	source
	env    *eval.Env
	cursor rowsource.Cursor
}

func (s *resumedSource) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	if env == s.env {
		return s.cursor, nil
	}
	return s.source.newCursor(env)
}

// resumed is a cursor whose next claim is the rest of the morsel that it is within, if any.
type resumed struct {
	rowsource.Cursor
	morsel int
	within bool
}

func (c *resumed) Claim() (int, bool, error) {
	if c.within {
		c.within = false
		return c.morsel, true, nil
	}
	return c.Cursor.Claim()
}

// sortedRows is the source of a sort.
type sortedRows struct {
	*arrange.Sort
	batchRows int
}

func (s *sortedRows) width() int   { return s.Pieces() }
func (s *sortedRows) close() error { return s.Close() }

func (s *sortedRows) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	return &sortedCursor{sortedRows: s, env: env, feed: s.NewFeed(), piece: s.NewBuffer(), view: vector.NewBatch(s.Columns)}, nil
}

type sortedCursor struct {
	*sortedRows
	env         *eval.Env
	feed        arrange.Feed
	piece, view *vector.Batch
	filled      bool
	next        int
}

func (c *sortedCursor) Claim() (int, bool, error) {
	c.piece.Reset()
	c.filled, c.next = false, 0
	return c.feed.Claim()
}

func (c *sortedCursor) Next() (*vector.Batch, error) {
	err := c.env.Context.Err()
	if err == nil && !c.filled {
		_, err = c.feed.Fill(c.piece)
		c.filled = true
	}
	if err != nil || c.next == c.piece.Len {
		return nil, err
	}
	c.view.View(c.piece, c.next, min(c.next+c.batchRows, c.piece.Len))
	c.next += c.view.Len
	return c.view, nil
}
