package table

import (
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/column"
)

// rulesOut reports whether the part's summaries show that no row meets all bounds.
func (p *part) rulesOut(def *catalog.Table, bounds []rowsource.Bound) bool {
	return slices.ContainsFunc(bounds, func(bound rowsource.Bound) bool {
		return bound.Field != rowsource.RowIDField && excludes(p.summary(def, bound.Field), bound)
	})
}

func excludes(s *column.Summary, bound rowsource.Bound) bool {
	if !s.Known || bound.Op == compare.Distinct {
		return false
	}
	return s.Min.Null || bound.RulesOut(column.Compare(s.Min, bound.Value), column.Compare(s.Max, bound.Value))
}

// OrderedBy reports whether the rows are known to be sorted by keys. It reads no page, and knows only ascending orders.
func (r *Relation) OrderedBy(keys []rowsource.FieldOrder) bool {
	var previous *part
	for _, g := range r.groups {
		for _, p := range g.parts() {
			if !p.orderedBy(r.table.Def, keys) || previous != nil && !previous.precedes(p, r.table.Def, keys) {
				return false
			}
			previous = p
		}
	}
	return true
}

// orderedBy looks, for each key, for an earlier one within whose runs it never descends:
// rows that tie in all earlier keys lie within one such run.
func (p *part) orderedBy(def *catalog.Table, keys []rowsource.FieldOrder) bool {
	for i, key := range keys {
		if key.Field == rowsource.RowIDField || key.Desc {
			return false
		}
		s, slot := p.summary(def, key.Field), p.slot(def, key.Field)
		leads := func(earlier rowsource.FieldOrder) bool {
			within := p.summary(def, earlier.Field).Within
			return slot>>6 < len(within) && within.Has(slot)
		}
		if !s.Known || key.NullsFirst && s.HasNulls || !s.Ascending && !slices.ContainsFunc(keys[:i], leads) {
			return false
		}
	}
	return true
}

// precedes reports whether p's last row does not sort after next's first.
func (p *part) precedes(next *part, def *catalog.Table, keys []rowsource.FieldOrder) bool {
	for _, key := range keys {
		if order := column.Compare(p.summary(def, key.Field).Last, next.summary(def, key.Field).First); order != 0 {
			return order < 0
		}
	}
	return true
}
