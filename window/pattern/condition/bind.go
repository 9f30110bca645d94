package condition

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// binding is a variable's formula, made ready for one kind of question in one block.
type binding struct {
	root finder
	// evaluates is set if the formula may leave many rows open, and the evaluator can take them in chunks.
	evaluates bool
	// window is how many rows are searched first, or zero for all. A search goes on in windows of growing size where
	// rows cost time, since one operand of an OR could go far past the row that another finds, or where rounding grows with them.
	window int
}

const firstWindow = 16

func (b *binding) find(r rowindex.Range, pass bool) int {
	if b.window == 0 {
		return b.root.find(r, pass)
	}
	return b.findInWindows(r, pass)
}

func (b *binding) findInWindows(r rowindex.Range, pass bool) int {
	row, rest := rowindex.NoRow, r
	for size := b.window &^ 3; row == rowindex.NoRow && rest.From < rest.To; size *= 2 {
		var near rowindex.Range
		near, rest = rest.Cut(size)
		row = b.root.find(near, pass)
	}
	// Rows are cheap beside a window, so the size settles where about one search in ten needs a second.
	if searched := r.Until(row); searched.To-searched.From >= b.window {
		b.window += 9 + b.window/32
	} else {
		b.window = max(b.window-1-b.window/256, firstWindow/2)
	}
	return row
}

// binding returns the one that asks where v can follow a run.
func (h *History) binding(run *rpr.Run, v rpr.Variable) *binding {
	if known := h.variables[v].bindings; run.ID < len(known) && known[run.ID] != nil {
		return known[run.ID]
	}
	return h.newBinding(run, v)
}

func (h *History) newBinding(run *rpr.Run, v rpr.Variable) *binding {
	variable := &h.variables[v]
	for len(variable.bindings) <= run.ID {
		variable.bindings = append(variable.bindings, nil)
	}
	step := formula.Step{Query: h.block.Query, Run: run.Variables, Variable: v}
	b := h.bind(step, variable.test)
	b.evaluates = h.Roles[v] == rpr.Tested && h.canEvaluate(step)
	variable.bindings[run.ID] = b
	return b
}

func (h *History) restingBinding(v rpr.Variable) *binding {
	if known := h.variables[v].resting; known != nil {
		return known
	}
	return h.newRestingBinding(v)
}

func (h *History) newRestingBinding(v rpr.Variable) *binding {
	h.variables[v].resting = h.bind(formula.Step{Query: h.block.Query, Variable: v}, h.variables[v].test)
	return h.variables[v].resting
}

// binder makes one binding.
type binder struct {
	history  *History
	step     formula.Step
	accepted *rowindex.Marks // the rows that the variable's bitmap lets be tested, or nil for all
	movers   map[formula.Term]movingTerm
	windowed bool
}

func (h *History) bind(step formula.Step, test formula.Test) *binding {
	b := &binder{history: h, step: step, accepted: h.acceptedBy(step.Variable), movers: map[formula.Term]movingTerm{}}
	root := b.finder(test.Passes, b.accepted)
	if test.Doubt.Op != formula.Never {
		root = &doubtful{h, root, b.finder(test.Doubt, b.accepted)}
	}
	if faults := h.bitmaps.faults[step.Variable]; faults != nil {
		root = &doubtful{h, root, b.rowSet(h.space.NewMarks(faults))}
	}
	if b.windowed {
		return &binding{root: root, window: firstWindow}
	}
	return &binding{root: root}
}

func (h *History) acceptedBy(v rpr.Variable) *rowindex.Marks {
	if h.bitmaps.Accepts[v] == nil {
		return nil
	}
	return h.space.NewMarks(h.bitmaps.Accepts[v])
}

// runRowsOf returns the rows that the step's run would give to a track, or nil if that is all of them or none.
func (b *binder) runRowsOf(t *track) *rowindex.Marks {
	h := b.history
	if b.step.Cover(t.members).Run != formula.SomeRows {
		return nil
	}
	// An earlier alternative has the first choice, so it comes last.
	rows := vector.Bitmap(h.space.Words(h.columns.rows))
	for _, v := range slices.Backward(b.step.Run) {
		accepts := vector.Bitmap(h.bitmaps.Accepts[v])
		if accepts == nil {
			accepts = h.space.Words(h.columns.rows)
			accepts.SetFirst(h.columns.rows)
		}
		for i := range rows {
			rows[i] &^= accepts[i]
			if t.members[v] {
				rows[i] |= accepts[i]
			}
		}
	}
	return h.space.NewMarks(rows)
}

// finder binds a formula whose outcome matters only for the marked rows. Indexes leave the others out, so that in
// kind = 'buy' AND price > a.price the tree holds only the purchases.
func (b *binder) finder(f *formula.Formula, matters *rowindex.Marks) finder {
	switch f.Op {
	case formula.Never, formula.Always:
		return constant(f.Op == formula.Always)
	case formula.Unknown:
		return unknown{b.history}
	case formula.Labels:
		if b.step.Run != nil {
			return unknown{b.history}
		}
		return &labelTest{b.history, b.history.labelTables[f.Source], f.Truth}
	case formula.Not:
		return negation{b.finder(f.Operands[0], matters)}
	case formula.Choose:
		return &choice{b.history, b.finder(f.Operands[0], nil), b.finder(f.Operands[1], matters), b.finder(f.Operands[2], matters)}
	case formula.And, formula.Or:
		return b.junction(f.Operands, f.Op == formula.Or, matters)
	}
	return b.junction([]*formula.Formula{f}, false, matters)
}

