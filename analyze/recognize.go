package analyze

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

var patternOutputs = [...]plan.PatternOutput{
	ast.OneRowPerMatch: plan.OneRowPerMatch, ast.AllRowsShowEmpty: plan.AllRowsShowEmpty,
	ast.AllRowsOmitEmpty: plan.AllRowsOmitEmpty, ast.AllRowsWithUnmatched: plan.AllRowsWithUnmatched,
}

// matchRecognize analyzes the FROM-clause form.
func (a *analyzer) matchRecognize(item *ast.MatchRecognize, from fromContext) relation {
	input := a.fromItem(item.Input, from)
	a.checkTableForm(item, input.scope.columns)
	b := a.binder(from.environment, input.scope, "MATCH_RECOGNIZE")
	keys := b.windowKeys(item.PartitionBy, item.OrderBy)
	node := &plan.Recognize{Output: patternOutputs[item.Output], Timeouts: item.Timeouts}
	b.recognition(node, item.Recognition, keys.orderBy)
	if a.err != nil {
		return noRelation()
	}
	node.Input, node.Partitioning = a.partitioning(input.node, keys, func(e plan.Expr) plan.Expr { return e })
	leading, trailing := passedColumns(item, node, keys, input.scope)
	node.PartitionBy, node.Pass = distinctColumns(node.PartitionBy), distinctColumns(slices.Concat(leading, trailing))
	output := slices.Concat(leading, mapSlice(node.Measures, measureOutput), trailing)
	a.checkOutput(item, output)
	result := a.aliasScope(output, "", item.Alias)
	if item.Output == ast.OneRowPerMatch && (item.Alias == nil || item.Alias.Columns == nil) {
		result.dropped = input.scope.columns
	}
	return relation{node: node, scope: result}
}

func measureOutput(m plan.Measure) plan.Column { return m.Output }

// passedColumns returns the input columns that the output has before and after the measures.
func passedColumns(item *ast.MatchRecognize, node *plan.Recognize, keys windowKeys, input *scope) (leading, trailing []plan.Column) {
	oneRow, inputs := item.Output == ast.OneRowPerMatch, plan.NewColumnSet(input.all()...)
	addIfColumn := func(key plan.Expr) bool {
		ref, ok := key.(*plan.ColumnRef)
		ok = ok && inputs[ref.Column.ID]
		if ok {
			leading = append(leading, ref.Column)
		}
		return ok
	}
	written := fieldsOfRows(item.PartitionBy)
	for i, key := range keys.partitionBy {
		// Without its key, a match's one row would not tell its partition.
		if !addIfColumn(key) && oneRow {
			leading = append(leading, plan.Column{ID: node.PartitionBy[i].ID, Name: outputName(written[i], key), Type: key.Type()})
		}
	}
	if oneRow {
		return leading, nil
	}
	for _, key := range keys.orderBy {
		addIfColumn(key.Expr)
	}
	isKey := plan.NewColumnSet(leading...)
	return leading, slices.DeleteFunc(slices.Clone(input.columns), func(c plan.Column) bool { return isKey[c.ID] })
}

func (a *analyzer) checkTableForm(item *ast.MatchRecognize, input []plan.Column) {
	if search := item.Recognition.Search; search.Mode != ast.SearchUnspecified {
		a.fail(search, sqlerr.New(sqlerr.SyntaxError, "INITIAL and SEEK are not allowed in MATCH_RECOGNIZE").
			WithHint("They belong to a pattern in a window."))
	}
	if item.Timeouts && item.Recognition.Within == nil {
		a.fail(item.Recognition, sqlerr.New(sqlerr.SyntaxError, "SHOW TIMEOUT MATCHES requires WITHIN").
			WithHint("Give the time limit after the pattern: PATTERN (...) WITHIN span."))
	}
	names := map[string]bool{}
	for _, column := range input {
		if names[column.Name] {
			a.fail(item, sqlerr.New(sqlerr.AmbiguousColumn,
				`column name "%s" appears more than once in the input of MATCH_RECOGNIZE`, column.Name).
				WithHint("Give the columns different names."))
		}
		names[column.Name] = true
	}
}

func (a *analyzer) checkOutput(item *ast.MatchRecognize, output []plan.Column) {
	if len(output) == 0 {
		a.fail(item, sqlerr.New(sqlerr.SyntaxError, "MATCH_RECOGNIZE has no output columns").
			WithHint("Add MEASURES, PARTITION BY or ALL ROWS PER MATCH."))
	}
	if alias := item.Alias; alias != nil && len(alias.Columns) > 0 && len(alias.Columns) != len(output) {
		a.fail(alias, sqlerr.New(sqlerr.InvalidColumnReference, `table "%s" has %d columns available but %d columns specified`,
			alias.Name.Name, len(output), len(alias.Columns)).
			WithDetail("The columns are %s.", strings.Join(mapSlice(output, columnName), ", ")))
	}
}

