package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/plan/keyset"
)

// alternativeSearch searches the table of one alternative. Its first key is the number of the join's own key.
type alternativeSearch struct {
	*search
	keys   *eval.List
	prober *keyset.Prober
	joined *vector.Vector
}

// hashAlternatives returns nil if it fails.
func (s *search) hashAlternatives() []*joinTable {
	var tables []*joinTable
	for _, alternative := range s.plan.alternatives {
		keys, err := s.forAllRows(alternative.keys.right)
		if err != nil {
			return nil
		}
		keys.Cols = slices.Insert(keys.Cols, 0, s.table.keyNumbers())
		table, err := s.run.newJoinTable(&joinKeys{strict: slices.Concat([]bool{true}, alternative.keys.strict)}, keys)
		if err != nil {
			return nil
		}
		table.rows = s.table.rows
		tables = append(tables, table)
	}
	return tables
}

// startAlternatives reports false if it cannot compute their keys.
func (s *search) startAlternatives(probe *vector.Batch) bool {
	for i, table := range s.table.index.alternatives {
		if i == len(s.alternatives) && s.addAlternative(s.plan.alternatives[i], table) != nil {
			return false
		}
		a := s.alternatives[i]
		keys, err := a.keys.Eval(probe)
		if err != nil {
			return false
		}
		a.joined.Resize(probe.Len)
		for row, id := range s.ids {
			a.joined.Data[row] = int64(id)
		}
		all := &vector.Batch{Cols: slices.Concat([]*vector.Vector{a.joined}, keys.Cols), Len: probe.Len}
		a.start(probe, table.find(a.prober, all))
	}
	return true
}

func (s *search) addAlternative(p alternative, table *joinTable) error {
	keys, err := eval.CompileList(p.keys.left, s.probeColumns, s.env)
	if err != nil {
		return err
	}
	var within *searchPlan
	if p.band != nil {
		within = &searchPlan{columns: s.plan.columns, band: p.band}
	}
	a := &alternativeSearch{keys: keys, prober: table.keys.NewProber(), joined: vector.New(types.Int8)}
	a.search = s.run.newSearch(within, table, s.probeColumns, s.env)
	a.anyOrder, a.firstOnly = s.anyOrder, s.firstOnly
	s.alternatives = append(s.alternatives, a)
	return nil
}
