package plan

// Inputs returns the nodes directly below n. Those of a With are its tables' plans, then its input.
func Inputs(n Node) []Node {
	var inputs []Node
	for _, slot := range inputSlots(n) {
		inputs = append(inputs, *slot)
	}
	return inputs
}

// ReplaceInputs changes n, replacing each of its inputs by f's result.
func ReplaceInputs(n Node, f func(Node) Node) {
	for _, slot := range inputSlots(n) {
		*slot = f(*slot)
	}
}

func inputSlots(n Node) []*Node {
	switch n := n.(type) {
	case *Expand:
		return []*Node{&n.Input}
	case *Filter:
		return []*Node{&n.Input}
	case *Project:
		return []*Node{&n.Input}
	case *Join:
		return []*Node{&n.Left, &n.Right}
	case *Aggregate:
		return []*Node{&n.Input}
	case *Sort:
		return []*Node{&n.Input}
	case *DistinctOn:
		return []*Node{&n.Input}
	case *Limit:
		return []*Node{&n.Input}
	case *Window:
		return []*Node{&n.Input}
	case *Recognize:
		return []*Node{&n.Input}
	case *Recursion:
		return []*Node{&n.Seed, &n.Step}
	case *SetOperation:
		slots := make([]*Node, len(n.Inputs))
		for i := range n.Inputs {
			slots[i] = &n.Inputs[i]
		}
		return slots
	case *With:
		var slots []*Node
		for _, table := range n.Tables {
			slots = append(slots, &table.Plan)
		}
		return append(slots, &n.Input)
	}
	return nil
}

// Exprs returns the expressions that n itself holds. Keys and Pass are columns, not expressions: see KeyColumns.
func Exprs(n Node) []Expr {
	var exprs []Expr
	eachExprSlot(n, func(slot *Expr) { exprs = append(exprs, *slot) })
	return exprs
}

// ReplaceExprs changes n, replacing each of its expressions by f's result.
func ReplaceExprs(n Node, f func(Expr) Expr) {
	eachExprSlot(n, func(slot *Expr) { *slot = f(*slot) })
}

// slotVisitor is called for each place that holds an expression.
type slotVisitor func(*Expr)

func (visit slotVisitor) optional(slots ...*Expr) {
	for _, slot := range slots {
		if *slot != nil {
			visit(slot)
		}
	}
}

func (visit slotVisitor) list(exprs []Expr) {
	for i := range exprs {
		visit(&exprs[i])
	}
}

func (visit slotVisitor) aggregate(call *AggregateCall) {
	visit.list(call.Args)
	visit.optional(&call.Filter)
	for i := range call.OrderBy {
		visit(&call.OrderBy[i].Expr)
	}
}

func (visit slotVisitor) windowCalls(calls []*WindowCall) {
	for _, call := range calls {
		visit.list(call.Args)
		if call.Aggregate != nil {
			visit.aggregate(call.Aggregate)
		}
		visit.optional(&call.Frame.Start.Offset, &call.Frame.End.Offset)
	}
}

func (visit slotVisitor) recognize(n *Recognize) {
	for i := range n.Variables {
		visit.optional(&n.Variables[i].Condition)
	}
	for i := range n.Measures {
		visit(&n.Measures[i].Expr)
	}
	if n.Within != nil {
		visit.optional(&n.Within.Span, &n.Within.Key, &n.Within.Deadline)
	}
	visit.optional(&n.Following)
	visit.windowCalls(n.Calls)
}

func eachExprSlot(n Node, visit slotVisitor) {
	switch n := n.(type) {
	case *Values:
		for _, row := range n.Rows {
			visit.list(row)
		}
	case *Expand:
		for _, call := range n.Calls {
			visit.list(call.Args)
		}
	case *Filter:
		visit(&n.Condition)
	case *Project:
		visit.list(n.Exprs)
	case *Join:
		visit.optional(&n.Condition)
	case *Aggregate:
		for _, call := range n.Calls {
			visit.aggregate(call)
		}
	case *Limit:
		visit.optional(&n.Count, &n.Offset)
	case *Window:
		visit.windowCalls(n.Calls)
	case *Recognize:
		visit.recognize(n)
	}
}

// KeyColumns returns the input columns by which n groups or orders rows.
func KeyColumns(n Node) []Column {
	switch n := n.(type) {
	case *Aggregate:
		return n.Keys
	case *DistinctOn:
		return n.Keys
	case *Sort:
		return appendSortColumns(nil, n.Keys)
	case *Limit:
		return appendSortColumns(nil, n.Ties)
	case *Window:
		return n.keyColumns()
	case *Recognize:
		return n.keyColumns()
	}
	return nil
}

func (p *Partitioning) keyColumns() []Column {
	return appendSortColumns(append([]Column(nil), p.PartitionBy...), p.OrderBy)
}

func appendSortColumns(columns []Column, keys []SortKey) []Column {
	for _, key := range keys {
		columns = append(columns, key.Column)
	}
	return columns
}

// Subqueries returns the subqueries in n's own expressions.
func Subqueries(n Node) []*Subquery {
	var subqueries []*Subquery
	eachExprSlot(n, func(slot *Expr) {
		Inspect(*slot, func(e Expr) bool {
			if subquery, ok := e.(*Subquery); ok {
				subqueries = append(subqueries, subquery)
			}
			return true
		})
	})
	return subqueries
}

// Walk calls visit for n and then for every node below it, those of subqueries included.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, subquery := range Subqueries(n) {
		Walk(subquery.Plan, visit)
	}
	for _, slot := range inputSlots(n) {
		Walk(*slot, visit)
	}
}
