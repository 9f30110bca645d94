package trino

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// maxSteps bounds a pattern after Trino has unrolled its counts and permutations. It cannot cancel a larger one.
const maxSteps = 5000

// patternText is the state of the translation of one Recognize.
type patternText struct {
	node        *plan.Recognize
	names       []string // of the variables, quoted
	partitionBy []string
	order       []sortKey
	// extra holds columns that are added to the input, as "value AS name", and extraNames their names by value.
	extra      []string
	extraNames map[string]string
	newName    func(stem string) string

	// Inside a navigation or an aggregate:
	variable plan.VariableID
	shift    int64 // columns are read this many rows on, through lag or lead
	reads    bool  // a column or a classifier has been written

	running bool // the expression may be evaluated before the match has ended
}

// added returns the name of an extra column.
func (p *patternText) added(stem, value string) string {
	if p.extraNames[value] == "" {
		p.extraNames[value] = p.newName(stem)
		p.extra = append(p.extra, value+" AS "+p.extraNames[value])
	}
	return p.extraNames[value]
}

// column returns how a column, or *, is read here. Outside a pattern p is nil.
func (p *patternText) column(name string) string {
	if p == nil {
		return name
	}
	p.reads = true
	if p.shift != 0 {
		direction := map[bool]string{true: "lag", false: "lead"}[p.shift < 0]
		over := orderedSpec(p.partitionBy, p.order)
		name = p.added(direction, fmt.Sprintf("%s(%s, %d) OVER (%s)", direction, name, max(p.shift, -p.shift), over))
	}
	if p.variable == plan.Universal {
		return name
	}
	return p.names[p.variable] + "." + name
}

func (t *translator) recognize(n *plan.Recognize) relation {
	input := t.relation(n.Input)
	if n.Timeouts {
		t.refuse("SHOW TIMEOUT MATCHES", "Trino reports only complete matches.")
	}
	t.checkPattern(n.Pattern, n.Variables)
	partitionBy := t.namesOf(n.PartitionBy)
	p := &patternText{node: n, partitionBy: partitionBy, extraNames: map[string]string{}, newName: t.newName, variable: plan.Universal}
	p.names = mapSlice(n.Variables, func(v plan.PatternVariable) string { return t.variableName(v.Name) })
	isPartitionKey := func(key sortKey) bool { return slices.Contains(partitionBy, key.column) }
	p.order = slices.DeleteFunc(thenBy(t.sortKeys(n.OrderBy), input.order), isPartitionKey)
	measures, rules := t.patternClauses(p)
	from, order := input.item(), p.order
	if n.Output == plan.WindowRows && len(p.extra) > 0 {
		// The matcher must see ties in the order in which lag and lead saw them.
		order = []sortKey{{column: p.added("place", "row_number() OVER ("+orderedSpec(partitionBy, p.order)+")")}}
	}
	// A pattern is ordered by columns alone.
	order = plainKeys(order, func(value string) string { return p.added("key", value) })
	if len(p.extra) > 0 {
		from = nested(selectFrom(append([]string{"*"}, p.extra...), from))
	}
	keys := clause("PARTITION BY", list(partitionBy)) + clause("ORDER BY", orderList(order))
	if n.Output == plan.WindowRows {
		return relation{query: t.patternWindow(n, from, keys+clause("MEASURES", measures), rules)}
	}
	body := keys + clause("MEASURES", cmp.Or(measures, "0 AS nothing")) + "\n" + patternOutputs[n.Output] + rules
	return relation{query: selectFrom(t.namesOf(n.Columns()), from) + " MATCH_RECOGNIZE " + nested(strings.TrimSpace(body))}
}

func (t *translator) variableName(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return t.refuse("a pattern variable with a control character", "Its name could not be shown safely.")
	}
	return quoteName(name)
}

var patternOutputs = [...]string{
	plan.OneRowPerMatch: "ONE ROW PER MATCH", plan.AllRowsShowEmpty: "ALL ROWS PER MATCH SHOW EMPTY MATCHES",
	plan.AllRowsOmitEmpty: "ALL ROWS PER MATCH OMIT EMPTY MATCHES", plan.AllRowsWithUnmatched: "ALL ROWS PER MATCH WITH UNMATCHED ROWS",
}

