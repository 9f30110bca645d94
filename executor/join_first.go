package executor

import (
	"slices"
)

// An as-of join wants a row's first partner, and EXISTS any one. Testing all candidates for that would be quadratic,
// and testing one at a time would not be vectorized. So the whole batch goes through rounds: in the first each row
// tries as many candidates as it wants partners, and each later round reaches roundGrowth times as far, for the rows
// that still lack some.
const roundGrowth = 4

// The partners that are found are held until they are listed, so with a high limit fewer rows go through the rounds together.
const heldPartners = 1 << 18

// rowsAtOnce returns how many rows may look together for so many partners each.
func rowsAtOnce(partners int32) int { return max(heldPartners/max(int(partners), 1), 1) }

// firstPartners is the state of the rounds for one batch.
type firstPartners struct {
	counts   []int32 // of each row's partners, in a join with a limit
	searched int     // the rows before this one have been through the rounds
	pending  []int32
	found    []int64 // a probe row in the upper half, its partner in the lower
	listed   int     // how many of those
}

// stopsEarly reports whether the join may leave some candidates untested.
func (c *probeCursor) stopsEarly() bool {
	return c.node.Limit > 0 || c.existential && c.test != nil && !c.table.unique()
}

func (c *probeCursor) hasEnough(row int32) bool {
	if c.existential {
		return c.matched.Has(int(row))
	}
	return c.first.counts[row] == c.node.Limit
}

// findFirstPartners takes the next rows through the rounds.
func (c *probeCursor) findFirstPartners() error {
	f := &c.first
	f.pending, f.found, f.listed = f.pending[:0], f.found[:0], 0
	end := min(f.searched+rowsAtOnce(c.node.Limit-c.node.Offset), c.batch.Len)
	for ; f.searched < end; f.searched++ {
		f.pending = append(f.pending, int32(f.searched))
	}
	for tried, most := 0, max(int(c.node.Limit), 1); len(f.pending) > 0; tried, most = most, most*roundGrowth {
		if err := c.tryCandidates(tried, most); err != nil {
			return err
		}
	}
	slices.Sort(f.found)
	return nil
}

// tryCandidates runs the round of the candidates from tried to most, and leaves pending the rows that may have more.
func (c *probeCursor) tryCandidates(tried, most int) error {
	c.pairs.truncate(0)
	stillPending := c.first.pending[:0]
	for _, row := range c.first.pending {
		if c.hasEnough(row) {
			continue
		}
		rows := c.search.candidates(int(row), most)
		if len(rows) >= most {
			stillPending = append(stillPending, row)
		}
		for rows = rows[min(tried, len(rows)):min(most, len(rows))]; len(rows) > 0; {
			taken := min(len(rows), c.run.BatchRows-len(c.pairs.probe))
			c.pairs.addAll(row, rows[:taken])
			rows = rows[taken:]
			if len(c.pairs.probe) < c.run.BatchRows {
				break
			}
			if err := c.keepPassing(); err != nil {
				return err
			}
		}
	}
	c.first.pending = stillPending
	return c.keepPassing()
}

// keepPassing tests the listed pairs, notes those that are wanted, and empties the list.
func (c *probeCursor) keepPassing() error {
	if err := c.dropFailing(); err != nil {
		return err
	}
	for i, row := range c.pairs.probe {
		switch {
		case c.existential:
			c.matched.Set(int(row))
		case !c.hasEnough(row):
			c.first.counts[row]++
			if c.first.counts[row] > c.node.Offset {
				c.first.found = append(c.first.found, int64(row)<<32|int64(c.pairs.build[i]))
			}
		}
	}
	c.pairs.truncate(0)
	return c.env.Context.Err()
}

// listFirstPartners sets pairs to the next of those that were found.
func (c *probeCursor) listFirstPartners() error {
	f := &c.first
	if c.row == f.searched {
		if err := c.findFirstPartners(); err != nil {
			return err
		}
	}
	c.pairs.truncate(0)
	for ; f.listed < len(f.found) && len(c.pairs.probe) < c.run.BatchRows; f.listed++ {
		c.pairs.add(int32(f.found[f.listed]>>32), int32(f.found[f.listed]))
	}
	c.row = f.searched
	if f.listed < len(f.found) {
		c.row = int(f.found[f.listed] >> 32)
	}
	return nil
}
