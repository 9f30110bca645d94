package condition

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// Values that are only compared can be of any type. They get numbers that compare as they do: the values themselves
// where floats hold those exactly, else a dictionary's codes, identities from a hash table, or ranks from a sort.

// peersOf returns the columns that may be compared with one: those of the same view and type.
func (all *columns) peersOf(key formula.Column) []formula.Column {
	t := all.conditions.lowered[key.Source].Type().Base()
	return slices.DeleteFunc(slices.Clone(all.conditions.compared), func(other formula.Column) bool {
		u := all.conditions.lowered[other.Source].Type().Base()
		sameKind := t == u || t.IsInteger() && u.IsInteger() || t.IsFloat() && u.IsFloat()
		return other.View != key.View || !sameKind
	})
}

// makeComparable makes the columns of some peers, whose numbers must agree.
func (all *columns) makeComparable(peers []formula.Column) error {
	switch first := all.sources[peers[0].Source].values; {
	case len(peers) == 1 && first.CodesIdentify():
		all.made[peers[0].Place()] = all.fromCodes(first, peers[0].View)
	case peers[0].View == formula.Identity:
		all.identify(peers)
	case all.orderAsNumbers(peers):
		for _, key := range peers {
			all.made[key.Place()] = all.get(formula.Column{Source: key.Source})
		}
	default:
		return all.rank(peers)
	}
	return nil
}

// fromCodes numbers values by their dictionary.
func (all *columns) fromCodes(values *vector.Vector, view formula.View) *column {
	c := numbered(all, values.Data, values.Nulls)
	c.high = float64(values.Dict.Len())
	if view == formula.Identity {
		c.distinct = values.Dict.Len()
	} else if !values.CodesOrder() {
		ranks := order.Ranks(values.Dict)
		for row, code := range values.Data {
			if !values.IsNull(row) {
				c.numbers[row] = float64(ranks[code])
			}
		}
	}
	return c
}

// orderAsNumbers reports whether floats hold the values of some sources without changing their order.
func (all *columns) orderAsNumbers(peers []formula.Column) bool {
	scale := 0
	for _, key := range peers {
		scale = max(scale, formula.ScaleOf(all.sources[key.Source].values))
	}
	return !slices.ContainsFunc(peers, func(key formula.Column) bool {
		s := &all.sources[key.Source]
		t := s.values.Type
		if !t.OrdersAsInteger() && !t.IsNumber() && !t.Is(types.IntervalKind) {
			return true
		}
		c := all.get(formula.Column{Source: key.Source})
		exact := t.IsFloat() || c.whole && c.magnitude()*math.Pow10(scale-c.scale) < formula.ExactFloats
		return !exact || c.oddities.Count() > s.faults.Count()
	})
}

// identify numbers the different values of some sources.
func (all *columns) identify(peers []formula.Column) {
	set := keyset.New([]types.Type{all.sources[peers[0].Source].values.Type}, all.conditions.query.Disabled)
	defer set.Release()
	for _, key := range peers {
		values := all.sources[key.Source].values
		ids, _ := set.Insert([]*vector.Vector{values}, all.rows)
		all.made[key.Place()] = numbered(all, ids, values.Nulls)
	}
	for _, key := range peers {
		all.made[key.Place()].distinct, all.made[key.Place()].high = set.Len(), float64(set.Len())
	}
}

// rank numbers the values of some sources in their order.
func (all *columns) rank(peers []formula.Column) error {
	joined := vector.New(all.sources[peers[0].Source].values.Type)
	for _, key := range peers {
		if err := joined.Append(all.sources[key.Source].values); err != nil {
			return err
		}
	}
	sorted, _ := all.sorter.Sort([]*vector.Vector{joined}, joined.Len(), order.Ascending(1))
	ranks, rank := make([]int32, len(sorted)), int32(0)
	for i, row := range sorted {
		if i > 0 && vector.Compare(joined, int(sorted[i-1]), joined, int(row)) != 0 {
			rank++
		}
		ranks[row] = rank
	}
	for i, key := range peers {
		all.made[key.Place()] = numbered(all, ranks[i*all.rows:][:all.rows], all.sources[key.Source].values.Nulls)
		all.made[key.Place()].high = float64(rank)
	}
	return nil
}

func numbered[T int32 | int64](all *columns, numbers []T, nulls []bool) *column {
	c := all.newColumn()
	c.numbers, c.present = all.space.Numbers(all.rows), all.rows
	for row, number := range numbers {
		c.numbers[row] = float64(number)
	}
	for row, null := range nulls {
		if null {
			c.numbers[row] = rowindex.Null
			c.present--
		}
	}
	return c
}
