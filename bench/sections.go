package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"github.com/minidb/minidb/internal/sqltext"
)

var sections = []struct {
	name      string
	byDefault bool
	run       func(*bench)
}{
	{"patterns", true, againstTrino},
	{"loops", true, againstLoops},
	{"history", true, historyAgainstLoops},
	{"rewrites", true, againstRewrites},
	{"basics", true, basicsAgainstDuckDB},
	{"joins", true, joinsAgainstDuckDB},
	{"threads", true, twoThreadsAgainstOne},
	{"variants", true, variantsAgainstIntegers},
	{"traps", true, trapsAgainstOrdinaryWork},
	{"csv", true, patternOverCSV},
	{"scale", true, tenTimesTheRows},
	{"memory", false, inBoundedMemory},
}

func againstTrino(b *bench) {
	t := newTable("Patterns against Trino", "workload", "layout", "minidb", "memory", "Trino", "memory", "times faster")
	defer t.end()
	workloads := b.chosen(patterns...)
	// Trino goes first and is then stopped, since it is never quite idle.
	for _, w := range workloads {
		for _, layout := range b.layouts {
			b.measure("trino", w, layout)
		}
	}
	b.trino.stop()
	for _, layout := range b.layouts {
		product := 1.0
		for _, w := range workloads {
			ours, theirs := b.measure("minidb", w, layout), b.measure("trino", w, layout)
			t.add(w.name, layout, ours.milliseconds(), ours.memory(), theirs.milliseconds(), theirs.memory(), theirs.over(ours).String())
			product *= float64(theirs.over(ours))
		}
		if len(workloads) == len(patterns) {
			mean := ratio(math.Pow(product, 1/float64(len(workloads))))
			t.add("geometric mean", layout, "", "", "", "", mean.atLeast(map[string]float64{"ord": 100, "mix": 60, "shuf": 40}[layout]))
		}
	}
}

func againstLoops(b *bench) {
	t := newTable("Patterns against hand-written Go loops on one core", "workload", "layout", "minidb", "loop", "times as long")
	defer t.end()
	for _, w := range b.chosen(patterns...) {
		ours, loop := b.measure("minidb", w, "ord"), b.measure("loop", w, "ord")
		verdict := ours.over(loop).String()
		if target, ok := map[string]float64{vShape.name: 4, "05_band_first": 5, "06_running_sum": 5}[w.name]; ok {
			verdict = ours.over(loop).atMost(target)
		}
		t.add(w.name, "ord", ours.milliseconds(), loop.milliseconds(), verdict)
	}
}

func againstRewrites(b *bench) {
	t := newTable("Patterns against DuckDB's rewrites with window functions",
		"workload", "layout", "minidb", "memory", "DuckDB", "memory", "times faster")
	defer t.end()
	for _, w := range b.chosen(vShape, vShapeSingle, userSessions) {
		for _, layout := range b.layouts {
			ours, theirs := b.measure("minidb", w, layout), b.measure("duckdb", fromFile("plain-sql", w.name, w.loop), layout)
			target := 3.0
			// Without its partitions, mix is as far from the order of ts as shuf is.
			if layout == "shuf" || layout == "mix" && w.name == vShapeSingle.name {
				target = 2
			}
			t.add(w.name, layout, ours.milliseconds(), ours.memory(), theirs.milliseconds(), theirs.memory(), theirs.over(ours).atLeast(target))
		}
	}
}

func basicsAgainstDuckDB(b *bench) {
	t := newTable("Plain SQL against DuckDB", "workload", "layout", "minidb", "memory", "DuckDB", "memory", "times as long")
	defer t.end()
	for _, w := range b.chosen(basics...) {
		for _, layout := range b.layouts {
			ours, theirs := b.measure("minidb", w, layout), b.measure("duckdb", w, layout)
			t.add(w.name, layout, ours.milliseconds(), ours.memory(), theirs.milliseconds(), theirs.memory(), ours.over(theirs).atMost(1.5))
		}
	}
}

func threads(n int) func(*trial) { return func(t *trial) { t.threads = n } }

func rows(n int) func(*trial) { return func(t *trial) { t.rows = n } }

func twoThreadsAgainstOne(b *bench) {
	t := newTable("Two threads against one", "workload", "layout", "one", "two", "times faster")
	defer t.end()
	for _, w := range b.chosen(vShape, userSessions) {
		for _, layout := range b.layouts {
			one, two := b.measure("minidb", w, layout, threads(1)), b.measure("minidb", w, layout, threads(2))
			t.add(w.name, layout, one.milliseconds(), two.milliseconds(), one.over(two).atLeast(1.7))
		}
	}
}

