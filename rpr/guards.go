package rpr

// maxGuardedMin is how much of a quantifier's minimum a guard checks, at one pass over the bitmaps for each row.
const maxGuardedMin = 32

// guards tell a search where it need not look. They are computed from the end of the pattern to its start,
// for all rows at once, and may only err towards "viable": they ignore maxima, anchors, limits, history,
// and the order of variables inside a loop. For a plain sequence they are all but exact.
type guards struct {
	starts   bitmap // the rows where an attempt may succeed
	required []requirement
	exits    []bitmap // for each leaf, the positions after it from which the rest may match
	steps    []bitmap // the same after any one of its rows, where the rest may begin with more of them
}

// requirement is a set of rows of which every match has one: those that may end it, or those of a variable that it cannot do without.
type requirement struct {
	rows   bitmap
	absent stretch // that was last found to have none
}

// next returns the first of the rows from a given one on, or else count.
func (r *requirement) next(row, count int) int {
	if !r.absent.has(row) {
		r.absent = stretch{int32(row), int32(r.rows.next(row, count))}
	}
	return int(r.absent.to)
}

// viable is the positions from which the rest of a pattern may match.
type viable struct {
	positions bitmap
	nullable  bool // the rest may take no row, so it may begin at the end of a partition
}

// admitAll makes guards that stop nothing.
func (g *guards) admitAll(p *Program, r *rows) {
	g.starts, g.required, g.exits, g.steps = r.all, g.required[:0], g.exits[:0], g.steps[:0]
	for range p.leaves {
		g.exits, g.steps = append(g.exits, r.all), append(g.steps, r.all)
	}
}

func (g *guards) compute(p *Program, r *rows) {
	g.admitAll(p, r)
	if !p.uses(Guards) || r.Exhaustive {
		return
	}
	b := guardBuilder{rows: r, guards: g, inner: r.slab.take()}
	b.inner.setFirst(r.count)
	for _, end := range r.Partitions[1 : r.firstOpen()+1] {
		if end > 0 {
			b.inner[(end-1)>>6] &^= 1 << ((end - 1) & 63)
		}
	}
	g.starts = b.before(p.root, viable{r.all, true}).positions
	for _, set := range p.required {
		rows := r.variables[set[0]].accepts
		if len(set) > 1 {
			rows = r.slab.take()
			clear(rows)
			for _, v := range set {
				unite(rows, r.variables[v].accepts)
			}
		}
		g.required = append(g.required, requirement{rows: rows})
	}
}

type guardBuilder struct {
	rows   *rows
	guards *guards
	inner  bitmap // the rows that have a successor in their partition
}

// before returns where n followed by after may match, and sets the exits of n's leaves.
func (b *guardBuilder) before(n *node, after viable) viable {
	switch n.op {
	case Row:
		return b.beforeLeaf(n, after)
	case Sequence:
		for i := len(n.items) - 1; i >= 0; i-- {
			after = b.before(n.items[i], after)
		}
		return after
	case Alternation:
		return b.beforeAny(n.items, after)
	case Repeat, Permute:
		if n.choice != nil {
			b.guards.exits[n.choice.leaf] = after.positions
		}
		if n.gapped != nil {
			b.before(n.gapped, after)
		}
		rest := after
		if len(n.below) > 0 && (n.op == Permute || n.max > 1) {
			rest = b.beforeRun(b.acceptedByAny(n.below), after)
		}
		result := b.beforeAny(n.items, rest)
		if n.op == Repeat && n.min == 0 {
			unite(result.positions, after.positions)
		}
		return viable{result.positions, after.nullable && n.nullable}
	}
	return after
}

func (b *guardBuilder) beforeLeaf(n *node, after viable) viable {
	accepts, more := b.rows.variables[n.variable].accepts, after
	if n.min != 1 || n.max != 1 {
		more = b.beforeRun(accepts, after)
	}
	b.guards.exits[n.leaf], b.guards.steps[n.leaf] = after.positions, more.positions
	if n.min < n.max || n.min > maxGuardedMin {
		after = more
	}
	if n.min == 0 {
		return after
	}
	result := b.rows.slab.take()
	for range min(n.min, maxGuardedMin) {
		after = b.beforeRow(result, accepts, after)
	}
	return after
}

func (b *guardBuilder) beforeAny(items []*node, after viable) viable {
	result := viable{positions: b.rows.slab.take()}
	clear(result.positions)
	for _, item := range items {
		one := b.before(item, after)
		unite(result.positions, one.positions)
		result.nullable = result.nullable || one.nullable
	}
	return result
}

func (b *guardBuilder) acceptedByAny(leaves []*node) bitmap {
	result := b.rows.slab.take()
	clear(result)
	for _, leaf := range leaves {
		unite(result, b.rows.variables[leaf.variable].accepts)
	}
	return result
}

// beforeRow puts one accepted row in front of after. The result may overwrite after.
func (b *guardBuilder) beforeRow(result, accepts bitmap, after viable) viable {
	usable, last := b.inner, len(result)-1
	if after.nullable {
		usable = b.rows.all
	}
	for i := range last {
		result[i] = accepts[i] & usable[i] & (after.positions[i]>>1 | after.positions[i+1]<<63)
	}
	result[last] = 0
	unite(result, b.rows.unknown) // rows yet to come may match anything
	return viable{positions: result}
}

// beforeRun puts any number of accepted rows in front of after.
func (b *guardBuilder) beforeRun(accepts bitmap, after viable) viable {
	if after.nullable {
		return viable{b.rows.all, true}
	}
	result := b.rows.slab.take()
	var carry uint64
	for i := len(result) - 1; i >= 0; i-- {
		// Viability spreads down through accepted rows, twice as far in each round.
		through := accepts[i] & b.inner[i]
		reached := after.positions[i] | through&(carry<<63)
		for distance := uint(1); distance < 64; distance *= 2 {
			reached |= through & (reached >> distance)
			through &= through >> distance
		}
		result[i], carry = reached, reached
	}
	return viable{positions: result}
}
