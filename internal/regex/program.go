package regex

import "slices"

type opcode uint8

const (
	accept  opcode = iota
	consume        // a character of the set arg, and go to next
	check          // the assertion arg, and go to next
	fork           // to both next and arg
)

type instruction struct {
	code      opcode
	arg, next int32
}

// program is a nondeterministic automaton. It says which texts an expression matches, and nothing of groups or preferences.
type program struct {
	code     []instruction
	entry    int32
	backward bool // it reads from right to left
}

func newProgram(expr *node, backward bool) program {
	p := program{backward: backward}
	p.entry = p.compile(expr, p.emit(accept, 0, 0))
	return p
}

func (p *program) emit(code opcode, arg, next int32) int32 {
	p.code = append(p.code, instruction{code, arg, next})
	return int32(len(p.code) - 1)
}

// compile returns the entry of code that matches n and then goes to next.
func (p *program) compile(n *node, next int32) int32 {
	switch n.op {
	case opCharacter:
		return p.emit(consume, int32(n.set), next)
	case opAssert:
		return p.emit(check, int32(n.assertion), next)
	case opChoice:
		entry := p.compile(n.subs[0], next)
		for _, branch := range n.subs[1:] {
			entry = p.emit(fork, p.compile(branch, next), entry)
		}
		return entry
	case opRepeat:
		return p.repeat(n, next)
	}
	lastReadFirst := slices.Backward(n.subs)
	if p.backward {
		lastReadFirst = slices.All(n.subs)
	}
	for _, item := range lastReadFirst {
		next = p.compile(item, next)
	}
	return next
}

// repeat writes x{2,} as xxx*, and x{1,3} as x(x(x)?)?.
func (p *program) repeat(n *node, next int32) int32 {
	body, entry := n.subs[0], next
	if n.max == unbounded {
		entry = p.emit(fork, 0, next)
		again := p.compile(body, entry)
		p.code[entry].arg = again
	}
	for range n.max - n.min {
		entry = p.emit(fork, p.compile(body, entry), next)
	}
	for range n.min {
		entry = p.compile(body, entry)
	}
	return entry
}
