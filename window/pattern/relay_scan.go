package pattern

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern/operand"
)

// position is all that a scan carries from one attempt to the next.
type position struct {
	row     int // the next to attempt
	covered int // the first that may still be emitted as unmatched
}

func (p position) moved(rows int) position { return position{p.row + rows, p.covered + rows} }

// scan makes the attempts of one leg of a relay's block. It shows its runner a part of the block at a time, which fits the cache.
type scan struct {
	runner *Runner
	block  window.Block
	at     position
	until  int // it attempts no row from here on
	// starved is set when the next attempt needs rows that come after the block.
	starved bool

	part       *vector.Batch
	first, end int // the part's place in the block; end is zero until one is loaded
}

func (p *Program) newScan(env *eval.Env) (*scan, error) {
	runner, err := p.NewRunner(env)
	if err != nil {
		return nil, err
	}
	return &scan{runner: runner, part: operand.NewBatch(p.query.Input)}, nil
}

func (s *scan) begin(block window.Block, from position, until int) {
	s.block, s.at, s.until = block, from, until
	s.starved, s.end = false, 0
}

// extend lets a scan that has reached its end go on.
func (s *scan) extend(until int) {
	s.until = until
	if s.end > 0 {
		s.resume()
	}
}

func (s *scan) resume() {
	w := s.runner.worker
	w.emitter.Covered = s.at.covered - s.first
	w.matcher.Scan(0, rpr.Progress{Row: s.at.row - s.first}, min(s.until, s.end)-s.first)
}

// next returns the next output rows, or nil if the scan has reached its end or is starved.
func (s *scan) next() (*vector.Batch, error) {
	for !s.starved && s.at.row < s.until {
		if s.end == 0 || s.runner.worker.matcher.Done() {
			if s.end == s.block.Rows.Len {
				s.starved = true
				break
			}
			if err := s.loadPart(); err != nil {
				return nil, err
			}
		}
		batch, err := s.runner.Next()
		if err != nil {
			return nil, err
		}
		w := s.runner.worker
		s.at.row = s.first + w.matcher.Progress().Row
		s.at.covered = max(s.first+w.emitter.Covered, s.at.row)
		if batch != nil {
			return batch, nil
		}
	}
	return nil, nil
}

// loadPart shows the runner the next rows, and a few past the leg's end for its last attempts.
func (s *scan) loadPart() error {
	// An attempt that has run out of rows is made again. Giving it many times as many keeps the repeats linear.
	const batchesPerPart, growth = 4, 8
	batchRows := s.runner.worker.program.options.BatchRows
	wanted := min(s.at.row+batchesPerPart*batchRows, s.until) + batchRows/8 + 1
	wanted = max(wanted, s.at.row+growth*(s.end-s.at.row))
	s.first, s.end = s.firstRowNeeded(), min(wanted, s.block.Rows.Len)
	s.part.View(s.block.Rows, s.first, s.end)
	open := s.block.Open || s.end < s.block.Rows.Len
	if err := s.runner.Load(window.Block{Rows: s.part, Starts: []int32{0, int32(s.part.Len)}, Open: open}); err != nil {
		return err
	}
	s.resume()
	return nil
}

// firstRowNeeded leaves room for PREV. With a row before it, the next attempt is not mistaken for the partition's first.
func (s *scan) firstRowNeeded() int { return max(s.at.row-max(s.runner.behind, 1), 0) }
