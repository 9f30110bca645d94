package rpr

import (
	"math/bits"
	"slices"
)

// rows is an Input in the form that searches read.
type rows struct {
	Input
	count     int
	all       bitmap         // every position
	variables []variableRows // by Run.ID
	// unknown marks the positions of open partitions from which the pattern may need a row that has not come. It is nil without those.
	unknown bitmap
	// strongest is the greatest role of any variable.
	strongest Role
	slab      slab
}

type variableRows struct {
	accepts   bitmap
	role      Role
	firstWins bool // for a choice; see Matcher.firstWins
	// nextGap holds, for each word of accepts, the first word from there on that is not all ones.
	// It is built when a run first outlasts a word.
	nextGap []int32
}

func (r *rows) load(p *Program, input Input) {
	r.Input = input
	r.count = int(input.Partitions[len(input.Partitions)-1])
	r.slab.reset(r.count)
	r.all = r.slab.take()
	r.all.setFirst(r.count + 1)
	r.strongest = Plain
	for v := range p.Variables {
		variable := r.emptyVariable(v)
		variable.accepts.setFirst(r.count)
		if given := input.Accepts[v]; given != nil {
			for i := range (r.count + 63) >> 6 {
				variable.accepts[i] &= given[i]
			}
		}
		if input.Roles != nil {
			variable.role = input.Roles[v]
		}
		r.strongest = max(r.strongest, variable.role)
	}
	r.markUnknown(p)
}

func (r *rows) emptyVariable(id int) *variableRows {
	v := &r.variables[id]
	*v = variableRows{accepts: r.slab.take(), nextGap: v.nextGap[:0]}
	return v
}

// firstOpen returns the first partition that may get more rows, or else the number of partitions.
func (r *rows) firstOpen() int { return len(r.Partitions) - 1 - r.Open }

func (r *rows) markUnknown(p *Program) {
	r.unknown = nil
	if r.Open == 0 {
		return
	}
	r.unknown = r.slab.take()
	clear(r.unknown)
	for partition := r.firstOpen(); partition < len(r.Partitions)-1; partition++ {
		start, end := int(r.Partitions[partition]), int(r.Partitions[partition+1])
		for position := max(end-p.farthestAhead, start); position <= end; position++ {
			r.unknown.set(position)
		}
	}
}

// loadChoice makes a bitmap for a choice of variables, and reports whether its loop can be run as that of one variable.
// It can if no alternative has a test, and giving a row to a later alternative could not help either.
func (r *rows) loadChoice(p *Program, choice *Run, firstWins bool) bool {
	united := r.emptyVariable(choice.ID)
	united.firstWins = firstWins
	clear(united.accepts)
	overlap := false
	for _, v := range choice.Variables {
		variable := &r.variables[v]
		overlap = overlap || intersect(united.accepts, variable.accepts)
		unite(united.accepts, variable.accepts)
		united.role = max(united.role, variable.role)
	}
	// The bitmaps of the last rows of an open partition are not final if they read the rows that follow.
	readsAhead := func(v Variable) bool { return r.Open > 0 && p.Variables[v].Ahead > 0 }
	ambiguous := overlap && !firstWins
	return !united.role.tests() && !ambiguous && !slices.ContainsFunc(choice.Variables, readsAhead)
}

// alternativeAt returns the leaf of a choice that takes a row.
func (r *rows) alternativeAt(choice *node, row int) *node {
	last := len(choice.items) - 1
	for _, leaf := range choice.items[:last] {
		if r.variables[leaf.variable].accepts.has(row) {
			return leaf
		}
	}
	return choice.items[last]
}

// runEnd returns the first row from row on that the variable's bitmap refuses.
func (v *variableRows) runEnd(row int) int {
	if refused := ^v.accepts.window(row); refused != 0 {
		return row + bits.TrailingZeros64(refused)
	}
	if len(v.nextGap) == 0 {
		v.findGaps()
	}
	word := int(v.nextGap[row>>6+1])
	return word<<6 + bits.TrailingZeros64(^v.accepts[word])
}

func (v *variableRows) findGaps() {
	v.nextGap = append(v.nextGap, make([]int32, len(v.accepts))...)
	var gap int32
	for word := len(v.accepts) - 1; word >= 0; word-- {
		if v.accepts[word] != ^uint64(0) {
			gap = int32(word)
		}
		v.nextGap[word] = gap
	}
}
