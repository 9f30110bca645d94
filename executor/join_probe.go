package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
)

// probeCursor pairs each batch of probe rows with the table, a batch of pairs at a time.
// Its rows come in the order of the probe rows, and for each in the order of the table.
type probeCursor struct {
	rowsource.Cursor
	*joinPass
	env    *eval.Env
	prober *keyset.Prober
	test   *eval.Condition
	search *search

	batch   *vector.Batch // nil once it has been dealt with
	ids     []int32
	row     int     // the first that may have more candidates
	untried []int32 // that row's candidates, if some have been tried
	settled int     // rows before this one have been emitted, if they have no partner
	matched vector.Bitmap

	first firstPartners

	pairs, padded pairList
	candidates    *vector.Batch
	gathered      *vector.Batch
	out           vector.Batch
}

// pairList holds the numbers of probe rows and of their partners in the table.
type pairList struct{ probe, build []int32 }

func (l *pairList) truncate(n int) { l.probe, l.build = l.probe[:n], l.build[:n] }

func (l *pairList) add(probe, build int32) {
	l.probe, l.build = append(l.probe, probe), append(l.build, build)
}

func (l *pairList) addAll(probe int32, build []int32) {
	const shortList = 8
	if len(build) < shortList {
		for _, row := range build {
			l.add(probe, row)
		}
		return
	}
	first := len(l.probe)
	l.probe, l.build = slices.Grow(l.probe, len(build))[:first+len(build)], append(l.build, build...)
	for i := range l.probe[first:] {
		l.probe[first+i] = probe
	}
}

func (p *joinPass) newCursor(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
	c := &probeCursor{Cursor: input, joinPass: p, env: env, prober: p.table.keys.NewProber(), gathered: vector.NewBatch(p.output)}
	c.out.Cols = append(c.out.Cols, c.gathered.Cols...)
	c.search = p.run.newSearch(p.keys.search, p.table, p.probeKept, env)
	c.search.anyOrder, c.search.firstOnly = p.existential, p.node.Limit > 0
	if p.residual == nil {
		return c, nil
	}
	var err error
	c.candidates = vector.NewBatch(columnTypes(p.tested))
	c.test, err = eval.CompileCondition(p.residual, p.tested, env)
	return c, err
}

func (c *probeCursor) Next() (*vector.Batch, error) {
	for {
		if err := c.env.Context.Err(); err != nil {
			return nil, err
		}
		if c.batch == nil || c.row == c.batch.Len {
			if err := c.advance(); err != nil || c.batch == nil {
				return nil, err
			}
		}
		pairs, err := c.nextPairs()
		if err != nil {
			return nil, err
		}
		if len(pairs.probe) > 0 {
			return c.emit(pairs), nil
		}
	}
}

func (c *probeCursor) advance() (err error) {
	c.batch, err = c.Cursor.Next()
	if err != nil || c.batch == nil {
		return err
	}
	c.ids, c.row, c.settled = c.table.find(c.prober, c.batch), 0, 0
	c.search.start(&vector.Batch{Cols: c.batch.Cols[len(c.keys.strict):], Len: c.batch.Len}, c.ids)
	c.recall()
	c.first.searched = 0
	return nil
}

// recall sets what is known of the batch's rows from earlier passes, which is nothing unless the join has spilled.
func (c *probeCursor) recall() {
	words, counted := vector.BitmapWords(c.batch.Len), 0
	if c.node.Limit > 0 {
		counted = c.batch.Len
	}
	h := c.history
	if h == nil {
		c.matched, c.first.counts = vector.Sized(c.matched, words), vector.Sized(c.first.counts, counted)
		clear(c.matched)
		clear(c.first.counts)
		return
	}
	if h.next == len(h.batches) {
		h.batches, h.partners = append(h.batches, make(vector.Bitmap, words)), append(h.partners, make([]int32, counted))
	}
	c.matched, c.first.counts = h.batches[h.next], h.partners[h.next]
	h.next++
}

// listPartners sets pairs to the next that meet the condition.
func (c *probeCursor) listPartners() error {
	switch {
	case c.stopsEarly():
		return c.listFirstPartners()
	case c.table.unique() || c.existential:
		c.listSingleCandidates()
	default:
		c.listCandidates()
	}
	return c.dropFailing()
}

