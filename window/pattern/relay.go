package pattern

import (
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window"
)

// Where conditions read the match so far, a partition seldom has seams, and where an attempt begins depends on all matches before it.
// But two scans that begin at different rows soon fall into step: once both attempt the same row, they agree for good.
//
// So a relay cuts each block into legs, and runs the first itself. A helper begins a little before each of the others, and notes
// the row at which it enters its leg. If the true scan enters at the same row, the helper's output is the true one.
// If not, the relay runs that leg too. A wrong guess costs time, and never changes an answer.
//
//	true scan    [match] [  match  ] [ match ]|[match] ...
//	helper                   [match] [ match ]|[match] ...     both enter the leg at |

var relayShortcut = shortcut.Register("pattern_relays")

// Relay is a Runner for the blocks of one large partition, which it shares with helpers on other goroutines.
type Relay struct {
	program *Program
	env     *eval.Env
	threads int

	own     *scan
	helpers []*helper
	ahead   []*helper // those whose legs the true scan has not reached
	handing *helper   // the one whose output is being handed on, or nil
	runUp   int       // how many rows before its leg a helper begins
	// ownLength is that of the first leg, in those of the others. The relay also passes on all output, so it finds its pace by trial.
	ownLength float64
}

// These bound Relay.ownLength, and say how fast it changes.
const shortestOwnLeg, longestOwnLeg, paceChange = 0.25, 2, 1.08

// WantsRelay reports whether a relay can serve the pattern, and is worth its cost.
func (p *Program) WantsRelay() bool {
	alone := len(p.node.PartitionBy) == 0
	return alone && p.conditions.HasTests() && !p.seesWholePartition() && !p.options.Disabled.Has(relayShortcut)
}

// NewRelay returns a relay that keeps so many threads busy. The caller must close it.
func (p *Program) NewRelay(env *eval.Env, threads int) (*Relay, error) {
	own, err := p.newScan(env)
	if err != nil {
		return nil, err
	}
	return &Relay{program: p, env: env, threads: threads, own: own, runUp: p.shortestRunUp(), ownLength: 1}, nil
}

func (p *Program) shortestRunUp() int { return p.options.BatchRows/8 + 1 }

// Load begins a block of the partition, which must stay unchanged until Next has returned nil, or until Close.
func (r *Relay) Load(block window.Block) error {
	var from position
	if block.Continued {
		from = r.own.at.moved(-r.Keep())
	}
	// A leg must repay the start of a goroutine, and its run-up. So a pattern whose scans never meet soon gets no helpers.
	rows := block.Rows.Len - from.row
	legs := min(rows/(2*max(r.program.options.BatchRows, r.runUp)), r.threads)
	legs = max(legs, 1)
	for len(r.helpers) < legs-1 {
		r.helpers = append(r.helpers, r.program.newHelper(r.env, r.threads))
	}
	legRows := int(float64(rows) / (r.ownLength + float64(legs-1)))
	startOf := func(leg int) int { return block.Rows.Len - (legs-leg)*legRows }
	r.ahead = r.helpers[:legs-1]
	for i, h := range r.ahead {
		h.start(block, startOf(i+1), startOf(i+2), min(r.runUp, startOf(i+1)-from.row))
	}
	r.own.begin(block, from, startOf(1))
	return nil
}

// Next returns the block's next output rows, at least one, or nil at its end. They are valid until the next call.
func (r *Relay) Next() (*vector.Batch, error) {
	for {
		if r.handing != nil {
			if batch := r.handing.nextOutput(); batch != nil {
				return batch, nil
			}
			r.handing = nil
		}
		batch, err := r.own.next()
		if batch != nil || err != nil {
			return batch, err
		}
		if len(r.ahead) == 0 || r.own.starved {
			r.stopHelpers()
			return nil, nil
		}
		r.enterLeg(r.ahead[0])
		r.ahead = r.ahead[1:]
	}
}

// enterLeg takes over what a helper has done, if it has guessed right. The relay's own scan does what is left of the leg.
func (r *Relay) enterLeg(h *helper) {
	if h == r.helpers[0] {
		r.keepPace(h)
	}
	from, starved := r.own.at, false
	if h.enteredAt(from) {
		from, starved = h.finish()
		r.handing = h
		r.runUp = max(r.runUp-r.runUp/8, r.program.shortestRunUp())
	} else {
		h.stop()
		r.runUp *= 2
	}
	r.own.begin(r.own.block, from, h.until)
	r.own.starved = starved
}

// keepPace makes the relay reach the second leg at about the time when its helper is done.
func (r *Relay) keepPace(h *helper) {
	select {
	case <-h.done:
		r.ownLength = max(r.ownLength/paceChange, shortestOwnLeg)
	default:
		r.ownLength = min(r.ownLength*paceChange, longestOwnLeg)
	}
}

func (r *Relay) stopHelpers() {
	for _, h := range r.ahead {
		h.stop()
	}
	r.ahead = nil
}

// Keep returns the first row of an open block that the next block must begin with. Next must have returned nil.
func (r *Relay) Keep() int { return r.own.firstRowNeeded() }

// Close ends the helpers, and returns all memory to the budget.
func (r *Relay) Close() {
	r.stopHelpers()
	for _, h := range r.helpers {
		h.close()
	}
	r.own.runner.Close()
}