func (b *binder) junction(operands []*formula.Formula, isOr bool, matters *rowindex.Marks) finder {
	j := &junction{space: &b.history.space, any: isOr}
	var groups [][]formula.Split
	var others []*formula.Formula
	for _, f := range operands {
		if rows := b.rowsOf(f); rows != nil {
			set := b.rowSet(rows)
			j.operands = append(j.operands, set)
			matters = matters.Intersect(set.with(!isOr))
		} else if f.Op == formula.Positive {
			groups = addToGroup(groups, b.step.Split(f.Inequality))
		} else {
			others = append(others, f)
		}
	}
	// A cheap operand shortens the range that the costly ones must search.
	slices.SortStableFunc(groups, func(x, y []formula.Split) int { return cmp.Compare(x[0].Method, y[0].Method) })
	for _, group := range groups {
		j.operands = append(j.operands, b.comparison(group, isOr, matters))
	}
	for _, f := range others {
		j.operands = append(j.operands, b.finder(f, matters))
	}
	if len(j.operands) == 1 {
		return j.operands[0]
	}
	j.keyed = newKeyedBand(j.operands)
	return j
}

// addToGroup puts an inequality with those that have the same moving part.
func addToGroup(groups [][]formula.Split, split formula.Split) [][]formula.Split {
	for i, group := range groups {
		if group[0].Moving.Equal(split.Moving) {
			groups[i] = append(group, split)
			return groups
		}
	}
	return append(groups, []formula.Split{split})
}

// rowsOf returns the rows that pass a formula which reads only the row, or else nil.
func (b *binder) rowsOf(f *formula.Formula) *rowindex.Marks {
	h := b.history
	if f.Op == formula.Not && f.Operands[0].Op == formula.Rows {
		return b.rowsOf(f.Operands[0]).Complement(h.columns.rows)
	}
	if f.Op != formula.Rows {
		return nil
	}
	truths, wanted := h.columns.sources[f.Source].values, vector.BoolLane(f.Truth)
	words := h.space.Words(h.columns.rows)
	for row, truth := range truths.Data {
		words[row>>6] |= uint64(vector.BoolLane(truth == wanted)&^vector.BoolLane(truths.IsNull(row))) << (row & 63)
	}
	return h.space.NewMarks(words)
}

func (b *binder) rowSet(rows *rowindex.Marks) *rowSet {
	return &rowSet{passing: rows, failing: rows.Complement(b.history.columns.rows)}
}

func (b *binder) comparison(group []formula.Split, isOr bool, matters *rowindex.Marks) finder {
	h, first := b.history, group[0]
	c := &comparison{history: h, any: isOr}
	movingScale := h.scaleOf(first.Moving)
	switch first.Method {
	case formula.RowByRow:
		return unknown{h}
	case formula.Bounds:
		c.moving, c.restarts, b.windowed = b.scanned(first.Moving, movingScale), true, true
	case formula.Lists, formula.Tree:
		s := b.indexed(first.Moving, movingScale, matters)
		c.moving, c.tree = s, s.tree
		c.restarts = slices.ContainsFunc(s.terms, func(term *shiftedTerm) bool { return term.locate != nil })
	}
	for i, split := range group {
		if i > 0 && split.Mirrors(group[i-1].Inequality) && !c.constraints[len(c.constraints)-1].mirrored {
			c.constraints[len(c.constraints)-1].mirrored = true
			continue
		}
		scale := max(movingScale+h.scaleOf(split.Factor), h.scaleOf(split.Rest))
		con := constraint{factor: b.polynomial(split.Factor, scale-movingScale), rest: b.polynomial(split.Rest, scale), strict: split.Strict}
		if t := h.toleranceOf(split.Inequality, scale); t.slack(h.columns.rows) > 0 {
			if split.Method == formula.Tree {
				t.exactBelow = 0 // the tree's column holds sums over the whole block, however short the match
			}
			con.tolerance, b.windowed = &t, b.windowed || len(t.sizes) > 1
		}
		c.constraints = append(c.constraints, con)
	}
	if c.moving != nil {
		c.slider = b.newSlider(c, group)
	}
	if first.Method == formula.Bounds && !h.space.Unindexed {
		return b.resumed(c, group)
	}
	return c
}

func (b *binder) polynomial(p formula.Polynomial, scale int) (bound fixedPolynomial) {
	for i := range p {
		var factors []fixedTerm
		for _, t := range p[i].Factors {
			factors = append(factors, b.fixed(t))
		}
		bound.add(b.history.coefficientAt(&p[i], scale), factors)
	}
	return bound
}
