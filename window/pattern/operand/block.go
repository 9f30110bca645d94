package operand

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
)

// Block is the rows that a runner is on, as its conditions and its measures both see them.
type Block struct {
	*Query
	Env    *eval.Env
	Rows   *vector.Batch
	Starts []int32 // the first row of each partition, and then the number of rows
	Frames *Frames
	// Expired reports whether the input as a whole has reached the deadline of a start row. It is needed for timeouts.
	Expired func(start int) bool

	serial int // counts blocks from 1, so that what is derived from one can tell that it is stale
}

// NewBlock returns a block with no rows.
func (q *Query) NewBlock(env *eval.Env) (*Block, error) {
	frames, err := newFrames(q, env)
	return &Block{Query: q, Env: env, Frames: frames}, err
}

// Load replaces the rows.
func (b *Block) Load(rows *vector.Batch, starts []int32) error {
	b.Rows, b.Starts = rows, starts
	b.serial++
	return b.Frames.load(rows)
}

// Column returns a column of the input.
func (b *Block) Column(column plan.Column) *vector.Vector {
	return b.Rows.Cols[ColumnIndex(b.Input, column)]
}

// Step moves offset rows from a row of a partition, and returns rpr.NoRow if that leaves what navigation may reach.
func (b *Block) Step(row, offset, partition, frameStart int) int {
	from, to := int(b.Starts[partition]), int(b.Starts[partition+1])
	if b.Node.FrameNavigation {
		from, to = frameStart, b.Frames.End(frameStart, to)
	}
	row += offset
	if row < from || row >= to {
		return rpr.NoRow
	}
	return row
}

// NoLabel is the label of a row outside the match.
const NoLabel rpr.Variable = -1

// FillLabels gives out the names of some labels.
func (b *Block) FillLabels(out *vector.Vector, labels []rpr.Variable) {
	out.Resize(len(labels))
	out.Dict = b.labels
	var seen rpr.Variable
	for i, label := range labels {
		out.Data[i] = int64(label)
		seen |= label
	}
	if seen >= 0 {
		return
	}
	for i, label := range labels {
		if label == NoLabel {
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

// FillFromMatches gives out the number or the status of each listed match.
func (b *Block) FillFromMatches(out *vector.Vector, kind Kind, matches []rpr.Match, listed []int32) {
	out.Resize(len(listed))
	if kind == Number {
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
		case b.Expired(int(m.Start)):
			out.Data[i] = statusTimeout
		default:
			out.Data[i] = statusPending
		}
	}
}

// IsDataError reports whether err is due to the values evaluated, and not to resources, a cancellation or a bug.
func IsDataError(err error) bool {
	if err == nil {
		return false
	}
	code := sqlerr.From(err).Code
	return strings.HasPrefix(string(code), "2") || code == sqlerr.ProgramLimitExceeded || code == sqlerr.FeatureNotSupported
}
