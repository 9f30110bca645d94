package window

import (
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// bound is one end of a frame. Its place is the first row of the frame, or the first row after it.
type bound struct {
	unit   plan.FrameUnit
	kind   plan.BoundKind
	isEnd  bool
	steps  int64   // rows or groups, forward
	ruler  *ruler  // for RANGE with an offset
	places []int32 // for each row of the block
	pos    sqlerr.Pos
}

func newBound(unit plan.FrameUnit, spec plan.FrameBound, isEnd bool, window *plan.Window, env *eval.Env) (*bound, error) {
	b := &bound{unit: unit, kind: spec.Kind, isEnd: isEnd, pos: spec.Pos}
	if spec.Kind == plan.CurrentRow && unit != plan.Rows && len(window.OrderBy) == 0 {
		// All rows are peers.
		b.kind = plan.UnboundedPreceding
		if isEnd {
			b.kind = plan.UnboundedFollowing
		}
	}
	if spec.Kind != plan.Preceding && spec.Kind != plan.Following {
		return b, nil
	}
	offset, err := eval.Constant(spec.Offset, env)
	name := map[bool]string{false: "starting", true: "ending"}[isEnd]
	switch {
	case err != nil:
		return nil, err
	case offset.Null:
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "frame %s offset must not be null", name).At(spec.Pos)
	case unit == plan.Range:
		key := window.OrderBy[0]
		b.ruler = newRuler(key.Column.Type, offset, (spec.Kind == plan.Preceding) != key.Desc, isEnd != key.Desc, env.Functions.Zone)
	case offset.Lane < 0:
		return nil, sqlerr.New(sqlerr.InvalidFrameOffset, "frame %s offset must not be negative", name).At(spec.Pos)
	case spec.Kind == plan.Preceding:
		b.steps = -min(offset.Lane, math.MaxInt32)
	default:
		b.steps = min(offset.Lane, math.MaxInt32)
	}
	return b, nil
}

func (b *bound) unbounded() bool {
	return b.kind == plan.UnboundedPreceding || b.kind == plan.UnboundedFollowing
}

// locate sets the places for a block.
func (b *bound) locate(g *geometry) error {
	b.places = vector.Sized(b.places, g.Rows.Len)
	places, starts, steps := b.places, g.Starts, b.steps+vector.BoolLane(b.isEnd)
	switch {
	case b.unbounded():
		edges := starts[vector.BoolLane(b.kind == plan.UnboundedFollowing):]
		for row, partition := range g.partitions() {
			places[row] = edges[partition]
		}
	case b.unit == plan.Rows:
		for row, partition := range g.partitions() {
			places[row] = int32(min(max(int64(row)+steps, int64(starts[partition])), int64(starts[partition+1])))
		}
	case b.ruler == nil:
		groupOf, peerStarts := g.peers()
		for row, partition := range g.partitions() {
			group := min(max(int64(groupOf[row])+steps, 0), int64(len(peerStarts)-1))
			places[row] = min(max(peerStarts[group], starts[partition]), starts[partition+1])
		}
	default:
		for partition, start := range starts[:len(starts)-1] {
			if err := b.measure(g, start, starts[partition+1]); err != nil {
				return sqlerr.Locate(err, b.pos)
			}
		}
	}
	return nil
}

// measure sets the places for one partition by the ruler. A row whose key is NULL reaches its peers and no further.
func (b *bound) measure(g *geometry, from, to int32) error {
	key := g.orderBy[0]
	column := g.Rows.Cols[key.Column]
	nullFrom, nullTo := from, to
	if key.NullsFirst {
		for from < to && column.IsNull(int(from)) {
			from++
		}
		nullTo = from
	} else {
		for from < to && column.IsNull(int(to-1)) {
			to--
		}
		nullFrom = to
	}
	for row := nullFrom; row < nullTo; row++ {
		b.places[row] = nullFrom
		if b.isEnd {
			b.places[row] = nullTo
		}
	}
	// The place moves past the rows before the mark and, for the end of a frame, those on it.
	sense, passed := 1-2*int(vector.BoolLane(key.Desc)), int(vector.BoolLane(b.isEnd))
	for row, place := from, from; row < to; row++ {
		if err := b.ruler.mark(column, int(row)); err != nil {
			return err
		}
		for place < to && sense*b.ruler.compare(column, int(place)) < passed {
			place++
		}
		b.places[row] = place
	}
	return nil
}
