package plan

import "slices"

// ColumnSet is a set of columns.
type ColumnSet map[ColumnID]bool

// NewColumnSet returns the set of the given columns.
func NewColumnSet(columns ...Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	set.Add(columns...)
	return set
}

// Add puts columns into s.
func (s ColumnSet) Add(columns ...Column) {
	for _, column := range columns {
		s[column.ID] = true
	}
}

// HasAll reports whether s holds every one of columns.
func (s ColumnSet) HasAll(columns []Column) bool {
	return !slices.ContainsFunc(columns, func(c Column) bool { return !s[c.ID] })
}

// HasAny reports whether s holds one of columns.
func (s ColumnSet) HasAny(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return s[c.ID] })
}

// ColumnsRead returns, once each, the columns that exprs need from outside themselves: those of their node's input
// and of enclosing queries, also where a subquery reads them. A nil expression reads none.
func ColumnsRead(exprs ...Expr) []Column {
	census := newColumnCensus()
	for _, e := range exprs {
		if e != nil {
			census.expr(e)
		}
	}
	return census.free()
}

// OuterColumns returns, once each, the columns of enclosing queries that n or anything below it reads.
// What a common table reads counts for each scan of it.
func OuterColumns(n Node) []Column {
	census := newColumnCensus()
	census.node(n)
	return census.free()
}

// columnCensus relies on each ID being introduced in one place: whatever is read but not introduced is free.
type columnCensus struct {
	read             []Column
	seen, introduced ColumnSet
	tables           map[*CommonTable]bool
}

func newColumnCensus() *columnCensus {
	return &columnCensus{seen: ColumnSet{}, introduced: ColumnSet{}, tables: map[*CommonTable]bool{}}
}

func (c *columnCensus) free() []Column {
	return slices.DeleteFunc(c.read, func(column Column) bool { return c.introduced[column.ID] })
}

func (c *columnCensus) expr(e Expr) {
	Inspect(e, func(e Expr) bool {
		switch e := e.(type) {
		case *ColumnRef:
			if !c.seen[e.Column.ID] {
				c.seen.Add(e.Column)
				c.read = append(c.read, e.Column)
			}
		case *Let:
			c.introduced.Add(e.Column)
		case *Quantified:
			c.introduced.Add(e.Element)
		case *Subquery:
			c.node(e.Plan)
		}
		return true
	})
}

func (c *columnCensus) node(n Node) {
	c.introduced.Add(introducedBy(n)...)
	switch n := n.(type) {
	case *With:
		c.node(n.Input)
		return
	case *CommonScan:
		if !c.tables[n.Table] {
			c.tables[n.Table] = true
			c.node(n.Table.Plan)
		}
	}
	eachExprSlot(n, func(slot *Expr) { c.expr(*slot) })
	for _, slot := range inputSlots(n) {
		c.node(*slot)
	}
}

// introducedBy returns the output columns of n that it does not merely pass on.
func introducedBy(n Node) []Column {
	var columns []Column
	switch n := n.(type) {
	case *Scan, *Values, *SetOperation, *CommonScan, *Recursion, *WorkScan:
		return n.Columns()
	case *Aggregate:
		return n.Results
	case *Window:
		return appendOutputs(nil, n.Calls)
	case *Recognize:
		return n.Columns()[len(n.Pass):]
	case *Project:
		for i, column := range n.Output {
			if ref, ok := n.Exprs[i].(*ColumnRef); !ok || ref.Column.ID != column.ID {
				columns = append(columns, column)
			}
		}
	case *Expand:
		for _, call := range n.Calls {
			columns = append(columns, call.Output)
		}
		if n.Ordinality != nil {
			columns = append(columns, *n.Ordinality)
		}
	}
	return columns
}

// Substitute returns e with the listed columns replaced by expressions. It does not enter the plan of a subquery.
func Substitute(e Expr, replacements map[ColumnID]Expr) Expr {
	if ref, ok := e.(*ColumnRef); ok {
		if replacement, ok := replacements[ref.Column.ID]; ok {
			return replacement
		}
		return e
	}
	return MapOperands(e, func(operand Expr) Expr { return Substitute(operand, replacements) })
}
