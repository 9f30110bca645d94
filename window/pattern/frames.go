package pattern

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
)

// frames finds the ends of frames of "n FOLLOWING". A nil one stands for UNBOUNDED FOLLOWING.
type frames struct {
	following *eval.Expr
	offsets   []int64
}

func newFrames(p *Program, env *eval.Env) (*frames, error) {
	if p.node.Following == nil {
		return nil, nil
	}
	following, err := eval.Compile(p.node.Following, p.input, env)
	return &frames{following: following}, err
}

func (f *frames) load(rows *vector.Batch) error {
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

func (f *frames) end(row, partitionEnd int) int {
	if f == nil || f.offsets[row] >= int64(partitionEnd-row) {
		return partitionEnd
	}
	return row + int(f.offsets[row]) + 1
}
