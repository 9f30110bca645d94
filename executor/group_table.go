package executor

import (
	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
)

// groupTable holds the groups of the rows that one worker has read, numbered in order of first appearance.
type groupTable struct {
	*groupPlan
	run          *run
	spill        *groupSpill
	frozen       *frozen // nil while the table takes new groups
	account      *memory.Account
	groups       int
	set          *keyset.Set   // nil without keys
	firsts       *vector.Batch // the carried columns of each group
	accumulators []aggregate.Accumulator
	stretches    []groupStretch
	merged       []int32 // after another table has absorbed this one, each group's number there

	picked   vector.Batch
	filtered []*vector.Batch // for each call, its columns in the rows that pass its filter
	rows     []int32
	ids      []int32
}

// groupStretch is the groups that a table first saw in one morsel.
type groupStretch struct {
	table    *groupTable
	morsel   int
	from, to int32
}

func (r *run) newGroupTable(p *groupPlan, s *groupSpill) *groupTable {
	t := &groupTable{
		groupPlan: p, run: r, spill: s, account: r.Memory.Account("a grouping"), firsts: vector.NewBatch(p.output[:len(p.carried)]),
		accumulators: make([]aggregate.Accumulator, len(p.calls)), filtered: make([]*vector.Batch, len(p.calls)),
	}
	if len(p.keys) > 0 {
		t.set = keyset.New(p.keys, r.Disabled)
	} else {
		t.groups = 1
	}
	for i, call := range p.calls {
		call.Env = r.Functions
		t.accumulators[i] = call.NewAccumulator()
		t.accumulators[i].Grow(t.groups)
	}
	return t
}

func (t *groupTable) footprint() int64 {
	size := t.firsts.Footprint()
	if t.set != nil {
		size += keysFootprint(t.set)
	}
	for _, accumulator := range t.accumulators {
		size += accumulator.Footprint()
	}
	return size
}

func (t *groupTable) add(morsel int, batch *vector.Batch) (err error) {
	switch {
	case t.set == nil:
		err = t.update(nil, batch)
	case t.frozen != nil:
		err = t.addKnown(batch, t.frozen.overflow.Write)
	default:
		ids, added := t.set.Insert(batch.Cols[:len(t.keys)], batch.Len)
		err = t.addGroups(morsel, batch, added)
		if err == nil {
			err = t.update(ids, batch)
		}
	}
	if err != nil {
		return err
	}
	return t.charge()
}

func (t *groupTable) addGroups(morsel int, batch *vector.Batch, added []int32) error {
	if len(added) == 0 {
		return nil
	}
	t.groups += len(added)
	if last := len(t.stretches) - 1; last < 0 || t.stretches[last].morsel != morsel {
		t.stretches = append(t.stretches, groupStretch{table: t, morsel: morsel, from: int32(t.firsts.Len)})
	}
	t.stretches[len(t.stretches)-1].to = int32(t.groups)
	for _, accumulator := range t.accumulators {
		accumulator.Grow(t.groups)
	}
	arrange.Reserve(t.firsts, len(added))
	return t.firsts.AppendRows(pick(&t.picked, batch, t.carried), added)
}

// update adds each row to the group that ids names. Without keys, ids is nil.
func (t *groupTable) update(ids []int32, batch *vector.Batch) error {
	for i, call := range t.calls {
		args, groups := &vector.Batch{Cols: batch.Cols[call.from:call.to], Len: batch.Len}, ids
		if call.filter != noFilter {
			args, groups = t.applyFilter(i, batch.Cols[call.filter], args, ids)
		}
		var err error
		switch {
		case args.Len == 0:
		case ids == nil:
			err = t.accumulators[i].UpdateGroup(0, args.Cols, args.Len)
		default:
			err = t.accumulators[i].Update(groups, args.Cols)
		}
		if err != nil {
			return sqlerr.Locate(err, call.pos)
		}
	}
	return nil
}

func (t *groupTable) applyFilter(call int, condition *vector.Vector, args *vector.Batch, ids []int32) (*vector.Batch, []int32) {
	rows, n := vector.Sized(t.rows, args.Len), 0
	for row, lane := range condition.Data {
		rows[n] = int32(row)
		n += int(lane &^ vector.BoolLane(condition.IsNull(row)) & 1)
	}
	t.rows = rows[:n]
	if t.filtered[call] == nil {
		t.filtered[call] = vector.NewBatch(args.Types())
	}
	t.filtered[call].Gather(args, t.rows)
	if ids != nil {
		t.ids = vector.Sized(t.ids, n)
		for i, row := range t.rows {
			t.ids[i] = ids[row]
		}
	}
	return t.filtered[call], t.ids
}

// absorb merges the groups of another table into this one, apart from their first rows.
// If no key will be looked up afterwards, the other's new keys are only numbered.
func (t *groupTable) absorb(other *groupTable, keepKeys bool) error {
	other.set.Release()
	other.set, other.merged = nil, []int32{0}
	if t.set != nil {
		if err := t.numberKeys(other, keepKeys); err != nil {
			return err
		}
	}
	own := make([]int32, min(other.groups, t.run.BatchRows))
	for from := 0; from < other.groups; from += len(own) {
		own = own[:min(len(own), other.groups-from)]
		for i := range own {
			own[i] = int32(from + i)
		}
		for i, accumulator := range t.accumulators {
			accumulator.Grow(t.groups)
			if err := accumulator.Merge(other.accumulators[i], own, other.merged[from:][:len(own)]); err != nil {
				return sqlerr.Locate(err, t.calls[i].pos)
			}
		}
		if err := t.run.env.Context.Err(); err != nil {
			return err
		}
	}
	// Both tables would have frozen while there was room to merge, so this is only bookkeeping.
	other.accumulators = nil
	other.account.TryHold(other.footprint())
	t.account.TryHold(t.footprint())
	return nil
}

// numberKeys sets other.merged. Keys are looked up in parallel, and the missing ones then added in order.
func (t *groupTable) numberKeys(other *groupTable, keepKeys bool) error {
	keys := pick(&vector.Batch{}, other.firsts, t.carriedKeys)
	merged, err := t.run.findAll(t.set, keys)
	other.merged = merged
	stretch := t.run.BatchRows
	missing := vector.NewBatch(t.keys)
	for from := 0; from < keys.Len && err == nil; from += stretch {
		t.rows = t.rows[:0]
		for own := from; own < min(from+stretch, keys.Len); own++ {
			if other.merged[own] == keyset.Missing {
				other.merged[own], t.rows = int32(t.groups), append(t.rows, int32(own))
				t.groups++
			}
		}
		if keepKeys {
			missing.Gather(keys, t.rows)
			t.set.Insert(missing.Cols, missing.Len)
		}
		err = t.run.env.Context.Err()
	}
	return err
}

func (t *groupTable) mergedID(own int32) int32 {
	if t.merged == nil {
		return own
	}
	return t.merged[own]
}

// finish returns the results of the calls.
func (t *groupTable) finish() (*vector.Batch, error) {
	results := vector.NewBatch(t.output[len(t.carried):])
	results.Len = t.groups
	for i, accumulator := range t.accumulators {
		if err := accumulator.Finish(0, results.Len, results.Cols[i]); err != nil {
			return nil, sqlerr.Locate(err, t.calls[i].pos)
		}
	}
	return results, nil
}
