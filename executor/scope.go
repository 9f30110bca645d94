package executor

import (
	"errors"
	"slices"
	"sync"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// scope is a stretch of a statement's life during which something is bound: the row of an enclosing query,
// the tables of a With, or a round of a Recursion. Nodes inside it may be opened many times.
// What they compute from nothing that an inner scope binds is kept here, and so is computed once.
type scope struct {
	parent, statement *scope
	depth             int
	repeats           bool // it, or a scope around it, is one of a series

	outer    *eval.Bindings // of this scope and those around it
	columns  []plan.Column
	tables   map[*plan.CommonTable]*commonTable
	work     *plan.WorkTable
	workRows *vector.Batch

	mutex    sync.Mutex
	kept     map[keptKey]*keptEntry
	cleanups []func() error
}

func (s *scope) child() *scope {
	return &scope{parent: s, statement: s.statement, depth: s.depth + 1, repeats: s.repeats, outer: s.outer}
}

// bindRow returns a scope in which columns have the values of one row of vectors.
func (s *scope) bindRow(columns []plan.Column, vectors []*vector.Vector, row int) *scope {
	inner := s.child()
	inner.repeats, inner.columns = true, columns
	inner.outer = &eval.Bindings{Columns: columns, Values: make([]vector.Value, len(columns)), Outer: s.outer}
	for i := range columns {
		inner.outer.Values[i] = vectors[i].Value(row)
	}
	return inner
}

// binds reports whether this scope or one around it gives a column a value.
func (s *scope) binds(column plan.Column) bool {
	return s != nil && (placeOf(column, s.columns) >= 0 || s.parent.binds(column))
}

func (s *scope) onClose(cleanup func() error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// close is called after all work inside the scope has ended.
func (s *scope) close() (err error) {
	for _, cleanup := range s.cleanups {
		err = errors.Join(err, cleanup())
	}
	s.cleanups, s.kept = nil, nil
	return err
}

// keptKey is the type of a kept thing, as a nil pointer, and the node or expression that it was made for.
type keptKey struct{ kind, owner any }

type keptEntry struct {
	mutex sync.Mutex
	value any
}

// keep returns the T that a scope holds for owner, after making it if there is none. Other callers wait meanwhile.
// A failure is not kept, since it may be the cancellation of one worker.
func keep[T any](s *scope, owner any, create func() (*T, error)) (*T, error) {
	entry := s.entry(keptKey{(*T)(nil), owner})
	entry.mutex.Lock()
	defer entry.mutex.Unlock()
	if value, ok := entry.value.(*T); ok {
		return value, nil
	}
	value, err := create()
	if err == nil {
		entry.value = value
	}
	return value, err
}

// prepared returns what is derived from the plan alone, once for a node that is opened many times.
func prepared[T any](r *run, owner any, derive func() *T) *T {
	value, _ := keep(r.scope.statement, owner, func() (*T, error) { return derive(), nil })
	return value
}

func (s *scope) entry(key keptKey) *keptEntry {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.kept == nil {
		s.kept = map[keptKey]*keptEntry{}
	}
	entry := s.kept[key]
	if entry == nil {
		entry = &keptEntry{}
		s.kept[key] = entry
	}
	return entry
}

// dependencies is what the rows of a node may vary with.
type dependencies struct {
	columns  []plan.Column
	tables   []*plan.CommonTable
	works    []*plan.WorkTable
	volatile bool
}

func (r *run) dependenciesOf(node plan.Node) *dependencies {
	return prepared(r, node, func() *dependencies {
		d := &dependencies{columns: plan.OuterColumns(node), volatile: plan.HasVolatile(node)}
		plan.Walk(node, func(node plan.Node) {
			switch node := node.(type) {
			case *plan.CommonScan:
				d.tables = append(d.tables, node.Table)
			case *plan.WorkScan:
				d.works = append(d.works, node.Work)
			}
		})
		return d
	})
}

// home returns the innermost scope that binds something that a node depends on.
func (r *run) home(node plan.Node) *scope {
	d, s := r.dependenciesOf(node), r.scope
	for s.parent != nil && !slices.Contains(d.works, s.work) &&
		!slices.ContainsFunc(d.tables, func(table *plan.CommonTable) bool { return s.tables[table] != nil }) &&
		!slices.ContainsFunc(d.columns, func(column plan.Column) bool { return placeOf(column, s.columns) >= 0 }) {
		s = s.parent
	}
	return s
}

// invariantHome returns the home of a node that is opened again and again to give the same rows, or else nil.
func (r *run) invariantHome(node plan.Node) *scope {
	if !r.scope.repeats || r.Disabled.Has(reusedInputs) || r.dependenciesOf(node).volatile {
		return nil
	}
	home := r.home(node)
	for s := r.scope; s != home; s = s.parent {
		if s.tables == nil {
			return home
		}
	}
	return nil
}
