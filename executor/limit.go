package executor

import (
	"math"
	"sort"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

type limit struct {
	input        *stream
	skip, remain int64
	view         *vector.Batch

	ties []int         // the places of the keys of WITH TIES
	last *vector.Batch // those keys in the last row counted, while more rows may tie with it
}

func (r *run) openLimit(node *plan.Limit) (source, error) {
	skip, err := r.rowCount(node.Offset, 0, sqlerr.InvalidRowCountInOffset, "OFFSET")
	if err != nil {
		return nil, err
	}
	count, err := r.rowCount(node.Count, math.MaxInt64, sqlerr.InvalidRowCountInLimit, "LIMIT")
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return noRows(), nil
	}
	d := demand{limit: allRows}
	if len(node.Ties) == 0 && count < math.MaxInt64-skip {
		d.limit = skip + count
	}
	src, err := r.openFor(node.Input, d)
	if err != nil {
		return nil, err
	}
	l := &limit{input: r.newStream(src), skip: skip, remain: count, ties: placesOf(plan.KeyColumns(node), node.Columns())}
	l.input.thrifty = true
	return &serial{next: l.next, release: l.input.close}, nil
}

func (r *run) rowCount(e plan.Expr, absent int64, code sqlerr.Code, clause string) (int64, error) {
	if e == nil {
		return absent, nil
	}
	value, err := eval.Constant(e, &r.env)
	switch {
	case err != nil || value.Null:
		return absent, err
	case value.Lane < 0:
		return 0, sqlerr.New(code, "%s must not be negative", clause)
	}
	return value.Lane, nil
}

func (l *limit) next() (*vector.Batch, error) {
	for l.remain > 0 || l.last != nil {
		batch, err := l.input.next()
		if err != nil || batch == nil {
			return nil, err
		}
		from := int(min(l.skip, int64(batch.Len)))
		to := from + int(min(l.remain, int64(batch.Len-from)))
		l.skip, l.remain = l.skip-int64(from), l.remain-int64(to-from)
		if l.remain == 0 && len(l.ties) > 0 {
			to = l.endOfTies(batch, to)
		}
		if to-from == batch.Len {
			return batch, nil
		}
		if from < to {
			if l.view == nil {
				l.view = vector.NewBatch(batch.Types())
			}
			l.view.View(batch, from, to)
			return l.view, nil
		}
	}
	l.input.ahead.stop()
	return nil, nil
}

// endOfTies returns the first row, from the given one on, that differs from the last row counted.
func (l *limit) endOfTies(batch *vector.Batch, from int) int {
	keys := pick(&vector.Batch{}, batch, l.ties)
	if l.last == nil {
		l.last = cloneRow(keys, from-1)
	}
	end := from + sort.Search(batch.Len-from, func(i int) bool { return !sameRow(keys, from+i, l.last, 0) })
	if end < batch.Len {
		l.last = nil
	}
	return end
}

func cloneRow(batch *vector.Batch, row int) *vector.Batch {
	view := vector.NewBatch(batch.Types())
	view.View(batch, row, row+1)
	return view.Clone()
}

func sameRow(a *vector.Batch, i int, b *vector.Batch, j int) bool {
	for place, column := range a.Cols {
		if vector.Compare(column, i, b.Cols[place], j) != 0 {
			return false
		}
	}
	return true
}
