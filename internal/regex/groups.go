package regex

// This file decides what the groups of a match capture, by PostgreSQL's rules.
//
// The whole match is settled first. It is then divided among the parts of the expression from left to right. Each part takes
// the longest text, or if it is reluctant the shortest, that leaves the parts after it something that they match.
// So (a|ab)(c|bcd)?(.*) divides "abcd" into "ab", "c" and "d", where Perl would stop at the first choice that works.

// traits tell what an expression prefers, and whether it has to be looked into.
type traits uint8

const (
	longer traits = 1 << iota
	shorter
	mixed    // its parts differ in what they prefer
	captures // it holds a group

	preference = longer | shorter
)

// inherited returns what an enclosing expression learns from t.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= mixed
	}
	return t &^ preference
}

// then returns the traits of two expressions in a row. The first to have a preference decides.
func (t traits) then(next traits) traits {
	if t&preference != 0 {
		return (t | next).inherited() | t&preference
	}
	return (t | next).inherited() | next&preference
}

type shape uint8

const (
	whole        shape = iota // not divided further
	pair                      // one part and then another
	alternatives              // the first of its parts that matches
	group
	loop // its part any number of times up to expr.max, of which the last captures
)

// part is an expression as it is divided. Its automata are made when first needed.
type part struct {
	shape             shape
	expr              *node
	traits            traits
	parts             []*part
	forward, backward *automaton
	remainders        map[int]*part // of a loop: what is left with so many turns to go
}

func divide(n *node) *part {
	p := &part{expr: n}
	switch n.op {
	case opSequence:
		return divideSequence(n.subs)
	case opGroup:
		inner := divide(n.subs[0])
		p.shape, p.parts, p.traits = group, []*part{inner}, inner.traits|captures
	case opChoice:
		p.shape, p.traits = alternatives, longer
		for _, branch := range n.subs {
			divided := divide(branch)
			p.parts = append(p.parts, divided)
			p.traits |= (p.traits | divided.traits).inherited()
		}
	}
	return p
}

// divideSequence keeps items together as long as they capture nothing and agree in what they prefer.
// Any other item is paired with all that follows it, and the items before it with that pair.
func divideSequence(items []*node) *part {
	type cut struct {
		before, item *part
		from, at     int
		traits       traits // of the item with its quantifier
	}
	var cuts []cut
	from, plain := 0, traits(0)
	for at, item := range items {
		if item.op == opRepeat && item.max == 0 {
			continue
		}
		divided, prefers, own := divideItem(item)
		if (plain | prefers | own).inherited() == 0 {
			plain |= prefers | own
			continue
		}
		cuts = append(cuts, cut{&part{expr: sequenceOf(items[from:at]), traits: plain}, divided, from, at, prefers.then(own)})
		from, plain = at+1, 0
	}
	rest := &part{expr: sequenceOf(items[from:]), traits: plain}
	for i := len(cuts) - 1; i >= 0; i-- {
		c := cuts[i]
		if c.at == len(items)-1 {
			rest = c.item
		} else {
			rest = newPair(c.item, rest, c.traits.then(rest.traits))
		}
		if c.at > c.from {
			rest = newPair(c.before, rest, c.before.traits.then(rest.traits))
		}
	}
	return rest
}

func sequenceOf(items []*node) *node { return newNode(opSequence, items...) }

func newPair(first, second *part, t traits) *part {
	return &part{shape: pair, expr: newNode(opSequence, first.expr, second.expr), traits: t, parts: []*part{first, second}}
}

// divideItem also returns what the item's quantifier prefers, and the traits of what it quantifies.
func divideItem(item *node) (divided *part, prefers, own traits) {
	if item.op != opRepeat {
		divided = divide(item)
		return divided, 0, divided.traits
	}
	body := divide(item.subs[0])
	combined, leaning := item.prefers.then(body.traits), body.traits&^captures
	switch {
	case item.min == 1 && item.max == 1 && (item.prefers == 0 || leaning == 0 || leaning == item.prefers):
		divided = body
	case body.traits&captures == 0:
		divided = &part{expr: item, traits: combined}
	case item.min > 0:
		// Only the last turn captures, so x{2,5} is x{1,4} and then x.
		earlier := newRepeat(body.expr, item.min-1, fewer(item.max), 0)
		divided = newPair(&part{expr: earlier, traits: combined & preference}, body, combined)
	default:
		divided = &part{shape: loop, expr: item, traits: combined, parts: []*part{body}, remainders: map[int]*part{}}
	}
	return divided, item.prefers, body.traits
}

// fewer returns the turns that are left after one.
func fewer(turns int) int { return max(turns-1, unbounded) }

// capture records the groups of a part that matches the text between two places.
func (re *Regexp) capture(p *part, from, to int) {
	if p.traits&captures == 0 || re.err != nil {
		return
	}
	switch p.shape {
	case group:
		re.match[2*p.expr.group], re.match[2*p.expr.group+1] = from, to
		re.capture(p.parts[0], from, to)
	case pair:
		middle := re.split(p.parts[0], p.parts[1], from, to)
		re.capture(p.parts[0], from, middle)
		re.capture(p.parts[1], middle, to)
	case alternatives:
		for _, branch := range p.parts {
			if re.spans(branch, from, to) {
				re.capture(branch, from, to)
				return
			}
		}
	case loop:
		re.captureLastTurn(p, from, to)
	}
}

// spans reports whether a part matches exactly the text between two places.
func (re *Regexp) spans(p *part, from, to int) (found bool) {
	re.forward(p).scan(from, to, func(place int) bool {
		found = place == to
		return true
	})
	return found
}

// split returns where the first part ends and the second begins, given that they match together.
func (re *Regexp) split(first, second *part, from, to int) int {
	earliest, latest := -1, from
	re.places.reset(from)
	re.forward(first).scan(from, to, func(place int) bool {
		if earliest < 0 {
			earliest = place
		}
		latest = place
		re.places.add(place)
		return true
	})
	if earliest < 0 || earliest == latest {
		return latest
	}
	middle := latest
	re.backward(second).scan(to, earliest, func(place int) bool {
		if !re.places.has(place) {
			return true
		}
		middle = place
		return first.traits&shorter != 0
	})
	return middle
}

// captureLastTurn divides a text into turns of a loop, none empty, each as long or as short as the body prefers.
func (re *Regexp) captureLastTurn(p *part, from, to int) {
	body := p.parts[0]
	reluctant := body.traits&shorter != 0
	if from == to && (reluctant || !re.spans(body, from, to)) {
		return // there is no turn at all
	}
	for turns, marked := p.expr.max, false; turns != 1 && from < to && re.err == nil; turns = fewer(turns) {
		if !marked {
			re.markStarts(&re.places, re.backward(p.remainder(fewer(turns))), from, to)
			marked = turns == unbounded
		}
		end := to
		re.forward(body).scan(from, to, func(place int) bool {
			if place == from || !re.places.has(place) {
				return true
			}
			end = place
			return !reluctant
		})
		if end == to {
			break
		}
		from = end
	}
	re.capture(body, from, to)
}

func (p *part) remainder(turns int) *part {
	if p.remainders[turns] == nil {
		p.remainders[turns] = &part{expr: newRepeat(p.parts[0].expr, 0, turns, 0)}
	}
	return p.remainders[turns]
}
