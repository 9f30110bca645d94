package rpr

import (
	"errors"
	"math"
	"slices"
)

// engine makes attempts, by whichever of two searches is the cheaper.
//
// Remembering states that read the history can save exponential time, but costs ten times as much for each step,
// and saves nothing if every start row has a history of its own. Which holds depends on the data. So the quick search
// and the keyed one take turns, each turn twice as long as the last, and the total is within a constant factor of the better.
type engine struct {
	quick, keyed *search
	inUse        *search
	turn         int // the steps that the quick search gets
}

const (
	// firstTurnStepsPerRow is more than a search needs unless it goes over the same rows again and again.
	firstTurnStepsPerRow = 64
	// keyedShare is how many times shorter the keyed search's turn is.
	keyedShare = 32
)

func newEngine(w *worker, partial bool) engine {
	newSearch := func(keyed bool) *search {
		s := &search{worker: w, partial: partial, fuel: pollSteps}
		s.memo = memo{keyed: keyed, overlapping: partial || w.program.overlaps()}
		// Only a state after every row lets attempts meet in the middle of a run.
		s.graph = newAutomaton(w.program.root, form{runs: w.program.uses(Runs) && !keyed})
		w.searches = append(w.searches, s)
		return s
	}
	return engine{quick: newSearch(false), keyed: newSearch(true)}
}

// load begins a block of rows, in which the given choices may be run as one variable.
func (e *engine) load(w *worker, g *guards, choices []Variable) {
	if shape := e.quick.graph.form; shape.runs && !slices.Equal(shape.choices, choices) {
		shape.choices = slices.Clone(choices)
		shape.sharesEndings = w.program.overlaps() && w.host.SpanEnd == nil
		e.quick.graph = newAutomaton(w.program.root, shape)
	}
	for _, s := range [...]*search{e.quick, e.keyed} {
		s.memo.forget()
		s.exits = g.steps
		if s.graph.form.runs {
			s.exits = g.exits
		}
	}
	e.inUse, e.turn = e.quick, firstTurnStepsPerRow*w.rows.count+2*pollSteps
	switch {
	case w.rows.strongest == Plain || !w.program.uses(Memos):
		e.turn = math.MaxInt
	case !w.program.uses(Runs):
		e.inUse, e.turn = e.keyed, math.MaxInt
	}
	e.quick.credit, e.keyed.credit = e.turn, e.turn
}

// try makes the worker's current attempt.
func (e *engine) try() (outcome, path, error) {
	if e.inUse == e.keyed && e.keyed.credit < 0 {
		e.turn *= 2
		e.inUse, e.quick.credit = e.quick, e.turn
	}
	result, err := e.inUse.try()
	if err != nil && errors.Is(err, errOutOfCredit) {
		e.inUse, e.keyed.credit = e.keyed, e.turn/keyedShare
		result, err = e.keyed.try()
	}
	if result != succeeded {
		return result, path{}, err
	}
	found, err := e.inUse.collect()
	return succeeded, found, err
}
