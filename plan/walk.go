package plan

// MapOperands returns a copy of e in which each direct operand is replaced by f's result, or e itself if it has none.
// It does not enter the plan of a subquery.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	switch e := e.(type) {
	case *Call:
		return &Call{Func: e.Func, Args: mapExprs(e.Args, f), Pos: e.Pos}
	case *Compare:
		return &Compare{Op: e.Op, Left: f(e.Left), Right: f(e.Right)}
	case *And:
		return &And{Operands: mapExprs(e.Operands, f)}
	case *Or:
		return &Or{Operands: mapExprs(e.Operands, f)}
	case *Not:
		return &Not{Operand: f(e.Operand)}
	case *IsNull:
		return &IsNull{Operand: f(e.Operand)}
	case *Case:
		whens := make([]When, len(e.Whens))
		for i, when := range e.Whens {
			whens[i] = When{Condition: f(when.Condition), Result: f(when.Result)}
		}
		return &Case{Whens: whens, Else: f(e.Else), Result: e.Result}
	case *Coalesce:
		return &Coalesce{Operands: mapExprs(e.Operands, f), Result: e.Result}
	case *Let:
		return &Let{Column: e.Column, Value: f(e.Value), Body: f(e.Body)}
	case *InList:
		return &InList{Operand: f(e.Operand), List: mapExprs(e.List, f)}
	case *Quantified:
		return &Quantified{All: e.All, Array: f(e.Array), Element: e.Element, Test: f(e.Test)}
	case *Subquery:
		mapped := *e
		mapped.Test = mapOptional(e.Test, f)
		return &mapped
	case *Navigate:
		mapped := *e
		mapped.Arg = f(e.Arg)
		return &mapped
	case *MatchAggregate:
		return &MatchAggregate{Variable: e.Variable, Final: e.Final, Call: e.Call.Map(f)}
	}
	return e
}

// Map returns a copy of c in which each expression is replaced by f's result.
func (c *AggregateCall) Map(f func(Expr) Expr) *AggregateCall {
	mapped := *c
	mapped.Args, mapped.Filter, mapped.OrderBy = mapExprs(c.Args, f), mapOptional(c.Filter, f), nil
	for _, key := range c.OrderBy {
		mapped.OrderBy = append(mapped.OrderBy, OrderExpr{Expr: f(key.Expr), Direction: key.Direction})
	}
	return &mapped
}

// Inspect calls visit for e and, wherever visit returns true, for the operands below.
func Inspect(e Expr, visit func(Expr) bool) {
	if visit(e) {
		for _, operand := range Operands(e) {
			Inspect(operand, visit)
		}
	}
}

// Conjuncts returns the conditions that e joins by AND, in order. A nil e has none.
func Conjuncts(e Expr) []Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *And:
		var conjuncts []Expr
		for _, operand := range e.Operands {
			conjuncts = append(conjuncts, Conjuncts(operand)...)
		}
		return conjuncts
	}
	return []Expr{e}
}

func mapExprs(exprs []Expr, f func(Expr) Expr) []Expr {
	mapped := make([]Expr, len(exprs))
	for i, e := range exprs {
		mapped[i] = f(e)
	}
	return mapped
}

func mapOptional(e Expr, f func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	return f(e)
}