func (t *translator) patternWindow(n *plan.Recognize, from, before, rules string) string {
	items := t.namesOf(n.Pass)
	for _, measure := range n.Measures {
		items = append(items, fill("$1 OVER w AS $1", t.nameOf(measure.Output)))
	}
	for _, call := range n.Calls {
		items = append(items, t.windowCall(call, "w")+" AS "+t.nameOf(call.Output))
	}
	end := "UNBOUNDED"
	if n.Following != nil {
		end = t.expr(n.Following)
	}
	window := before + "\nROWS BETWEEN CURRENT ROW AND " + end + " FOLLOWING" + rules
	return selectFrom(items, from) + "\nWINDOW w AS " + nested(strings.TrimSpace(window))
}

// patternClauses returns the measures, and the clauses from AFTER MATCH SKIP on.
func (t *translator) patternClauses(p *patternText) (measures, rules string) {
	n := p.node
	within := t.within(p)
	t.pattern = p
	defer func() { t.pattern = nil }()
	p.running = n.Output != plan.OneRowPerMatch && n.Output != plan.WindowRows
	measures = list(mapSlice(n.Measures, func(m plan.Measure) string { return t.expr(m.Expr) + " AS " + t.nameOf(m.Output) }))
	p.running = true
	var subsets, definitions []string
	for i, variable := range n.Variables {
		if variable.Members != nil {
			subsets = append(subsets, p.names[i]+" = ("+list(mapSlice(variable.Members, func(v plan.VariableID) string { return p.names[v] }))+")")
			continue
		}
		conditions := within
		if variable.Condition != nil {
			conditions = append(slices.Clip(within), t.expr(variable.Condition))
		}
		if len(conditions) > 0 {
			definitions = append(definitions, p.names[i]+" AS "+strings.Join(conditions, " AND "))
		}
	}
	if len(p.names) == 0 {
		t.refuse("a pattern without variables", "Trino needs one to define.")
	} else if definitions == nil {
		definitions = []string{p.names[0] + " AS true"} // Trino requires the clause
	}
	skip := [...]string{
		plan.SkipPastLastRow: "PAST LAST ROW", plan.SkipToNextRow: "TO NEXT ROW", plan.SkipToFirst: "TO FIRST ", plan.SkipToLast: "TO LAST ",
	}[n.Skip.Kind]
	if n.Skip.Kind >= plan.SkipToFirst {
		skip += p.names[n.Skip.Variable]
	}
	if n.Seek {
		skip += "\nSEEK"
	}
	return measures, clause("AFTER MATCH SKIP", skip) + clause("PATTERN", "("+withoutSinglePermutes(n.Pattern).Format(p.names)+")") +
		clause("SUBSET", list(subsets)) + clause("DEFINE", strings.Join(definitions, ",\n  "))
}

// within returns the condition, if any, that WITHIN puts on every row of a match.
func (t *translator) within(p *patternText) []string {
	within := p.node.Within
	if within == nil {
		return nil
	}
	op := " < "
	if p.node.OrderBy[0].Desc {
		op = " > "
	}
	column := func(stem string, e plan.Expr) string {
		text := t.expr(e)
		if !strings.Contains(text, "(") && len(plan.ColumnsRead(e)) > 0 {
			return text // a column already
		}
		return p.added(stem, text)
	}
	return []string{column("key", within.Key) + op + "FIRST(" + column("deadline", within.Deadline) + ")"}
}

// checkPattern refuses what Trino matches by other rules, and returns the pattern's unrolled size.
func (t *translator) checkPattern(p *rpr.Pattern, variables []plan.PatternVariable) (steps int) {
	refuse := func(reason string) {
		t.refuse("the pattern "+p.Format(mapSlice(variables, func(v plan.PatternVariable) string { return v.Name })), reason)
	}
	for _, item := range p.Items {
		steps += t.checkPattern(item, variables)
		if t.refusal != nil {
			return 0
		}
	}
	switch p.Op {
	case rpr.Repeat:
		if p.Max > 1 && p.Min < p.Max && p.Items[0].MatchesEmpty() {
			refuse("The loop's body can match nothing, and Trino does not follow the standard's rule for an empty iteration.")
		}
		if p.Max == rpr.Unbounded {
			steps *= p.Min + 1
		} else {
			steps *= p.Max
		}
	case rpr.Permute:
		for n := 2; n <= len(p.Items) && steps <= maxSteps; n++ {
			steps *= n
		}
	}
	if steps > maxSteps {
		refuse(fmt.Sprintf("Trino unrolls counts and permutations, here to more than %d steps.", maxSteps))
	}
	return max(steps, 1)
}