// nextPairs returns the next rows of the result, which may be none.
func (c *probeCursor) nextPairs() (*pairList, error) {
	if err := c.listPartners(); err != nil {
		return nil, err
	}
	if c.keepsProbe || c.existential {
		for _, row := range c.pairs.probe {
			c.matched.Set(int(row))
		}
	}
	if c.keepsBuild {
		for _, row := range c.pairs.build {
			if word, bit := &c.partnered[row>>5], uint32(1)<<(row&31); word.Load()&bit == 0 {
				word.Or(bit)
			}
		}
	}
	switch {
	case c.existential:
		return c.decided(), nil
	case c.keepsProbe && c.isLast:
		return c.withUnmatched(), nil
	}
	return &c.pairs, nil
}

// listSingleCandidates pairs every row of the batch with the number of its key, if it has one.
func (c *probeCursor) listSingleCandidates() {
	probe, build, n := vector.Sized(c.pairs.probe, len(c.ids)), vector.Sized(c.pairs.build, len(c.ids)), 0
	for row, id := range c.ids {
		probe[n], build[n] = int32(row), id
		n += int(uint32(^id) >> 31)
	}
	c.pairs, c.row = pairList{probe[:n], build[:n]}, c.batch.Len
}

func (c *probeCursor) listCandidates() {
	c.pairs.truncate(0)
	for c.row < c.batch.Len && len(c.pairs.probe) < c.run.BatchRows {
		rows := c.untried
		if len(rows) == 0 {
			rows = c.search.candidates(c.row, allCandidates)
		}
		taken := min(len(rows), c.run.BatchRows-len(c.pairs.probe))
		c.pairs.addAll(int32(c.row), rows[:taken])
		c.untried = rows[taken:]
		if len(c.untried) == 0 {
			c.row++
		}
	}
}

func (c *probeCursor) dropFailing() error {
	if c.test == nil || len(c.pairs.probe) == 0 || c.search.proves() {
		return nil
	}
	for _, column := range c.testedFrom {
		from, rows := c.locate(column, &c.pairs)
		c.candidates.Cols[column.to].Gather(from, rows)
	}
	c.candidates.Len = len(c.pairs.probe)
	passed, err := c.test.Test(c.candidates)
	if err != nil {
		return err
	}
	c.padded.probe = passed.AppendRows(c.padded.probe[:0])
	for i, pair := range c.padded.probe {
		c.pairs.probe[i], c.pairs.build[i] = c.pairs.probe[pair], c.pairs.build[pair]
	}
	c.pairs.truncate(len(c.padded.probe))
	return nil
}

func (c *probeCursor) locate(column joinColumn, pairs *pairList) (*vector.Vector, []int32) {
	if column.fromBuild {
		return c.table.rows.Cols[column.from], pairs.build
	}
	return c.batch.Cols[len(c.keys.strict)+column.from], pairs.probe
}

// decided returns the rows of a semi or anti join, once the whole batch has been tried.
func (c *probeCursor) decided() *pairList {
	c.padded.truncate(0)
	if c.row < c.batch.Len || !c.isLast {
		return &c.padded
	}
	if c.node.Kind == plan.AntiJoin {
		for w := range c.matched {
			c.matched[w] ^= ^uint64(0) >> max(0, 64*(w+1)-c.batch.Len)
		}
	}
	c.padded.probe = c.matched.AppendRows(c.padded.probe)
	return &c.padded
}

// withUnmatched merges into the pairs the rows that have run out of candidates without finding a partner.
func (c *probeCursor) withUnmatched() *pairList {
	c.padded.truncate(0)
	settle := func(before int) {
		for ; c.settled < before; c.settled++ {
			if !c.matched.Has(c.settled) {
				c.padded.add(int32(c.settled), vector.NoRow)
			}
		}
	}
	for i, row := range c.pairs.probe {
		settle(int(row))
		c.padded.add(row, c.pairs.build[i])
	}
	settle(c.row)
	return &c.padded
}

func (c *probeCursor) emit(pairs *pairList) *vector.Batch {
	eachRowOnce := len(pairs.probe) == c.batch.Len && (c.table.unique() || c.existential || c.node.Limit == 1)
	for _, column := range c.outputFrom {
		from, rows := c.locate(column, pairs)
		out := c.gathered.Cols[column.to]
		switch {
		case column.fromBuild && c.keepsProbe:
			out.GatherOrNull(from, rows)
		case !column.fromBuild && eachRowOnce:
			out = from
		default:
			out.Gather(from, rows)
		}
		c.out.Cols[column.to] = out
	}
	c.out.Len = len(pairs.probe)
	return &c.out
}
