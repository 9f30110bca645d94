package aggregate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var errTooManyRows = sqlerr.New(sqlerr.ProgramLimitExceeded, "an aggregate cannot keep more than %d rows", math.MaxInt32)

// arrangement tells how a group's rows are ordered and thinned before they are aggregated.
type arrangement struct {
	env      *function.Env
	args     []types.Type
	distinct bool
	orderBy  []order.Direction
}

// keys returns the order of a collector's rows, whose first column is the group.
func (a arrangement) keys() []order.Key {
	keys := order.Ascending(1)
	for i, direction := range a.orderBy {
		keys = append(keys, order.Key{Column: 1 + len(a.args) + i, Direction: direction})
	}
	if a.distinct {
		keys = append(keys, order.Ascending(1 + len(a.args))[1:]...)
	}
	return keys
}

// collector is the accumulator that keeps its rows. In the end it sorts them, and each group is a range.
type collector struct {
	ranges Ranges
	arrangement

	rows, spare *vector.Batch // the group and then the columns
	// A group's rows are chained from its last one, so that Merge finds them without a search.
	last, previous []pick
	thinned        int // how many rows were left when duplicates were last dropped
	arranged       bool
	starts         []int32 // of the groups, once arranged

	sorter  order.Sorter
	runs    order.Runs
	scratch []int32
}

func newCollector(ranges Ranges, how arrangement) *collector {
	layout := append([]types.Type{types.Int4}, how.args...)
	return &collector{ranges: ranges, arrangement: how, rows: vector.NewBatch(layout), spare: vector.NewBatch(layout)}
}

func (c *collector) Grow(n int) {
	if n > len(c.last) {
		c.last, c.arranged = grown(c.last, n), false
	}
}

func (c *collector) Update(groups []int32, columns []*vector.Vector) error {
	if err := c.appendRange(columns, 0, len(groups)); err != nil {
		return err
	}
	for _, group := range groups {
		c.chain(group)
	}
	return c.thin()
}

func (c *collector) UpdateGroup(group int, columns []*vector.Vector, n int) error {
	return c.addRange(group, columns, 0, n)
}

func (c *collector) addRange(group int, columns []*vector.Vector, from, to int) error {
	if err := c.appendRange(columns, from, to); err != nil {
		return err
	}
	for range to - from {
		c.chain(int32(group))
	}
	return c.thin()
}

func (c *collector) appendRange(columns []*vector.Vector, from, to int) error {
	if err := c.prepare(columns, to-from); err != nil {
		return err
	}
	for i, column := range columns {
		if err := c.rows.Cols[1+i].AppendRange(column, from, to); err != nil {
			return err
		}
	}
	return nil
}

// prepare readies c for more rows. The first of them tell the types of the keys.
func (c *collector) prepare(columns []*vector.Vector, added int) error {
	for i := len(c.rows.Cols) - 1; i < len(columns); i++ {
		c.rows.Cols = append(c.rows.Cols, vector.New(columns[i].Type))
		c.spare.Cols = append(c.spare.Cols, vector.New(columns[i].Type))
	}
	c.arranged = false
	if c.rows.Len+added >= math.MaxInt32 {
		return errTooManyRows
	}
	return nil
}

// chain completes the first row that has its columns and no group yet.
func (c *collector) chain(group int32) {
	groups := c.rows.Cols[0]
	groups.Data, c.previous = append(groups.Data, int64(group)), append(c.previous, c.last[group])
	c.rows.Len++
	c.last[group] = pick(c.rows.Len)
}

func (c *collector) Merge(other Accumulator, from, into []int32) error {
	theirs := other.(*collector)
	if theirs.rows.Len == 0 {
		return nil
	}
	columns := theirs.rows.Cols[1:]
	if err := c.prepare(columns, theirs.rows.Len); err != nil {
		return err
	}
	rows := c.scratch[:0]
	for i, group := range from {
		first := len(rows)
		for p := theirs.last[group]; p != 0; p = theirs.previous[p.row()] {
			rows = append(rows, int32(p.row()))
			c.chain(into[i])
		}
		slices.Reverse(rows[first:])
	}
	c.scratch = rows
	for i, column := range columns {
		if err := c.rows.Cols[1+i].AppendRows(column, rows); err != nil {
			return err
		}
	}
	return c.thin()
}

// thin drops duplicates whenever the rows have grown severalfold, so that memory follows the number of distinct ones.
func (c *collector) thin() error {
	const slackRows = 1 << 15
	if c.distinct && c.rows.Len > 3*c.thinned+slackRows {
		return c.sort()
	}
	return nil
}

