package window

import (
	"iter"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/vector"
)

// replay is a partition too large to hold whose first results depend on its last rows.
// The runner surveys it on its way to disk, and then takes it a second time from there.
type replay struct {
	file          *spill.File
	stretches     *spill.Batches
	reader        *spill.Reader // nil until the partition has ended
	loaded        int           // stretches
	joined, spare *vector.Batch
	account       *memory.Account
}

// surveyors yields what each frame that reaches the end of the partition keeps of it.
func (r *Runner) surveyors() iter.Seq[*outside] {
	return func(yield func(*outside) bool) {
		for _, f := range r.functions {
			if frame, ok := f.(*frameFunction); ok && frame.end.unbounded() && !yield(frame.outside) {
				return
			}
		}
	}
}

func (r *Runner) record(block Block) error {
	columns := block.Rows.Types()
	if r.replay == nil {
		file, err := spill.Create(r.TempDir)
		if err != nil {
			return err
		}
		r.replay = &replay{
			file: file, stretches: file.NewBatches(columns), account: r.env.Memory.Account("a partition"),
			joined: vector.NewBatch(columns), spare: vector.NewBatch(columns),
		}
	}
	r.next, r.end, r.keep, r.ended = 0, 0, block.Rows.Len, true
	const batchesPerStretch = 4
	stretch := vector.NewBatch(columns)
	for from := 0; from < block.Rows.Len; from += stretch.Len {
		stretch.View(block.Rows, from, min(from+batchesPerStretch*r.BatchRows, block.Rows.Len))
		if err := r.replay.stretches.Write(stretch); err != nil {
			return err
		}
		for o := range r.surveyors() {
			if err := o.survey(stretch); err != nil {
				return err
			}
		}
	}
	if block.Open {
		return nil
	}
	for o := range r.surveyors() {
		if err := o.endSurvey(); err != nil {
			return err
		}
	}
	r.replay.reader, r.total = r.replay.stretches.NewReader(), r.replay.stretches.Rows()
	return nil
}

// replayNext begins the next block of a recorded partition, if there is one.
func (r *Runner) replayNext() (bool, error) {
	p := r.replay
	if p == nil || p.reader == nil {
		return false, nil
	}
	if p.loaded == p.stretches.Len() {
		return false, r.endReplay()
	}
	if err := p.join(r.keep); err != nil {
		return false, err
	}
	for o := range r.surveyors() {
		o.loaded = p.loaded
	}
	err := r.begin(Block{Rows: p.joined, Starts: []int32{0, int32(p.joined.Len)}, Open: p.loaded < p.stretches.Len()})
	return err == nil, err
}

// join keeps the rows from keep on, and adds at least as many.
func (p *replay) join(keep int) error {
	p.joined, p.spare = p.spare, p.joined
	p.joined.Reset()
	if err := p.joined.AppendRange(p.spare, min(keep, p.spare.Len), p.spare.Len); err != nil {
		return err
	}
	kept := p.joined.Len
	for ; p.loaded < p.stretches.Len() && p.joined.Len <= 2*kept; p.loaded++ {
		stretch, err := p.reader.Next()
		if err == nil {
			err = p.joined.Append(stretch)
		}
		if err != nil {
			return err
		}
	}
	size := p.joined.Footprint() + p.spare.Footprint()
	if 2*kept < p.joined.Len-kept {
		p.account.TryHold(size)
		return nil
	}
	return p.account.Hold(size)
}

func (r *Runner) endReplay() error {
	p := r.replay
	if p == nil {
		return nil
	}
	r.replay = nil
	p.account.Release()
	return p.file.Close()
}
