package condition

import (
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// Both of the matcher's questions look for a row: Take for the first that fails a test, Seek for the nearest that passes.
// The formula finds the nearest row that may. Mostly it is sure of it. If not, the ordinary evaluator decides,
// a chunk of rows at a time, so that a condition without a form is still tested at the speed of a filter.

const (
	// maxChunk is the most rows that the evaluator gets at once. Those past the row sought are wasted, so chunks begin small.
	maxChunk = 1024
	// stepsPerPoll keeps a long question from ignoring a cancellation.
	stepsPerPoll = 1 << 14
)

// Take implements rpr.History.
func (h *History) Take(v rpr.Variable, from, to int) (int, error) {
	if to-from > 1 {
		row, sure := h.takeWhileSure(v, from, to)
		if sure {
			h.paySteps()
			return row, nil
		}
		from = row
	}
	return h.takeFromDoubt(v, from, to)
}

// takeFromDoubt is Take from a row that the formula has not decided.
func (h *History) takeFromDoubt(v rpr.Variable, from, to int) (int, error) {
	row, chunk := from, 1
	for polled := 0; row < to; {
		if row > from && to-row > 1 {
			doubtful, sure := h.takeWhileSure(v, row, to)
			if sure {
				row = doubtful
				break
			}
			if doubtful > row {
				row, chunk = doubtful, 1
			}
		}
		passes, sure := h.takeOne(v, row)
		if sure && !passes {
			break
		}
		if sure {
			row++
		} else {
			reached, stopped, err := h.takeChunk(v, row, to, &chunk)
			row = reached
			if stopped || err != nil {
				h.paySteps()
				return row, err
			}
		}
		if h.space.Steps-polled > stepsPerPoll {
			polled = h.space.Steps
			if err := h.block.Env.Context.Err(); err != nil {
				return row, err
			}
		}
	}
	h.paySteps()
	return row, nil
}

func (h *History) paySteps() {
	h.attempt.Steps += h.space.Steps
	h.space.Steps = 0
}

// takeWhileSure adds the rows that surely pass. It returns where it stopped, and whether that is surely the end of the run.
func (h *History) takeWhileSure(v rpr.Variable, from, to int) (row int, sure bool) {
	b := h.binding(&h.variables[v].run, v)
	h.ask(from)
	row = b.find(rowindex.Range{From: from, To: to}, false)
	if row == rpr.NoRow {
		row, h.guessed = to, false
	}
	h.Add(v, from, row)
	return row, !h.guessed
}

// takeOne adds a row if it surely passes. With the row in the history every term is known, and ties are mostly exact.
func (h *History) takeOne(v rpr.Variable, row int) (passes, sure bool) {
	test, only := h.restingBinding(v).root, rowindex.Range{From: row, To: row + 1}
	h.space.Steps += 2
	h.Add(v, row, row+1)
	h.ask(row + 1)
	if test.find(only, false) == rpr.NoRow {
		return true, true
	}
	sure = !h.guessed || test.find(only, true) == rpr.NoRow
	h.Rewind(row)
	return false, sure
}

// takeChunk lets the evaluator test the next rows, and adds those that pass. It adjusts the size for the next chunk.
func (h *History) takeChunk(v rpr.Variable, from, to int, size *int) (row int, stopped bool, err error) {
	e, err := h.evaluator(v)
	if err != nil {
		return from, true, err
	}
	near, _ := rowindex.Range{From: from, To: to}.Cut(e.chunkSize(size))
	row, err = e.find(&h.variables[v].run, from, near, false)
	stopped = row != rpr.NoRow
	if !stopped {
		row = near.To
	}
	h.Add(v, from, row)
	return row, stopped, err
}

// Seek implements rpr.History.
func (h *History) Seek(q *rpr.Question) (row int, sure bool, err error) {
	var b *binding
	whole := q.Unknown == 0
	if whole {
		b = h.binding(q.Run, q.Variable)
	} else {
		b = h.partialBinding(q)
	}
	rest := rowindex.Range{From: q.From, To: q.To, Backward: q.Last}
	h.ask(q.Begin)
	row = b.find(rest, true)
	if row != rpr.NoRow && h.guessed && b.evaluates {
		row, err = h.seekByChunks(q, b, rest.Since(row))
		h.guessed = true
	}
	h.paySteps()
	return row, whole && !h.guessed, err
}

func (h *History) seekByChunks(q *rpr.Question, b *binding, rest rowindex.Range) (int, error) {
	e, err := h.evaluator(q.Variable)
	if err != nil {
		return rpr.NoRow, err
	}
	for chunk := 1; ; {
		var near rowindex.Range
		near, rest = rest.Cut(e.chunkSize(&chunk))
		row, err := e.find(q.Run, q.Begin, near, true)
		if operand.IsDataError(err) {
			err = nil // Take raises it, if the search gets there
		}
		if row != rpr.NoRow || err != nil {
			return row, err
		}
		h.ask(q.Begin)
		row = b.find(rest, true)
		if row == rpr.NoRow || !h.guessed {
			return row, nil
		}
		if row != rest.Nearest() {
			rest, chunk = rest.Since(row), 1
		}
	}
}
