// Package diagnosis finds out why rows did not match, for EXPLAIN PATTERN. It is not supported API.
package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// Diagnosis collects, from all runners of one pattern, why rows did not match. It is safe for concurrent use.
type Diagnosis struct {
	mutex    sync.Mutex
	query    *operand.Query
	steps    []*rpr.Pattern
	findings findings
}

// New returns an empty diagnosis of a pattern with the given rpr.Program.Steps.
func New(query *operand.Query, steps []*rpr.Pattern) *Diagnosis {
	d := &Diagnosis{query: query, steps: steps}
	d.findings = d.newFindings()
	return d
}

// findings is what one runner, or all of them, found.
type findings struct {
	rows, partitions, ties int64
	matches, empty         int64
	timeouts               int64
	ended                  []int64 // failed attempts, by step
	outcomes               []outcomes
	misses                 []nearMiss // the nearest, in order
}

// outcomes is the set of the results that a condition has had.
type outcomes uint8

const (
	wasTrue outcomes = 1 << iota
	wasFalse
	wasNull
)

type nearMiss struct {
	step, length int
	// partition and row tell where the attempt began. They break ties, so that threads make no difference.
	partition []*vector.Vector
	row       int64
	lines     []string
}

const maxNearMisses = 3

func (d *Diagnosis) newFindings() findings {
	return findings{ended: make([]int64, len(d.steps)), outcomes: make([]outcomes, len(d.query.Names))}
}

func compareMisses(a, b nearMiss) int {
	order := cmp.Or(cmp.Compare(b.step, a.step), cmp.Compare(b.length, a.length))
	for i := range a.partition {
		order = cmp.Or(order, vector.Compare(a.partition[i], 0, b.partition[i], 0))
	}
	return cmp.Or(order, cmp.Compare(a.row, b.row))
}

func (f *findings) addMisses(misses ...nearMiss) {
	f.misses = append(f.misses, misses...)
	slices.SortFunc(f.misses, compareMisses)
	f.misses = f.misses[:min(len(f.misses), maxNearMisses)]
}

func (d *Diagnosis) add(found *findings) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	all := &d.findings
	all.rows, all.partitions, all.ties = all.rows+found.rows, all.partitions+found.partitions, all.ties+found.ties
	all.matches, all.empty, all.timeouts = all.matches+found.matches, all.empty+found.empty, all.timeouts+found.timeouts
	for step, n := range found.ended {
		all.ended[step] += n
	}
	for v, seen := range found.outcomes {
		all.outcomes[v] |= seen
	}
	all.addMisses(found.misses...)
}

// Report returns the lines of EXPLAIN PATTERN. All runners must have been closed.
func (d *Diagnosis) Report() []string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	f, node := &d.findings, d.query.Node
	attempts := f.matches
	for _, n := range f.ended {
		attempts += n
	}
	summary := fmt.Sprintf("%s in %s: %s, %s", plural(f.rows, "row", "rows"), plural(f.partitions, "partition", "partitions"),
		plural(attempts, "attempt", "attempts"), plural(f.matches, "match", "matches"))
	if f.empty > 0 {
		summary += fmt.Sprintf(" (%d empty)", f.empty)
	}
	if node.Timeouts {
		summary += ", " + plural(f.timeouts, "partial match", "partial matches")
	}
	lines := append([]string{"Pattern: " + node.Pattern.Format(d.query.Names), summary}, d.funnel(attempts)...)
	if len(f.misses) > 0 {
		lines = append(lines, "Nearest misses:")
	}
	for _, miss := range f.misses {
		lines = append(lines, miss.lines...)
	}
	for _, warning := range d.warnings() {
		lines = append(lines, "Warning: "+warning)
	}
	return lines
}

func (d *Diagnosis) funnel(reached int64) []string {
	steps, names, width := []string{}, d.query.Names, len("Step")
	for _, step := range d.steps {
		steps = append(steps, step.Format(names))
		width = max(width, utf8.RuneCountInString(steps[len(steps)-1]))
	}
	const layout = "  %-*s %10v %10v"
	lines := []string{fmt.Sprintf(layout, width, "Step", "Reached", "Ended here")}
	for i, step := range steps {
		lines = append(lines, fmt.Sprintf(layout, width, step, reached, d.findings.ended[i]))
		reached -= d.findings.ended[i]
	}
	return lines
}

func (d *Diagnosis) warnings() (warnings []string) {
	node, f := d.query.Node, &d.findings
	if len(node.OrderBy) == 0 {
		warnings = append(warnings, "there is no ORDER BY, so rows are matched in the order in which they arrive")
	} else if f.ties > 0 {
		warnings = append(warnings, fmt.Sprintf("%s with the row before in ORDER BY, so input order decides; add a key",
			plural(f.ties, "row ties", "rows tie")))
	}
	if node.Pattern.MatchesEmpty() {
		warnings = append(warnings, "the pattern can match no rows, which counts as a match")
	}
	for v, seen := range f.outcomes {
		switch variable := node.Variables[v]; {
		case variable.Condition == nil:
			warnings = append(warnings, variable.Name+" has no DEFINE, so it accepts every row")
		case seen == wasNull:
			warnings = append(warnings, "the condition of "+variable.Name+" is always NULL")
		case seen != 0 && seen&wasTrue == 0:
			warnings = append(warnings, "the condition of "+variable.Name+" is never true")
		}
	}
	return warnings
}

func plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