func variantsAgainstIntegers(b *bench) {
	columns := []string{"workload", "against"}
	for _, layout := range b.layouts {
		columns = append(columns, layout, "times as long")
	}
	t := newTable("Other types, partitions and bounds", columns...)
	defer t.end()
	for _, v := range variants() {
		if len(b.chosen(v.workload)) == 0 {
			continue
		}
		cells := []string{v.name, v.counterpart.name}
		for _, layout := range b.layouts {
			counterpart, ours := b.measure("minidb", v.counterpart, layout), b.measure("minidb", v.workload, layout)
			cells = append(cells, ours.milliseconds(), ours.over(counterpart).atMost(v.target))
		}
		t.add(cells...)
	}
}

func trapsAgainstOrdinaryWork(b *bench) {
	t := newTable("Patterns that make a backtracking search quadratic or exponential",
		"workload", "rows", "minidb", "memory", "times as long as "+vShapeSingle.name, "times as long as on a tenth")
	defer t.end()
	first := func(w workload, n int) result {
		return b.measure("minidb", w.with(w.name, w.loop, "{n}", strconv.Itoa(n)), "ord")
	}
	for _, w := range b.chosen(linearTraps...) {
		ordinary, all, tenth := b.measure("minidb", vShapeSingle, "ord"), first(w, b.rows), first(w, b.rows/10)
		t.add(w.name, strconv.Itoa(b.rows), all.milliseconds(), all.memory(), all.over(ordinary).atMost(3), all.over(tenth).atMost(13))
	}
	for _, w := range b.chosen(historyTrap) {
		const n = 1000
		ours := first(w, n)
		t.add(w.name, strconv.Itoa(n), ours.milliseconds(), ours.memory(), "", "")
	}
}

func patternOverCSV(b *bench) {
	t := newTable("A pattern over a CSV file, against DuckDB only loading it",
		"workload", "layout", "minidb", "memory", "DuckDB", "memory", "times as long")
	defer t.end()
	for _, w := range b.chosen(vShape) {
		path := filepath.Join(b.dir, fmt.Sprintf("rows%d.csv", b.rows))
		if err := b.export("ticks_ord", path); err != nil {
			b.failures = append(b.failures, err)
			return
		}
		ours := b.measure("minidb", w.with("01_csv", w.loop, "ticks_{layout}", sqltext.QuoteString(path)), "ord")
		theirs := b.measure("duckdb", workload{"load_csv", "CREATE OR REPLACE TABLE loaded AS FROM " + sqltext.QuoteString(path), rowCount}, "ord")
		t.add(w.name, "ord", ours.milliseconds(), ours.memory(), theirs.milliseconds(), theirs.memory(), ours.over(theirs).atMost(1.5))
	}
}

func tenTimesTheRows(b *bench) {
	t := newTable("Ten times the rows", "workload", "layout", strconv.Itoa(b.rows), strconv.Itoa(10*b.rows), "memory", "times as long")
	defer t.end()
	for _, w := range b.chosen(vShape) {
		for _, layout := range b.layouts {
			small, large := b.measure("minidb", w, layout), b.measure("minidb", w, layout, rows(10*b.rows))
			t.add(w.name, layout, small.milliseconds(), large.milliseconds(), large.memory(), large.over(small).atMost(12))
		}
	}
}

const (
	boundedLimit = "512MB"
	boundedPool  = "256MB"
)

func inBoundedMemory(b *bench) {
	const timesTheRows, mostResident = 50, 1 << 30
	t := newTable(fmt.Sprintf("With memory_limit=%s and shared_buffers=%s, one cold run", boundedLimit, boundedPool),
		"workload", "layout", "rows", "minidb", "memory", "share of 1 GB")
	defer t.end()
	for _, w := range b.chosen(vShape, vShapeSingle) {
		for _, layout := range b.layouts {
			if layout == "mix" {
				continue
			}
			ours := b.measure("minidb", w, layout, rows(timesTheRows*b.rows), func(t *trial) { t.memoryLimit = boundedLimit })
			t.add(w.name, layout, strconv.Itoa(timesTheRows*b.rows),
				ours.milliseconds(), ours.memory(), (ratio(ours.peak) / mostResident).atMost(1))
		}
	}
}