// patternWindow analyzes the window form.
func (b *binder) patternWindow(spec *ast.Window, order []plan.OrderExpr) *plan.Recognize {
	node := &plan.Recognize{Output: plan.WindowRows, Seek: spec.Recognition.Search.Mode == ast.Seek, FrameNavigation: b.FrameNavigation}
	refuse := func(at ast.Node, format string, args ...any) {
		b.fail(at, sqlerr.New(sqlerr.WindowingError, format, args...).WithHint("Write ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING."))
	}
	switch frame := spec.Frame; {
	case frame == nil:
		refuse(spec.Recognition, "a window with a pattern needs a frame")
	case frame.Unit != ast.Rows:
		refuse(frame, "a window with a pattern cannot have a %s frame", frameUnitNames[frame.Unit])
	case frame.Start.Kind != ast.CurrentRow:
		refuse(frame.Start, "the frame of a window with a pattern must start at CURRENT ROW")
	case frame.Exclude != ast.ExcludeNoOthers:
		b.failf(frame, sqlerr.WindowingError, "the frame of a window with a pattern cannot exclude rows")
	case frame.End.Kind == ast.CurrentRow:
		node.Following = integer(0, types.Int8)
	case frame.End.Kind == ast.Following:
		offset := b.forClause("window ROWS").expr(frame.End.Offset)
		node.Following = b.expect(offset, types.Int8, function.Assignment, "ROWS", frame.End.Offset)
	}
	b.recognition(node, spec.Recognition, order)
	return node
}

// recognition analyzes the clauses that both forms share.
func (b *binder) recognition(node *plan.Recognize, clauses *ast.Recognition, order []plan.OrderExpr) {
	for level := b; level != nil; level = level.outer {
		if level.pattern != nil {
			b.failf(clauses, sqlerr.SyntaxError, "row pattern recognition is not allowed inside MEASURES or DEFINE")
		}
	}
	b.patterns++
	variables := &patternVariables{analyzer: b.analyzer, node: node, ids: map[string]plan.VariableID{}}
	node.Pattern = variables.pattern(clauses.Pattern)
	variables.primaries = len(node.Variables)
	for _, subset := range clauses.Subsets {
		variables.subset(subset)
	}
	node.Skip = plan.Skip{Kind: plan.SkipKind(clauses.Skip.Kind), Pos: b.pos(clauses.Skip)}
	if !clauses.Skip.Variable.IsZero() {
		node.Skip.Variable = variables.find(clauses.Skip.Variable)
	}
	inside := func(clause string) *binder {
		inner := b.forClause(clause)
		inner.pattern = &patternScope{patternVariables: variables, defining: clause == "DEFINE"}
		return inner
	}
	if len(clauses.Measures) > maxColumns {
		b.fail(clauses.Measures[maxColumns], errTooManyTargets)
	}
	for _, measure := range clauses.Measures {
		value := b.typed(inside("MEASURES").expr(measure.Expr), measure.Expr)
		node.Measures = append(node.Measures, plan.Measure{Expr: value, Output: b.column(measure.Name.Name, value.Type())})
	}
	for _, definition := range clauses.Definitions {
		if variable := variables.toDefine(definition.Name); variable != nil {
			variable.Condition = inside("DEFINE").predicate(definition.Condition.Expr, "DEFINE")
		}
	}
	if clauses.Within != nil {
		node.Within = b.within(clauses.Within, order)
	}
}

// patternVariables holds the variables of one pattern.
type patternVariables struct {
	*analyzer
	node      *plan.Recognize
	ids       map[string]plan.VariableID
	spellings []string // as first written, for hints
	primaries int
}

// variableName folds a name as the standard does, to upper case.
func variableName(name ast.Ident) string {
	if name.Quoted {
		return name.Name
	}
	return strings.ToUpper(name.Name)
}

func (v *patternVariables) declare(name ast.Ident) plan.VariableID {
	id, known := v.ids[variableName(name)]
	if !known {
		id = plan.VariableID(len(v.node.Variables))
		v.ids[variableName(name)] = id
		v.node.Variables = append(v.node.Variables, plan.PatternVariable{Name: variableName(name)})
		v.spellings = append(v.spellings, name.Spelling)
	}
	return id
}