// withoutSinglePermutes drops PERMUTE of one item, which Trino reads as a variable before a group.
func withoutSinglePermutes(p *rpr.Pattern) *rpr.Pattern {
	if p.Op == rpr.Permute && len(p.Items) == 1 {
		return withoutSinglePermutes(p.Items[0])
	}
	plain := *p
	plain.Items = mapSlice(p.Items, withoutSinglePermutes)
	return &plain
}

func (t *translator) patternExpr(e plan.Expr) string {
	p := t.pattern
	switch e := e.(type) {
	case *plan.Navigate:
		defer func() { p.variable, p.shift = plan.Universal, 0 }()
		p.variable = e.Variable
		return t.navigate(e)
	case *plan.MatchAggregate:
		defer func() { p.variable = plan.Universal }()
		p.variable, p.reads = e.Variable, false
		text := t.aggregate(e.Call, aggregateSite{prefix: finalIf(e.Final)})
		if !p.reads && e.Variable != plan.Universal {
			return t.refuse("an aggregate of a constant over one variable", "Trino finds the variable by the columns that are read.")
		}
		return text
	case *plan.Classifier:
		if p.shift != 0 {
			return t.refuse("PREV or NEXT of both a column and CLASSIFIER() in a window", "Trino does not read past the frame.")
		}
		p.reads = true
		if p.variable == plan.Universal {
			return "CLASSIFIER()"
		}
		return "CLASSIFIER(" + p.names[p.variable] + ")"
	case *plan.MatchNumber:
		return "MATCH_NUMBER()"
	}
	return "'matched'" // MATCH_STATUS(), without timeouts
}

func finalIf(final bool) string {
	if final {
		return "FINAL "
	}
	return ""
}

func (t *translator) navigate(e *plan.Navigate) string {
	p, physical := t.pattern, e.Physical
	if max(e.Logical, physical, -physical) > math.MaxInt32 {
		return t.refuse("an offset this large", "Trino's offsets have 32 bits.")
	}
	_, isClassifier := e.Arg.(*plan.Classifier)
	_, isColumn := e.Arg.(*plan.ColumnRef)
	// In Trino's windows PREV and NEXT stop at the frame, so the neighbour's values are fetched beforehand.
	if p.node.Output == plan.WindowRows && !p.node.FrameNavigation && !isClassifier {
		p.shift, physical = physical, 0
	}
	reach := func(value string) string {
		if e.First || e.Final || e.Logical > 0 || physical == 0 && !isColumn && !isClassifier {
			value = fmt.Sprintf("%s%s(%s, %d)", finalIf(e.Final), map[bool]string{true: "FIRST", false: "LAST"}[e.First], value, e.Logical)
		}
		if physical != 0 {
			value = fmt.Sprintf("%s(%s, %d)", map[bool]string{true: "PREV", false: "NEXT"}[physical < 0], value, max(physical, -physical))
		}
		return value
	}
	p.reads = false
	text := t.expr(e.Arg)
	if p.reads {
		text = reach(text)
	}
	if !isColumn && !isClassifier {
		// Where there is no such row, Trino would evaluate the argument on NULLs.
		present := "true"
		if p.shift == 0 {
			present = p.added("present", present)
		}
		text = "IF(" + reach(p.column(present)) + ", " + text + ")"
	}
	if e.First && !e.Final && p.running && (e.Logical > 0 || e.Variable != plan.Universal) {
		// Trino's RUNNING FIRST would look past the current row.
		p.shift = 0
		text = fmt.Sprintf("IF(count(%s) > %d, %s)", p.column("*"), e.Logical, text)
	}
	return text
}
