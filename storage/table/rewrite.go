package table

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/pager"
)

// A vacuum goes through a table a few groups at a time. It writes their replacements from a snapshot, without being
// the writer, and then puts them in place if those groups are still the same. Inserts change only the last group,
// so they neither wait for the others nor spoil them.

// Span is the groups that a vacuum has yet to visit, by their numbers.
type Span struct {
	From, Last int64
	Most       int // groups in one rewrite; at least two
}

// Rewrite is some neighbouring groups, and others with the same rows to take their place.
type Rewrite struct {
	Next int64 // the number of the group with which to go on

	def        *catalog.Table
	old, new   []*group
	reachesEnd bool // old ends with the table's last group, so new may have a tail
}

// window returns the groups of the next rewrite, beginning with the first that needs one.
// The table's last group, which is the likeliest to change, comes with at most one other.
func (l groupList) window(span Span, needed func(*group) bool) []*group {
	groups := slices.DeleteFunc(l.all(), func(g *group) bool { return g.number < span.From || g.number > span.Last })
	first := slices.IndexFunc(groups, needed)
	if first < 0 {
		return nil
	}
	groups = groups[first:min(first+span.Most, len(groups))]
	if n := len(groups); n > 2 && groups[n-1] == l.last {
		return groups[:n-1]
	}
	return groups
}

func (t *Table) newRewrite(span Span, needed func(groupList, *group) bool) (*Rewrite, error) {
	groups, err := t.groups()
	old := groups.window(span, func(g *group) bool { return needed(groups, g) })
	if old == nil {
		return nil, err
	}
	last := old[len(old)-1]
	return &Rewrite{Next: last.number + 1, def: t.Def, old: old, reachesEnd: last == groups.last}, nil
}

// Compact writes the next groups of the span to heap, full and without deleted rows and dropped columns.
// It returns nil if all are so already.
func (t *Table) Compact(ctx context.Context, heap *Heap, span Span) (*Rewrite, error) {
	dropped := func(c chunk) bool { return t.placeOf(c.column) < 0 }
	r, err := t.newRewrite(span, func(groups groupList, g *group) bool {
		couldTakeMore := g != groups.last && g.number < span.Last && !g.full()
		return g.dead > 0 || couldTakeMore || g.stored != nil && slices.ContainsFunc(g.stored.chunks, dropped)
	})
	if r == nil {
		return nil, err
	}
	copied, err := t.with(listOf(r.old)).CopyTo(ctx, heap)
	if err != nil {
		return nil, err
	}
	r.new = copied.rows.groups.all()
	if len(r.new) > len(r.old) { // columns that were added have made the rows wider, and there are no numbers between
		r.new = r.old
		return r, nil
	}
	for i, g := range r.new {
		g.number = r.old[i].number
		if g.tail != nil && (!r.reachesEnd || g.tailIsLong()) {
			r.new[i], err = copied.seal(g)
			if err != nil {
				return nil, err
			}
		}
		if !g.full() && !r.reachesEnd && r.Next <= span.Last && len(r.old) > 1 {
			r.Next = g.number // the next rewrite fills it up
		}
	}
	return r, nil
}

// CopyTo returns a compact copy of t in another heap.
func (t *Table) CopyTo(ctx context.Context, heap *Heap) (*Table, error) {
	copied := t.Truncate(false)
	copied.heap = heap
	err := t.each(ctx, t.allPlaces(), func(rows *vector.Batch) (err error) {
		copied, err = copied.extend(rows)
		return err
	})
	return copied, err
}

// MoveDown copies the pages of the next groups of the span to heap, wherever worthMoving says so. It returns nil if that is nowhere.
func (t *Table) MoveDown(ctx context.Context, heap *Heap, span Span, worthMoving func(pager.Extent) bool) (*Rewrite, error) {
	movable := func(_ groupList, g *group) bool {
		return g.stored != nil && g.stored.blob.Size > 0 && worthMoving(g.stored.blob.Extent())
	}
	r, err := t.newRewrite(span, movable)
	if r == nil {
		return nil, err
	}
	r.new = slices.Clone(r.old)
	for i, g := range r.old {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if movable(groupList{}, g) {
			r.new[i], err = t.move(g, heap)
			if err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (t *Table) move(g *group, heap *Heap) (*group, error) {
	old, reader := g.stored, t.pageReader()
	var data []byte
	err := reader.Decode(old.blob, func(r *codec.Reader) { data = slices.Clone(r.Take(old.blob.Size)) })
	if err != nil {
		return nil, err
	}
	moved := *g
	moved.lineage = new(lineage)
	moved.stored = &part{rows: old.rows, bytes: old.bytes, blockEnds: old.blockEnds, chunks: old.chunks, summaries: old.summaries}
	moved.stored.blob, err = heap.Store(data, reader.Access.Owner)
	return &moved, err
}

// Apply returns t with a rewrite in place, or nil if what that was made from has changed.
func (t *Table) Apply(r *Rewrite) (*Table, error) {
	groups, err := t.groups()
	changed := func(g *group) bool { return groups.find(g.number) != g }
	if err != nil || t.Def != r.def || slices.ContainsFunc(r.old, changed) || r.reachesEnd && groups.last != r.old[len(r.old)-1] {
		return nil, err
	}
	all := groups.all()
	first := slices.Index(all, r.old[0])
	return t.with(listOf(slices.Replace(all, first, first+len(r.old), r.new...))), nil
}

// WholeSpan returns the span of all groups that t has now.
func (t *Table) WholeSpan() (Span, error) {
	groups, err := t.groups()
	if groups.last == nil {
		return Span{Last: -1}, err
	}
	return Span{Last: groups.last.number}, nil
}
