package pattern

import (
	"cmp"
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/condition"
)

// Most new rows change nothing: they lengthen a session, or fall into the gap of a funnel. Making the undecided attempts again
// for each would cost all the rows held. So a cursor remembers what its attempts wait for (rpr.Wait), and Skim tells
// from the new rows alone whether that has come.

// skimmer holds two bitmaps for each variable: the rows that it may take, and those that it takes whatever the match so far.
type skimmer struct {
	program   *Program
	may, must *condition.Bitmaps
	ofNewRows rpr.Wait // what a partition waits for if no attempt holds its new rows back
	wakes     []bool
}

func newSkimmer(p *Program, env *eval.Env) (*skimmer, error) {
	s := &skimmer{program: p}
	if p.node.Output != plan.WindowRows && p.node.Output != plan.AllRowsWithUnmatched {
		s.ofNewRows = p.matcher.WaitForStart()
	}
	may, must := make([]plan.Expr, len(p.definitions)), make([]plan.Expr, len(p.definitions))
	for v, definition := range p.definitions {
		may[v], must[v] = s.rowLocalBounds(definition)
	}
	var err error
	if s.may, err = condition.Compile(p.query, may).NewBitmaps(env); err != nil {
		return nil, err
	}
	s.must, err = condition.Compile(p.query, must).NewBitmaps(env)
	return s, err
}

// rowLocalBounds returns two conditions on the row alone: one that follows from a condition, and one from which it follows.
func (s *skimmer) rowLocalBounds(e plan.Expr) (may, must plan.Expr) {
	isRowLocal := func(e plan.Expr) bool { return !s.program.conditions.ReadsHistory(e) && !plan.IsVolatile(e) }
	var necessary, sufficient []plan.Expr
	for _, conjunct := range plan.Conjuncts(e) {
		if isRowLocal(conjunct) {
			necessary, sufficient = append(necessary, conjunct), append(sufficient, conjunct)
			continue
		}
		// Of an OR, the operands before the first that reads the match decide without it.
		decisive := &plan.Or{Operands: []plan.Expr{&plan.Const{Value: vector.BoolValue(false)}}}
		if either, ok := conjunct.(*plan.Or); ok {
			for i := 0; i < len(either.Operands) && isRowLocal(either.Operands[i]); i++ {
				decisive.Operands = append(decisive.Operands, either.Operands[i])
			}
		}
		sufficient = append(sufficient, decisive)
	}
	return plan.Conjunction(necessary), plan.Conjunction(sufficient)
}

// Behind is how many of a partition's held rows Skim needs before its new ones.
func (s *Stream) Behind() int { return s.worker.block.Behind }

// Skim reports, for each partition of an arrival, whether its new rows can change anything. If not, the caller need only hold them,
// and keep the cursor and the deadline, until the partition is next given to Advance. The result is valid until the next call.
//
// Of the rows held, the arrival need have only the last Behind, or all if there are fewer. Held tells how many it has.
func (s *Stream) Skim(a Arrival, held []int32) ([]bool, error) {
	k := s.skim
	k.wakes = vector.Sized(k.wakes, len(a.Cursors))
	if err := cmp.Or(k.may.Load(a.Rows, a.Starts), k.must.Load(a.Rows, a.Starts)); err != nil {
		return nil, err
	}
	if err := s.loadBounds(&a); err != nil {
		return nil, err
	}
	// A frame ends after so many rows, and NEXT reads rows whatever they are.
	blind := s.worker.block.Frames != nil || s.worker.block.Ahead > 0 || k.may.HasFaults() || k.must.HasFaults()
	for i := range a.Cursors {
		k.wakes[i] = blind || k.ends(a.Cursors[i].wait, int(a.Starts[i]+held[i]), int(a.Starts[i+1]))
	}
	return k.wakes, nil
}

// Postponed returns the new deadline of a partition that the last Skim did not wake, or false if the old one stands.
// Without it a long session would be searched again each time that the gap after an earlier row had passed.
func (s *Stream) Postponed(a *Arrival, partition int) (deadline vector.Value, moved bool) {
	cursor := &a.Cursors[partition]
	if !cursor.sliding {
		return deadline, false
	}
	deadline.Null = true
	for _, bound := range s.bounds[cursor.slidingBy] {
		bound.lowerToDeadline(&deadline, int(a.Starts[partition+1])-1)
	}
	return deadline, !deadline.Null
}

// ends reports whether some of a range of rows may end a wait.
func (s *skimmer) ends(wait rpr.Wait, from, to int) bool {
	if !wait.Known {
		return true
	}
	for row := from; row < to; row++ {
		for set := wait.Taken; set != 0; set &= set - 1 {
			if accepts(s.may, bits.TrailingZeros64(set), row) {
				return true
			}
		}
		for set := wait.Refused; set != 0; set &= set - 1 {
			if !accepts(s.must, bits.TrailingZeros64(set), row) {
				return true
			}
		}
	}
	return false
}

func accepts(b *condition.Bitmaps, v, row int) bool {
	return b.Accepts[v] == nil || vector.Bitmap(b.Accepts[v]).Has(row)
}
