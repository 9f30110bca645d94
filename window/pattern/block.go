package pattern

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
)

// blockState is the block that a runner is on, as its conditions and its measures both see it.
type blockState struct {
	*Program
	env    *eval.Env
	block  window.Block
	serial int // counts blocks from 1, so that what is derived from one can tell that it is stale
	frames *frames
	spans  *spans
}

// step moves offset rows from a row of a partition, and returns rpr.NoRow if that leaves what navigation may reach.
func (s *blockState) step(row, offset, partition, frameStart int) int {
	from, to := int(s.block.Starts[partition]), int(s.block.Starts[partition+1])
	if s.node.FrameNavigation {
		from, to = frameStart, s.frames.end(frameStart, to)
	}
	if row += offset; row < from || row >= to {
		return rpr.NoRow
	}
	return row
}

// noLabel is the label of a row outside the match.
const noLabel rpr.Variable = -1

func (s *blockState) fillLabels(out *vector.Vector, labels []rpr.Variable) {
	out.Resize(len(labels))
	out.Dict = s.labelNames
	var seen rpr.Variable
	for i, label := range labels {
		out.Data[i] = int64(label)
		seen |= label
	}
	if seen >= 0 {
		return
	}
	for i, label := range labels {
		if label == noLabel {
			out.SetNull(i)
		}
	}
}

// The values of MATCH_STATUS().
const (
	statusMatched = iota
	statusPending
	statusTimeout
)

var statusNames = vector.NewDictionary([]string{statusMatched: "matched", statusPending: "pending", statusTimeout: "timeout"})

// fillFromMatches gives out the number or the status of each listed match.
func (s *blockState) fillFromMatches(out *vector.Vector, kind operandKind, matches []rpr.Match, listed []int32) {
	out.Resize(len(listed))
	if kind == numberOperand {
		for i, match := range listed {
			out.Data[i] = matches[match].Number
		}
		return
	}
	out.Dict = statusNames
	for i, match := range listed {
		switch m := &matches[match]; {
		case !m.Partial:
			out.Data[i] = statusMatched
		case s.spans.expired(int(m.Start)):
			out.Data[i] = statusTimeout
		default:
			out.Data[i] = statusPending
		}
	}
}