func (c *collector) sort() error {
	if c.rows.Len == 0 {
		return nil
	}
	keys := c.keys()
	rows, moved, err := c.sorter.SortUntil(c.env.Err, c.rows.Cols, c.rows.Len, keys)
	if err == nil && moved {
		err = c.keep(rows)
	}
	if err != nil {
		return err
	}
	if c.distinct {
		c.scratch = c.runs.Starts(c.scratch, c.rows.Cols, c.rows.Len, keys)
		if err := c.keep(c.scratch[:len(c.scratch)-1]); err != nil {
			return err
		}
	}
	clear(c.last)
	c.previous, c.thinned = c.previous[:c.rows.Len], c.rows.Len
	for row, group := range c.rows.Cols[0].Data {
		c.previous[row], c.last[group] = c.last[group], pick(row+1)
	}
	return nil
}

func (c *collector) keep(rows []int32) error {
	c.rows, c.spare = c.spare, c.rows
	c.rows.Reset()
	for _, column := range c.rows.Cols {
		column.Grow(len(rows))
	}
	for stretch := range slices.Chunk(rows, vector.DefaultBatchRows) {
		if err := cmp.Or(c.env.Err(), c.rows.AppendRows(c.spare, stretch)); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) Finish(from, to int, out *vector.Vector) error {
	if !c.arranged {
		if err := c.arrange(); err != nil {
			return err
		}
	}
	return c.ranges.Eval([]Spans{{Starts: c.starts[from:to], Ends: c.starts[from+1 : to+1]}}, out)
}

func (c *collector) arrange() error {
	if err := c.sort(); err != nil {
		return err
	}
	c.starts = append(c.starts[:0], 0)
	for group, last := range c.last {
		c.starts = append(c.starts, max(c.starts[group], int32(last)))
	}
	c.ranges.Load(c.rows.Cols[1:1+len(c.args)], c.rows.Len)
	c.arranged = true
	return nil
}

func (c *collector) Reset() {
	c.last, c.previous, c.thinned, c.arranged = c.last[:0], c.previous[:0], 0, false
	c.rows.Reset()
}

// Footprint counts what sorting will need, since that cannot be refused later.
func (c *collector) Footprint() int64 {
	rows := c.rows.Footprint()
	return rows + max(rows, c.spare.Footprint()) + int64(c.rows.Len)*order.SorterRowBytes + 2*footprint(c.last) + footprint(c.previous)
}

// recollected evaluates frames by giving the rows of each to a collector, at a cost that grows with their width.
type recollected struct {
	ctx       context.Context
	collector *collector
	columns   []*vector.Vector
	results   *vector.Vector
	places    []int32 // of each frame's result: a frame that repeats the one before it is not collected again
	distinct  *vector.Vector
}

func (r *recollected) Load(columns []*vector.Vector, _ int) { r.columns = columns }

func (r *recollected) Eval(parts []Spans, out *vector.Vector) error {
	if r.results == nil {
		r.results, r.distinct = vector.New(out.Type), vector.New(out.Type)
	}
	r.distinct.Reset()
	r.places = vector.Sized(r.places, len(parts[0].Starts))
	for frame := 0; frame < len(r.places); {
		err := r.ctx.Err()
		if err == nil {
			frame, err = r.evalSome(parts, frame)
		}
		if err != nil {
			return err
		}
	}
	out.Gather(r.distinct, r.places)
	return nil
}

// evalSome evaluates frames from the given one on until it has collected a fair number of rows, and returns the next.
func (r *recollected) evalSome(parts []Spans, frame int) (int, error) {
	const enoughRows = 1 << 14
	c, groups := r.collector, 0
	c.Reset()
	for ; frame < len(r.places) && c.rows.Len < enoughRows; frame++ {
		if !repeats(parts, frame) {
			groups++
			c.Grow(groups)
			for _, part := range parts {
				if start, end := int(part.Starts[frame]), int(part.Ends[frame]); start < end {
					if err := c.addRange(groups-1, r.columns, start, end); err != nil {
						return 0, err
					}
				}
			}
		}
		r.places[frame] = int32(r.distinct.Len() + groups - 1)
	}
	if err := c.Finish(0, groups, r.results); err != nil {
		return 0, err
	}
	if err := c.env.Reserve(r.distinct.Footprint() + r.results.Width(0, groups)); err != nil {
		return 0, err
	}
	return frame, r.distinct.Append(r.results)
}

func repeats(parts []Spans, frame int) bool {
	return frame > 0 && !slices.ContainsFunc(parts, func(part Spans) bool {
		return part.Starts[frame] != part.Starts[frame-1] || part.Ends[frame] != part.Ends[frame-1]
	})
}
