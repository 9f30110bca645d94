// Package outlook tells from a partition's new rows alone that searching it would find nothing. It is not supported API.
//
// Making a partition's undecided attempts again for each new row would cost all the rows that it holds. So the partition keeps
// a digest of those attempts, all taken together: which variables could take the next row, and a range for each thing
// that conditions read of a match. A row updates the digest at a constant cost, and the conditions' formulas are
// then computed on the ranges, which gives "yes", "no" or "perhaps".
//
//	entry wait*? gain    gain AS price > entry.price + 2    the entries cost 5 to 9, so a price of 7 ends no match
//	cart other*? buy     buy AS sku = cart.sku              no cart's sku has this hash
//	first more*          more AS sum(amount) < 600          the sum is 450 with this row, so the run goes on
//
// A digest may stand for more attempts than there are, never for fewer. "Perhaps" only costs a search.
package outlook

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/condition"
	"github.com/minidb/minidb/window/pattern/operand"
)

// State is a digest without its ranges. The zero state has no attempt.
type State struct {
	Next  rpr.Mask // the variables that could take the next row
	blind bool     // some attempt has a row that the ranges do not describe
}

// Outlook follows the rows of a block, one partition at a time. It belongs to one goroutine.
type Outlook struct {
	bitmaps *condition.Bitmaps
	history *condition.History

	starters, enders rpr.Mask
	followers        []rpr.Mask // for each variable
	tests            []test     // likewise
	tested           rpr.Mask   // the variables with a formula
	doubted          rpr.Mask   // those whose formula may stand for an error
	terms            []term
	columns          []*column

	odd vector.Bitmap // the block's rows that raise an error or have a NaN, say

	// These are about the partition in hand.
	state  *State
	ranges []Range
	fresh  []Range // of the attempt that a row begins
}

// New returns an outlook that reads the rows which are loaded in some bitmaps and a history.
// The pattern must have at most rpr.MaskVariables variables, and must not read the rows ahead.
func New(q *operand.Query, conditions *condition.Conditions, bitmaps *condition.Bitmaps, history *condition.History) *Outlook {
	o := &Outlook{bitmaps: bitmaps, history: history, followers: make([]rpr.Mask, len(q.Names))}
	o.starters, o.enders = o.link(q.Node.Pattern)
	c := compiler{outlook: o, query: q, conditions: conditions}
	for v := range rpr.Variable(len(q.Names)) {
		c.addTest(v)
	}
	o.fresh = make([]Range, len(o.terms))
	return o
}

// link notes which variables can follow each other in p, and returns those that can take its first row and its last.
func (o *Outlook) link(p *rpr.Pattern) (first, last rpr.Mask) {
	if p.Op == rpr.Row {
		return rpr.MaskOf(p.Variable), rpr.MaskOf(p.Variable)
	}
	atStart := true
	for _, item := range p.Items {
		itemFirst, itemLast := o.link(item)
		if atStart {
			first |= itemFirst
		}
		if p.Op == rpr.Sequence {
			o.allow(last, itemFirst)
		}
		if p.Op == rpr.Sequence && !item.MatchesEmpty() {
			atStart, last = false, 0
		}
		last |= itemLast
	}
	if p.Op == rpr.Permute || p.Op == rpr.Repeat && p.Max > 1 {
		o.allow(last, first)
	}
	return first, last
}

func (o *Outlook) allow(before, after rpr.Mask) {
	for v := range before.All() {
		o.followers[v] |= after
	}
}

// Ranges returns how many ranges a digest has.
func (o *Outlook) Ranges() int { return len(o.terms) }

// Load must be called when the bitmaps and the history's sources have so many new rows.
func (o *Outlook) Load(rows int) {
	o.odd = vector.Sized(o.odd, vector.BitmapWords(rows))
	clear(o.odd)
	for v := range o.tests {
		o.markOdd(o.bitmaps.Faults(rpr.Variable(v)))
	}
	for _, c := range o.columns {
		values, faults := o.history.Source(c.Source)
		o.markOdd(faults)
		c.load(values, o.odd)
	}
}

