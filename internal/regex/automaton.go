package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// automaton runs a program as a deterministic automaton, whose states it builds as texts reach them.
// Once those are built, a character costs one look-up in a table. Building one costs at most the length of the program.
//
// An assertion needs the characters on both sides of a place. So a state is the kind of the last character and the instructions
// that follow it, and only the next character settles where those lead. That is also when a match is noticed: one character late.
type automaton struct {
	re *Regexp
	program

	keys    []string // of each state: a byte of kind, and four bytes for each instruction
	byKey   map[string]state
	starts  [kinds]state
	table   []state // a row for each state, and a column for each symbol that ASCII has
	others  map[transition]state
	visited []uint32 // for each instruction, the last round in which it was reached
	round   uint32
}

// state is the offset of a row in the table. That is a multiple of four, which leaves two bits for flags.
type state int32

const (
	matchedBefore state = 1 // a match ended before the character that led here
	dead          state = 2 // no further match can end
	flags               = matchedBefore | dead
	unbuilt       state = -1
)

type transition struct {
	from state
	by   symbol
}

// scan reports each place from one byte to another, in that order, such that the program matches the text between from and it.
// It stops early if found returns false.
func (a *automaton) scan(from, to int, found func(place int) bool) {
	// The inner loop is left this often, to see whether the statement must stop.
	const stretch = 1 << 16
	re, text, ofByte := a.re, a.re.text, &a.re.alphabet.ofByte
	step, ahead := 1, 0 // the next byte is at place+ahead
	if a.backward {
		step, ahead = -1, -1
	}
	previous, _ := re.symbolAt(from, !a.backward)
	current := a.start(re.alphabet.kindOf(previous))
	for place := from; re.err == nil; {
		// Built transitions over ASCII need only the table.
		table, length := a.table, min(step*(to-place), stretch)
		began := place
		for stop := place + step*length; place != stop; place += step {
			next := table[int(current)+int(ofByte[text[place+ahead]])]
			if next&flags != 0 {
				if next == unbuilt {
					break
				}
				if next&matchedBefore != 0 && !found(place) || next&dead != 0 {
					re.spend(1 + step*(place-began))
					return
				}
				next &^= flags
			}
			current = next
		}
		re.spend(1 + step*(place-began))

		s, size := re.symbolAt(place, a.backward)
		next := a.follow(current, s)
		if next&matchedBefore != 0 && !found(place) || next&dead != 0 || place == to {
			return
		}
		current, place = next&^flags, place+step*size
	}
}

// symbolAt returns the character after a place of the text, or before it, and its length.
func (re *Regexp) symbolAt(place int, before bool) (symbol, int) {
	at := place
	if before {
		at--
	}
	switch {
	case at < 0 || at == len(re.text):
		return edgeSymbol, 0
	case re.text[at] < utf8.RuneSelf:
		return symbol(re.alphabet.ofByte[re.text[at]]), 1
	}
	c, size := utf8.DecodeRuneInString(re.text[at:])
	if before {
		c, size = utf8.DecodeLastRuneInString(re.text[:place])
	}
	s, known := re.alphabet.ofRune[c]
	if !known {
		s = re.alphabet.sort(c)
		re.alphabet.ofRune[c] = s
		re.spend(re.alphabet.weight())
		if len(re.alphabet.signatures)*len(re.alphabet.sets) > maxSignatureBytes {
			re.err = ErrTooComplex
		}
	}
	return s, size
}

func (a *automaton) start(previous kind) state {
	if a.starts[previous] == unbuilt {
		a.starts[previous] = a.intern(previous, []int32{a.entry})
	}
	return a.starts[previous]
}

func (a *automaton) follow(from state, by symbol) state {
	if int(by) < a.re.columns {
		if next := a.table[int(from)+int(by)]; next != unbuilt {
			return next
		}
	} else if next, built := a.others[transition{from, by}]; built {
		return next
	}
	return a.build(from, by)
}

// build makes a transition. If the states have outgrown their room it first forgets them all, so only the result is valid.
func (a *automaton) build(from state, by symbol) state {
	re := a.re
	last, threads, accepts := a.advance(a.keys[int(from)/re.columns], by)
	full := re.cached > maxCachedBytes
	if full {
		re.forgetStates()
	}
	next := a.intern(last, threads)
	if accepts {
		next |= matchedBefore
	}
	if len(threads) == 0 {
		next |= dead
	}
	switch {
	case full:
	case int(by) < re.columns:
		a.table[int(from)+int(by)] = next
	default:
		a.others[transition{from, by}] = next
		re.cached += entryBytes
	}
	return next
}

// advance returns the kind of a symbol, the instructions that follow it from a state, and whether a match ends before it.
func (a *automaton) advance(key string, by symbol) (last kind, threads []int32, accepts bool) {
	re := a.re
	last = re.alphabet.kindOf(by)
	before, after := kind(key[0]), last
	if a.backward {
		before, after = after, before
	}
	pending, threads := re.pending[:0], re.threads[:0]
	for i := 1; i < len(key); i += 4 {
		pending = append(pending, int32(binary.LittleEndian.Uint32([]byte(key[i:i+4]))))
	}
	a.round++
	if a.round == 0 {
		clear(a.visited)
		a.round++
	}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if a.visited[at] == a.round {
			continue
		}
		a.visited[at] = a.round
		re.spend(instructionCost)
		switch in := a.code[at]; {
		case in.code == accept:
			accepts = true
		case in.code == fork:
			pending = append(pending, in.next, in.arg)
		case in.code == check && assertion(in.arg).holds(before, after):
			pending = append(pending, in.next)
		case in.code == consume && re.alphabet.isIn(by, in.arg):
			threads = append(threads, in.next)
		}
	}
	re.pending, re.threads = pending, threads
	slices.Sort(threads)
	return last, slices.Compact(threads), accepts
}

func (a *automaton) intern(last kind, threads []int32) state {
	re := a.re
	key := append(re.key[:0], byte(last))
	for _, at := range threads {
		key = binary.LittleEndian.AppendUint32(key, uint32(at))
	}
	re.key = key
	if known, built := a.byKey[string(key)]; built {
		return known
	}
	added := state(len(a.table))
	a.keys = append(a.keys, string(key))
	a.byKey[a.keys[len(a.keys)-1]] = added
	for range re.columns {
		a.table = append(a.table, unbuilt)
	}
	re.cached += len(key) + 4*re.columns + entryBytes
	return added
}

func (a *automaton) forgetStates() {
	a.keys, a.table = nil, nil
	a.byKey, a.others = map[string]state{}, map[transition]state{}
	for k := range a.starts {
		a.starts[k] = unbuilt
	}
}
