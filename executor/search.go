package executor

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

var (
	bandJoins = shortcut.Register("band_joins")
	orJoins   = shortcut.Register("or_joins")
)

const (
	// Indexing a row costs about as much as testing this many pairs.
	pairsPerIndexedRow = 16
	// Fewer candidates are tested sooner than searched.
	leastSearchedCandidates = 16
	// allCandidates is the most of a caller that does not stop early.
	allCandidates = math.MaxInt32
)

// searchIndex is what all searches of a table share. It is made once they have had enough pairs to test.
// It stays empty if an expression fails on some row, which is an error only if the condition gets as far as computing it.
type searchIndex struct {
	pairs atomic.Int64
	once  sync.Once
	band  *bandIndex
	// alternatives holds the same rows again for each alternative, by its keys.
	alternatives []*joinTable
}

// search lists the candidates of one worker's probe rows.
type search struct {
	plan         *searchPlan // nil to list all rows of the key
	run          *run
	env          *eval.Env
	table        *joinTable
	probeColumns []plan.Column
	anyOrder     bool // the caller asks only whether there is a partner
	firstOnly    bool // the caller wants only the first few partners

	ids          []int32 // of the keys of the batch at hand
	narrowed     bool    // an index serves that batch
	band         *bandSearch
	alternatives []*alternativeSearch
	rows         []int32
	marks        vector.Bitmap
}

func (r *run) newSearch(p *searchPlan, table *joinTable, probeColumns []plan.Column, env *eval.Env) *search {
	if p != nil && (table.unique() || p.band != nil && env.Disabled.Has(bandJoins) || p.band == nil && env.Disabled.Has(orJoins)) {
		p = nil
	}
	return &search{plan: p, run: r, env: env, table: table, probeColumns: probeColumns}
}

// start readies the search for a batch of probe rows, whose keys have the given numbers.
func (s *search) start(probe *vector.Batch, ids []int32) {
	s.ids, s.narrowed = ids, false
	if s.plan == nil || !s.indexPays() {
		return
	}
	index := &s.table.index
	index.once.Do(s.buildIndex)
	if index.band != nil {
		s.narrowed = s.startBand(probe)
	} else if index.alternatives != nil {
		s.narrowed = s.startAlternatives(probe)
	}
}

// indexPays counts the pairs of the batch at hand, and reports whether there have now been enough.
func (s *search) indexPays() bool {
	pairs := 0
	for row := range s.ids {
		if n := len(s.table.matches(s.ids, row)); n >= leastSearchedCandidates {
			pairs += n
		}
	}
	return pairs > 0 && s.table.index.pairs.Add(int64(pairs)) >= int64(pairsPerIndexedRow*s.table.rows.Len)
}

func (s *search) buildIndex() {
	b := s.plan.band
	if b == nil {
		s.table.index.alternatives = s.hashAlternatives()
		return
	}
	exprs := []plan.Expr{b.first.value}
	if b.second != nil {
		exprs = append(exprs, b.second.value)
	}
	if values, err := s.forAllRows(exprs); err == nil {
		s.table.index.band = newBandIndex(s.table, b, values.Cols, s.env.Context.Err)
	}
}

// forAllRows computes expressions for every row of the table.
func (s *search) forAllRows(exprs []plan.Expr) (*vector.Batch, error) {
	list, err := eval.CompileList(exprs, s.plan.columns, s.env)
	if err != nil {
		return nil, err
	}
	values := vector.NewBatch(columnTypes(projection(nil, exprs).Output))
	arrange.Reserve(values, s.table.rows.Len)
	return values, s.run.eachView(s.table.rows, func(rows *vector.Batch) error {
		batch, err := list.Eval(rows)
		if err != nil {
			return err
		}
		return values.Append(batch)
	})
}

// proves reports whether every candidate of the batch at hand meets the whole condition.
func (s *search) proves() bool {
	return s.narrowed && s.plan.complete && s.band.allComputed && (s.table.index.band.inOrder || !s.firstOnly)
}

// candidates returns the rows of the table that may suit a probe row, in order, valid until the next call.
// It may leave out those after the first most.
func (s *search) candidates(row, most int) []int32 {
	if s.narrowed && s.band != nil {
		return s.inBand(row, most)
	}
	all := s.table.matches(s.ids, row)
	if !s.narrowed || len(all) < leastSearchedCandidates {
		return all
	}
	s.rows = s.rows[:0]
	for _, alternative := range s.alternatives {
		rows := alternative.candidates(row, most)
		s.rows = append(s.rows, rows[:min(len(rows), most)]...)
	}
	if s.anyOrder {
		return s.rows[:min(len(s.rows), most)]
	}
	slices.Sort(s.rows)
	rows := slices.Compact(s.rows)
	return rows[:min(len(rows), most)]
}