func (o *Outlook) markOdd(rows vector.Bitmap) {
	for i, word := range rows[:min(len(rows), len(o.odd))] {
		o.odd[i] |= word
	}
}

// Enter chooses the digest that the next rows are added to.
func (o *Outlook) Enter(state *State, ranges []Range) { o.state, o.ranges = state, ranges }

// MayBegin reports whether an attempt at a row could do more than fail at once.
func (o *Outlook) MayBegin(row int) bool { return o.accepting(o.starters, row) != 0 }

// Continue offers a row to the digest's attempts. It reports whether a match could end there, or a condition raise an error.
func (o *Outlook) Continue(row int) (eventful bool) {
	takers := o.Take(row)
	return o.isEventful(takers, o.ranges, row)
}

// Begin adds the attempt that starts at a row, which the others have been offered. Its result is that of Continue.
func (o *Outlook) Begin(row int) (eventful bool) {
	takers := o.accepting(o.starters, row)
	for i := range o.terms {
		t := &o.terms[i]
		o.fresh[i] = t.initial()
		t.add(&o.fresh[i], takers, row)
		if o.state.Next == 0 {
			o.ranges[i] = o.fresh[i]
		} else {
			o.ranges[i].include(o.fresh[i])
		}
	}
	o.state.Next |= o.after(takers)
	o.state.blind = o.state.blind || o.odd.Has(row)
	return o.isEventful(takers, o.fresh, row)
}

// GoesOn offers a row to the digest's attempts, and reports whether it is sure to leave them waiting as they were.
//
// It takes values with the same hash for equal. That could only put a search off, whereas Continue lets rows be dropped.
func (o *Outlook) GoesOn(wait rpr.Wait, row int) bool {
	takers := o.Take(row)
	if o.state.blind {
		return false
	}
	var takes, refuses rpr.Mask = 0, ^takers
	view := view{outlook: o, ranges: o.ranges, row: row, trustsHashes: true}
	for v := range (takers & (wait.All | wait.Any | wait.None)).All() {
		if view.mayRaise(v) {
			return false
		}
		switch view.judge(o.tests[v].passes) {
		case yes:
			takes |= rpr.MaskOf(v)
		case no:
			refuses |= rpr.MaskOf(v)
		}
	}
	return wait.All&^takes == 0 && wait.None&^refuses == 0 && (wait.Any == 0 || wait.Any&takes != 0)
}

// Take adds a row to the digest, and returns the variables that could have taken it.
func (o *Outlook) Take(row int) rpr.Mask {
	takers := o.accepting(o.state.Next, row)
	if takers == 0 {
		*o.state = State{}
		return 0
	}
	for i := range o.terms {
		o.terms[i].add(&o.ranges[i], takers, row)
	}
	o.state.Next = o.after(takers)
	o.state.blind = o.state.blind || o.odd.Has(row)
	return takers
}

// accepting returns those of some variables whose bitmaps have a row.
func (o *Outlook) accepting(variables rpr.Mask, row int) (accepting rpr.Mask) {
	for v := range variables.All() {
		accepts := o.bitmaps.Accepts[v]
		if accepts == nil {
			accepting |= 1 << v
		} else {
			accepting |= rpr.Mask(accepts[row>>6]>>(row&63)&1) << v
		}
	}
	return accepting
}

func (o *Outlook) after(takers rpr.Mask) (next rpr.Mask) {
	for v := range takers.All() {
		next |= o.followers[v]
	}
	return next
}

func (o *Outlook) isEventful(takers rpr.Mask, ranges []Range, row int) bool {
	if o.state.blind || takers&o.enders&^o.tested != 0 {
		return true
	}
	view := view{outlook: o, ranges: ranges, row: row}
	for v := range (takers & o.doubted).All() {
		if view.mayRaise(v) {
			return true
		}
	}
	for v := range (takers & o.enders).All() {
		if view.judge(o.tests[v].passes) != no {
			return true
		}
	}
	return false
}
