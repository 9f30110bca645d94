package executor

import (
	"fmt"
	"sync/atomic"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

func (r *run) openJoin(node *plan.Join, d demand) (source, error) {
	if node.Lateral {
		return r.openLateral(node)
	}
	// The same node may be opened for readers that want different columns.
	type variant struct {
		node   *plan.Join
		wanted string
	}
	wanted := d.wanted(node.Columns())
	p := prepared(r, variant{node, fmt.Sprint(wanted)}, func() *joinPlan { return planJoin(node, wanted, false) })
	if src, err := r.probeReusedTable(p, wanted); err != nil || src != nil {
		return src, err
	}
	account := r.Memory.Account("a join")
	src, err := r.buildAndProbe(p, account)
	if err != nil {
		account.Release()
		return nil, err
	}
	return releasing(src, account), nil
}

func (r *run) buildAndProbe(p *joinPlan, account *memory.Account) (source, error) {
	rows, rest, err := r.loadBuild(&p.keys, p.build, account)
	if err != nil {
		return nil, err
	}
	if rest != nil {
		return r.spillJoin(p, rows, rest, account)
	}
	table, err := r.newJoinTable(&p.keys, rows)
	if err != nil {
		return nil, err
	}
	r.count(p.node, "Build Rows", int64(table.rows.Len))
	src, err := r.openProbe(p, table)
	if err != nil {
		return nil, err
	}
	return &closing{src, table.release}, nil
}

func (r *run) openProbe(p *joinPlan, table *joinTable) (source, error) {
	if table.rows.Len == 0 && !p.keepsProbe && p.node.Kind != plan.AntiJoin {
		return noRows(), nil
	}
	probe, err := r.open(p.probe)
	if err != nil {
		return nil, err
	}
	return r.joinSource(&joinPass{joinPlan: p, table: table, run: r, isLast: true}, probe)
}

// joinPass is one pass of the probe rows over one table.
type joinPass struct {
	*joinPlan
	table     *joinTable
	run       *run
	partnered []atomic.Uint32 // a bit for each row of the table, if the join keeps those without a partner

	// When the build rows fill several tables, history remembers which probe rows have had a partner,
	// and only the last pass emits what depends on that.
	history *probeHistory
	isLast  bool
}

// probeHistory has a bitmap for each batch of probe rows.
type probeHistory struct {
	batches  []vector.Bitmap
	partners [][]int32 // how many each row has had, in a join with a limit
	next     int
}

// joinSource takes over probe.
func (r *run) joinSource(pass *joinPass, probe source) (source, error) {
	pairs := &wrapped{probe, pass.newCursor}
	if !pass.keepsBuild {
		return pairs, nil
	}
	pass.partnered = make([]atomic.Uint32, (pass.table.rows.Len+31)/32)
	var both *sequence
	both = r.newSequence(probe.width(),
		func(*run) (source, error) { return pairs, nil },
		func(r *run) (source, error) { return pass.unpartnered(r, both.parts[0].done), nil })
	// Opening the first part at once makes the sequence responsible for closing it.
	opener := sequenceCursor{sequence: both, env: &r.env}
	return both, opener.openPart(&both.parts[0])
}

// unpartnered returns the rows of the table that no probe row matched. Its cursors wait for the probing to end.
func (p *joinPass) unpartnered(r *run, probed <-chan struct{}) source {
	numbers := r.newRowRange(p.table.rows.Len, func() rangeReader {
		out, rows := vector.NewBatch(p.output), []int32(nil)
		return func(from, to int) (*vector.Batch, error) {
			rows = rows[:0]
			for row := from; row < to; row++ {
				if p.partnered[row>>5].Load()>>(row&31)&1 == 0 {
					rows = append(rows, int32(row))
				}
			}
			for _, column := range p.outputFrom {
				if column.fromBuild {
					out.Cols[column.to].Gather(p.table.rows.Cols[column.from], rows)
				} else {
					out.Cols[column.to].FillNull(len(rows))
				}
			}
			out.Len = len(rows)
			return out, nil
		}
	})
	return &wrapped{numbers, func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
		return &waitingCursor{input, env, probed}, nil
	}}
}

// waitingCursor reads nothing until a channel closes, and drops empty batches.
type waitingCursor struct {
	rowsource.Cursor
	env   *eval.Env
	ready <-chan struct{}
}

func (c *waitingCursor) Next() (*vector.Batch, error) {
	select {
	case <-c.env.Context.Done():
		return nil, c.env.Context.Err()
	case <-c.ready:
	}
	for {
		if batch, err := c.Cursor.Next(); err != nil || batch == nil || batch.Len > 0 {
			return batch, err
		}
	}
}
