package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern/condition"
)

var seamShortcut = shortcut.Register("pattern_seams")

// Seams tells where workers may share a large partition, or returns nil if they may not.
//
// A seam is a row that the bitmaps allow only as the first of a match, if at all. No earlier attempt gets past it,
// so the scan comes to it whatever it has found, and may as well begin there.
func (p *Program) Seams(env *eval.Env) *window.Seams {
	followers := p.node.Pattern.Followers()
	takesAnyRow := func(v rpr.Variable) bool { return !p.conditions.HasBitmap(v) }
	if p.options.Disabled.Has(seamShortcut) || p.seesWholePartition() || slices.ContainsFunc(followers, takesAnyRow) {
		return nil
	}
	slices.Sort(followers)
	followers = slices.Compact(followers)
	// With a row before it, a seam is not mistaken for the start of the partition.
	seams := &window.Seams{Behind: max(p.query.Behind, 1), Ahead: p.query.Ahead}
	seams.NewFinder = func() (window.SeamFinder, error) {
		b, err := p.conditions.NewBitmaps(env)
		return func(rows *vector.Batch) (int, bool, error) {
			if err := b.Load(rows, []int32{0, int32(rows.Len)}); err != nil {
				return 0, false, err
			}
			seam, ok := firstRefused(b, followers, seams.Behind, rows.Len-seams.Ahead)
			return seam, ok, nil
		}, err
	}
	return seams
}

// seesWholePartition reports whether cutting a partition at a seam could change a result.
func (p *Program) seesWholePartition() bool {
	node := p.node
	if node.Seek || node.Timeouts || node.FrameNavigation || p.options.Diagnosis != nil || p.hasAnchor(rpr.End) || p.readsMatchNumber() {
		return true
	}
	// The conditions are evaluated twice around a seam, which must be cheap and give the same answer.
	return slices.ContainsFunc(plan.Exprs(node), func(e plan.Expr) bool { return plan.IsVolatile(e) || plan.HasSubquery(e) })
}

// firstRefused returns the first row of a range that none of some variables accepts.
func firstRefused(b *condition.Bitmaps, variables []rpr.Variable, from, to int) (int, bool) {
	for row := from; row < to; row++ {
		if !slices.ContainsFunc(variables, func(v rpr.Variable) bool { return accepts(b, int(v), row) }) {
			return row, true
		}
	}
	return 0, false
}

func accepts(b *condition.Bitmaps, v, row int) bool {
	return b.Accepts[v] == nil || vector.Bitmap(b.Accepts[v]).Has(row)
}
