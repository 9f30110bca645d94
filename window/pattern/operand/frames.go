package operand

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
)

// Frames finds the ends of frames of "n FOLLOWING". A nil one stands for UNBOUNDED FOLLOWING.
type Frames struct {
	following *eval.Expr
	offsets   []int64
}

func newFrames(q *Query, env *eval.Env) (*Frames, error) {
	if q.Node.Following == nil {
		return nil, nil
	}
	following, err := eval.Compile(q.Node.Following, q.Input, env)
	return &Frames{following: following}, err
}

func (f *Frames) load(rows *vector.Batch) error {
	if f == nil {
		return nil
	}
	offsets, err := f.following.Eval(rows)
	if err != nil {
		return err
	}
	if offsets.HasNulls() {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "frame ending offset must not be null")
	}
	f.offsets = offsets.Data
	for _, offset := range f.offsets {
		if offset < 0 {
			return sqlerr.New(sqlerr.InvalidFrameOffset, "frame ending offset must not be negative")
		}
	}
	return nil
}

// End returns the end of the frame of a row.
func (f *Frames) End(row, partitionEnd int) int {
	if f == nil || f.offsets[row] >= int64(partitionEnd-row) {
		return partitionEnd
	}
	return row + int(f.offsets[row]) + 1
}
