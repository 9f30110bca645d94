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
	turn         int     // the steps that the quick search gets
	unsifted     *guards // set until the block has the sieves that it can have
	patience     int     // the steps for each row that the search makes before that
}

const (
	// firstTurnStepsPerRow is more than a search needs unless it goes over the same rows again and again.
	firstTurnStepsPerRow = 64
	// sieveStepsPerRow is about what sifting a block costs.
	sieveStepsPerRow = 8
	// keyedShare is how many times shorter the keyed search's turn is.
	keyedShare = 32
	// stuckShare takes its place in an attempt that has outlasted a turn of each. That is mostly one which needs the memo.
	stuckShare = 2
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
	return engine{quick: newSearch(false), keyed: newSearch(true), patience: sieveStepsPerRow}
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
	e.inUse.credit, e.unsifted = e.turn, nil
	if w.canSift() && e.inUse == e.quick && !e.quick.partial {
		e.quick.credit, e.unsifted = e.patience*w.rows.count, g
	}
}

// nextTurn is called when the search in use has spent its credit.
func (e *engine) nextTurn(share int) error {
	switch g := e.unsifted; {
	case g != nil:
		e.quick.credit, e.unsifted = e.turn, nil
		e.patience = 1 // the next block is likely to be as slow
		return e.quick.sift(g)
	case e.inUse == e.quick:
		e.inUse, e.keyed.credit = e.keyed, e.turn/share
	default:
		e.turn *= 2
		e.inUse, e.quick.credit = e.quick, e.turn
	}
	return nil
}

// try makes the worker's current attempt.
func (e *engine) try() (outcome, path, error) {
	result, err := e.inUse.try()
	for turns := 0; err != nil && errors.Is(err, errOutOfCredit); turns++ {
		share := keyedShare
		if turns >= 2 {
			share = stuckShare
		}
		err = e.nextTurn(share)
		if err == nil {
			result, err = e.inUse.try()
		}
	}
	if result != succeeded {
		return result, path{}, err
	}
	found, err := e.inUse.collect()
	return succeeded, found, err
}