func (v *patternVariables) pattern(p ast.Pattern) *rpr.Pattern {
	switch p := p.(type) {
	case *ast.PatternVariable:
		return &rpr.Pattern{Op: rpr.Row, Variable: rpr.Variable(v.declare(p.Name))}
	case *ast.PatternAnchor:
		if v.node.Output == plan.WindowRows {
			v.fail(p, sqlerr.New(sqlerr.SyntaxError, "anchors are not allowed in the pattern of a window").
				WithHint("MATCH_RECOGNIZE allows ^ and $."))
		}
		if p.End {
			return &rpr.Pattern{Op: rpr.End}
		}
		return &rpr.Pattern{Op: rpr.Start}
	case *ast.PatternSequence:
		return &rpr.Pattern{Op: rpr.Sequence, Items: mapSlice(p.Items, v.pattern)}
	case *ast.PatternAlternation:
		return &rpr.Pattern{Op: rpr.Alternation, Items: mapSlice(p.Alternatives, v.pattern)}
	case *ast.PatternPermute:
		return &rpr.Pattern{Op: rpr.Permute, Items: mapSlice(p.Items, v.pattern)}
	case *ast.PatternExclusion:
		if v.node.Output == plan.AllRowsWithUnmatched {
			v.fail(p, sqlerr.New(sqlerr.SyntaxError, "exclusion is not allowed with ALL ROWS PER MATCH WITH UNMATCHED ROWS").
				WithHint("Keep the rows, and filter them by CLASSIFIER() afterwards."))
		}
		return &rpr.Pattern{Op: rpr.Exclude, Items: []*rpr.Pattern{v.pattern(p.Body)}}
	case *ast.PatternRepeat:
		return &rpr.Pattern{Op: rpr.Repeat, Items: []*rpr.Pattern{v.pattern(p.Body)}, Min: p.Min, Max: p.Max, Reluctant: p.Reluctant}
	}
	return &rpr.Pattern{Op: rpr.Empty}
}

func (v *patternVariables) subset(subset *ast.Subset) {
	if id, taken := v.ids[variableName(subset.Name)]; taken && int(id) < v.primaries {
		v.failf(subset.Name, sqlerr.DuplicateAlias, `union variable "%s" has the name of a variable in PATTERN`, subset.Name.Spelling)
	} else if taken {
		v.failf(subset.Name, sqlerr.DuplicateAlias, `union variable "%s" is declared more than once`, subset.Name.Spelling)
	}
	members := mapSlice(subset.Members, v.primary)
	slices.Sort(members)
	id := v.declare(subset.Name)
	v.node.Variables[id].Members = slices.Compact(members)
}

// find returns a primary or union variable.
func (v *patternVariables) find(name ast.Ident) plan.VariableID {
	id, known := v.ids[variableName(name)]
	if !known {
		v.fail(name, v.suggest(sqlerr.New(sqlerr.SyntaxError, `pattern variable "%s" is not in PATTERN or SUBSET`, name.Spelling), name))
		return plan.Universal
	}
	return id
}

// primary returns a variable that must be in PATTERN.
func (v *patternVariables) primary(name ast.Ident) plan.VariableID {
	id, known := v.ids[variableName(name)]
	err := sqlerr.New(sqlerr.SyntaxError, `pattern variable "%s" is not used in PATTERN`, name.Spelling)
	switch {
	case !known:
		v.fail(name, v.suggest(err, name))
	case int(id) >= v.primaries:
		v.fail(name, err.WithDetail("It is a union variable, and only a primary variable can stand here."))
	default:
		return id
	}
	return plan.Universal
}

func (v *patternVariables) suggest(err *sqlerr.Error, name ast.Ident) *sqlerr.Error {
	if v.err != nil {
		return err
	}
	for _, variable := range v.node.Variables {
		if strings.EqualFold(variable.Name, name.Name) {
			return err.WithHint(`Pattern variables fold to upper case unless quoted: this one is "%s".`, variable.Name)
		}
	}
	return err.Suggest(name.Spelling, v.spellings)
}

// toDefine returns the variable that an entry of DEFINE is for, or nil after an error.
func (v *patternVariables) toDefine(name ast.Ident) *plan.PatternVariable {
	id := v.primary(name)
	if id == plan.Universal {
		return nil
	}
	if v.node.Variables[id].Condition != nil {
		v.fail(name, sqlerr.New(sqlerr.SyntaxError, `pattern variable "%s" is defined more than once`, name.Spelling).
			WithHint("Join the conditions with AND or OR."))
	}
	return &v.node.Variables[id]
}
