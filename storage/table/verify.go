package table

import (
	"context"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
	"github.com/minidb/minidb/storage/column"
	"github.com/minidb/minidb/storage/pager"
)

// Verdict is what Verify found.
type Verdict struct {
	Rows     int64
	Extents  []pager.Extent // of each row group
	Problems []error
}

// Verify decodes every block, and compares the rows with their summaries, their keys and NOT NULL.
func (t *Table) Verify(ctx context.Context) Verdict {
	groups, err := t.groups()
	if err != nil {
		return Verdict{Problems: []error{err}}
	}
	verdict := Verdict{Extents: groups.extents()}
	note := func(err error) {
		if err != nil {
			verdict.Problems = append(verdict.Problems, err)
		}
	}
	for _, g := range groups.all() {
		verdict.Rows += int64(g.rows - g.dead)
		if g.stored != nil && ctx.Err() == nil {
			note(t.verifyStored(g))
		}
	}
	if len(verdict.Problems) > 0 {
		return verdict
	}
	note(t.verifyNotNull(ctx, slices.DeleteFunc(t.allPlaces(), func(place int) bool { return !t.Def.Columns[place].NotNull })))
	for _, key := range t.Def.Keys {
		note(t.verifyKey(ctx, key))
	}
	return verdict
}

func (t *Table) verifyStored(g *group) error {
	p, reader := g.stored, t.pageReader()
	if err := reader.Touch(p.blob); err != nil {
		return err
	}
	var blocks []*vector.Batch
	err := t.eachBlock(&group{stored: p}, func(_ *part, block *vector.Batch, _ int) error {
		if slices.ContainsFunc(block.Cols, hasStrayCode) {
			return codec.ErrMalformed
		}
		blocks = append(blocks, block.Clone())
		return nil
	})
	if err != nil {
		return err
	}
	actual := column.Summarize(transpose(blocks))
	for place, c := range t.Def.Columns {
		if !t.supports(actual, place, p) {
			return t.heap.Pager.Damaged(`Row group %d does not match the summary of column "%s".`, g.number, c.Name)
		}
	}
	return nil
}

func hasStrayCode(v *vector.Vector) bool {
	return v.Dict != nil && slices.ContainsFunc(v.Data, func(code int64) bool { return uint64(code) >= uint64(v.Dict.Len()) })
}

// supports reports whether the actual summaries bear out all that a part claims of one column.
func (t *Table) supports(actual []column.Summary, place int, p *part) bool {
	claim, fact := p.summary(t.Def, place), actual[place]
	if !claim.Known {
		return true
	}
	same := func(a, b vector.Value) bool { return column.Compare(a, b) == 0 }
	if !fact.Known || claim.HasNulls != fact.HasNulls || claim.Ascending != fact.Ascending ||
		!same(claim.Min, fact.Min) || !same(claim.Max, fact.Max) || !same(claim.First, fact.First) || !same(claim.Last, fact.Last) {
		return false
	}
	for other := range t.Def.Columns {
		slot := p.slot(t.Def, other)
		if slot >= 0 && slot>>6 < len(claim.Within) && claim.Within.Has(slot) && fact.Within != nil && !fact.Within.Has(other) {
			return false
		}
	}
	return true
}
