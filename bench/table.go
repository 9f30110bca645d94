package main

import (
	"fmt"
	"strings"
	"time"
)

const absent = "–"

func (r result) milliseconds() string {
	if r.time == 0 {
		return absent
	}
	return fmt.Sprintf("%.1f ms", float64(r.time)/float64(time.Millisecond))
}

func (r result) memory() string {
	if r.peak == 0 {
		return absent
	}
	return fmt.Sprintf("%d MB", r.peak>>20)
}

// ratio is how many times as long one trial took as another, or zero if either is missing.
type ratio float64

func (r result) over(other result) ratio {
	if other.time == 0 {
		return 0
	}
	return ratio(r.time) / ratio(other.time)
}

func (r ratio) String() string {
	switch {
	case r == 0:
		return absent
	case r >= 10:
		return fmt.Sprintf("%.0f", float64(r))
	}
	return fmt.Sprintf("%.2f", float64(r))
}

func (r ratio) atLeast(target float64) string { return r.judge("≥", target, float64(r) >= target) }

func (r ratio) atMost(target float64) string { return r.judge("≤", target, float64(r) <= target) }

func (r ratio) judge(relation string, target float64, met bool) string {
	switch {
	case r == 0:
		return absent
	case met:
		return fmt.Sprintf("%v (%s %v)", r, relation, target)
	}
	return fmt.Sprintf("**%v, missed** (%s %v)", r, relation, target)
}

// table prints Markdown, a row as soon as it is measured. One without rows prints nothing.
type table struct {
	title   string
	columns []string
	begun   bool
}

func newTable(title string, columns ...string) *table { return &table{title: title, columns: columns} }

func (t *table) add(cells ...string) {
	if !t.begun {
		fmt.Printf("### %s\n\n| %s |\n%s|\n", t.title, strings.Join(t.columns, " | "), strings.Repeat("|---", len(t.columns)))
		t.begun = true
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

func (t *table) end() {
	if t.begun {
		fmt.Println()
	}
}
