package condition

import "github.com/minidb/minidb/window/pattern/rowindex"

// finder is a part of a bound formula.
type finder interface {
	// find returns the nearest row of a range that may pass, or else fail, or rowindex.NoRow.
	// If it is not sure that the row does, it sets History.guessed.
	find(r rowindex.Range, pass bool) int
}

type constant bool

func (c constant) find(r rowindex.Range, pass bool) int {
	if bool(c) != pass {
		return rowindex.NoRow
	}
	return r.Nearest()
}

// unknown is a part of which any row may pass, and any may fail.
type unknown struct{ history *History }

func (u unknown) find(r rowindex.Range, _ bool) int {
	u.history.guessed = true
	return r.Nearest()
}

type negation struct{ operand finder }

func (n negation) find(r rowindex.Range, pass bool) int { return n.operand.find(r, !pass) }

// rowSet is a condition on the row alone.
type rowSet struct{ passing, failing *rowindex.Marks }

func (s *rowSet) with(pass bool) *rowindex.Marks {
	if pass {
		return s.passing
	}
	return s.failing
}

func (s *rowSet) find(r rowindex.Range, pass bool) int { return s.with(pass).Find(r) }

// doubtful stops at every row in doubt, so that the evaluator can raise its error.
type doubtful struct {
	history        *History
	formula, doubt finder
}

func (d *doubtful) find(r rowindex.Range, pass bool) int {
	row := d.formula.find(r, pass)
	if row != rowindex.NoRow {
		r = r.Through(row)
	}
	doubted := d.doubt.find(r, true)
	if doubted == rowindex.NoRow {
		return row
	}
	d.history.guessed = true
	return doubted
}

// choice is CASE. It finds how far the condition keeps its outcome, and searches those rows with one branch.
type choice struct {
	history                    *History
	condition, then, otherwise finder
}

func (c *choice) find(r rowindex.Range, pass bool) int {
	for holds, stuck := true, false; r.From < r.To; holds = !holds {
		c.history.space.Steps++
		change := c.condition.find(r, !holds)
		same := r.Until(change)
		if same.From >= same.To && stuck {
			return change // the condition may hold for this row, and may not
		}
		stuck = same.From >= same.To
		branch := c.otherwise
		if holds {
			branch = c.then
		}
		if !stuck {
			if row := branch.find(same, pass); row != rowindex.NoRow || change == rowindex.NoRow {
				return row
			}
		}
		r = r.Since(change)
	}
	return rowindex.NoRow
}

// junction is AND or OR.
type junction struct {
	space    *rowindex.Workspace
	operands []finder
	any      bool
	keyed    *keyedBand // nil unless two operands can share an index
}

func (j *junction) find(r rowindex.Range, pass bool) int {
	if pass == j.any {
		return j.findForAny(r, pass)
	}
	return j.findForAll(r, pass)
}

// findForAny returns the nearest row that some operand finds.
func (j *junction) findForAny(r rowindex.Range, pass bool) int {
	nearest := rowindex.NoRow
	for _, operand := range j.operands {
		if row := operand.find(r, pass); row != rowindex.NoRow {
			nearest, r = row, r.Until(row)
		}
		if r.From >= r.To {
			break
		}
	}
	return nearest
}

// findForAll lets each operand in turn jump to its next row, until all stay on the same.
func (j *junction) findForAll(r rowindex.Range, pass bool) int {
	for agreed := 0; ; {
		for _, operand := range j.operands {
			row := operand.find(r, pass)
			if row == rowindex.NoRow {
				return row
			}
			if row != r.Nearest() {
				r, agreed = r.Since(row), 0
			}
			agreed++
			if agreed == len(j.operands) {
				return row
			}
		}
		j.space.Steps++
		row := j.keyed.jump(r, pass)
		if row == rowindex.NoRow {
			return row
		}
		if row != r.Nearest() {
			r, agreed = r.Since(row), 0
		}
	}
}

// keyedBand answers an equality and another comparison together, as in sku = a.sku AND price > a.price.
// On their own the two can take turns for long: each finds many rows, and the other refuses them. Once that has cost
// as much, the second comparison gets a tree of its column in the order of the equality's lists.
type keyedBand struct {
	equality, other *comparison
	keys, numbers   *rowindex.Tree
	turns           int
	grouped         *rowindex.Grouped
}

func newKeyedBand(operands []finder) *keyedBand {
	k := &keyedBand{}
	for _, operand := range operands {
		c, ok := operand.(*comparison)
		if !ok {
			continue
		}
		switch {
		case c.tree != nil && c.tree.HasLists() && k.equality == nil:
			k.equality, k.keys = c, c.tree
		case c.tree != nil && k.other == nil:
			k.other, k.numbers = c, c.tree
		}
	}
	if k.equality == nil || k.other == nil {
		return nil
	}
	return k
}

// jump returns the nearest row that both comparisons may find, or just the nearest row.
func (k *keyedBand) jump(r rowindex.Range, pass bool) int {
	if k == nil {
		return r.Nearest()
	}
	// A turn costs about as much as indexing this many rows.
	const rowsPerTurn = 4
	k.turns++
	if k.grouped == nil && k.turns*rowsPerTurn > len(k.keys.Column()) {
		k.grouped = k.keys.Group(k.numbers)
	}
	if k.grouped == nil {
		return r.Nearest()
	}
	w := k.equality.setBand(r, pass).and(k.other.setBand(r, pass))
	key := &k.equality.band
	if key.Either || key.AtLeast != key.AtMost || max(w.nullBefore, w.sureFrom) > r.From {
		return r.Nearest()
	}
	return k.grouped.Find(r, key, &k.other.band)
}
