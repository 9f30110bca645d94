package main

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed sql
var files embed.FS

func readSQL(name string) string {
	text, err := files.ReadFile("sql/" + name)
	if err != nil {
		panic(err) // the files are part of the program
	}
	return string(text)
}

// workload is a query of one row, and the hand-written loop that gives the same answer.
type workload struct {
	name, sql string
	loop      func(*dataset) answer
}

func fromFile(dir, name string, loop func(*dataset) answer) workload {
	return workload{name, readSQL(dir + "/" + name + ".sql"), loop}
}

// with returns a variant of w, given pairs of old and new text.
func (w workload) with(name string, loop func(*dataset) answer, replacements ...string) workload {
	return workload{name, strings.NewReplacer(replacements...).Replace(w.sql), loop}
}

var (
	vShape       = fromFile("queries", "01_vshape", vShapesBySymbol)
	vShapeSingle = fromFile("queries", "02_vshape_single", func(d *dataset) answer { return d.vShapes(every(d.rows, d.rows)) })
	userSessions = fromFile("queries", "03_sessions", func(d *dataset) answer { return d.sessions(eventsPerUser) })
	funnel       = fromFile("queries", "04_funnel", funnels)

	patterns = []workload{
		vShape, vShapeSingle, userSessions, funnel,
		fromFile("queries", "05_band_first", bands),
		fromFile("queries", "06_running_sum", runningSums),
		fromFile("queries", "07_all_rows", allRows),
		fromFile("queries", "08_overlap", overlaps),
		fromFile("queries", "09_window_vshape", vShapesBySymbol),
	}
	basics = []workload{
		fromFile("plain-sql", "b1_lag", lags),
		fromFile("plain-sql", "b2_group", groups),
		fromFile("plain-sql", "b3_sort", places),
		fromFile("plain-sql", "b4_join", joins),
	}
	linearTraps = []workload{fromFile("queries", "t1_plus", none), fromFile("queries", "t2_alt", none), fromFile("queries", "t3_nested", none)}
	historyTrap = fromFile("queries", "t4_alt_agg", none)
)

// variant is a workload over other types or partitions, and its counterpart over integers.
type variant struct {
	workload
	counterpart workload
	target      float64
}

func variants() []variant {
	ticks := vShape.with("01_integers", vShapesBySymbol, "ticks_", "typed_ticks_", "BY sym", "BY symno")
	ofPrice := func(name, column, total string, loop func(*dataset) answer) variant {
		return variant{ticks.with(name, loop, "price", column, "sum(bottom)", total), ticks, 2}
	}
	byKey := func(name, key string, loop func(*dataset) answer) variant {
		return variant{ticks.with(name, loop, "BY symno", "BY "+key), ticks, 2}
	}
	byAddress := func(name, key string) variant {
		return variant{ticks.with(name, vShapesBySymbol, "typed_", "addressed_", "BY symno", "BY "+key), ticks, 2}
	}
	events := userSessions.with("03_integers", userSessions.loop, "events_", "typed_events_")
	spans := events.with("span_integers", tenMinuteSpans, "ts - PREV(ts) <= 1800", "ts <= FIRST(ts) + 600")
	overTime := []string{"sum(dur)", "CAST(extract(epoch FROM sum(dur)) AS bigint)", "1800", "INTERVAL '30' MINUTE", "600", "INTERVAL '10' MINUTE",
		"events_", "events_", "ts", "moment"}
	return []variant{
		byKey("01_text_key", "sym", vShapesBySymbol),
		byAddress("01_uuid_key", "id"),
		byAddress("01_ipv4_key", "ipv4"),
		byAddress("01_ipv6_key", "ipv6"),
		{ticks.with("01_timestamps", vShapesBySymbol, "BY ts", "BY moment"), ticks, 2},
		ofPrice("01_doubles", "float_price", "CAST(sum(bottom) AS bigint)", vShapesBySymbol),
		ofPrice("01_numerics", "exact_price", "CAST(100 * sum(bottom) AS bigint)", vShapesBySymbol),
		ofPrice("01_nullable", "maybe_price", "sum(bottom)", vShapesBetweenNulls),
		byKey("01_tiny_partitions", "trio", func(d *dataset) answer { return d.vShapes(every(3, d.rows)) }),
		byKey("01_skewed_giant", "skewed", vShapesOfGiant),
		{events.with("03_text_key", events.loop, "BY uid", "BY login"), events, 2},
		{events.with("03_timestamps", events.loop, overTime...), events, 2},
		{userSessions.with("03_tiny_partitions", func(d *dataset) answer { return d.sessions(2) }, "events_", "paired_events_"), events, 2},
		{spans.with("span_timestamps", spans.loop, overTime...), spans, 2},
		{funnel.with("04_within", funnelsWithinSpan, "GAP*? B)", fmt.Sprint("GAP*? B) WITHIN ", funnelSpan)), funnel, 1.5},
	}
}

// expand fills in the placeholders of the SQL files.
func expand(sql, layout string, rows int) string {
	digits := max(len(strconv.Itoa(rows/ticksPerSymbol-1)), 4)
	count := strconv.Itoa(rows)
	return strings.NewReplacer("{layout}", layout, "{rows}", count, "{n}", count, "{digits}", strconv.Itoa(digits)).Replace(sql)
}

var (
	tableName = regexp.MustCompile(`(?:FROM|JOIN) (noise|trap|walk|shop|\w*(?:ticks|events)\w*)\b`)
	comment   = regexp.MustCompile(`(?m)^--.*\n`)
)

// tablesIn returns the benchmark's tables that a statement reads.
func tablesIn(sql string) (tables []string) {
	for _, match := range tableName.FindAllStringSubmatch(sql, -1) {
		if !slices.Contains(tables, match[1]) {
			tables = append(tables, match[1])
		}
	}
	return tables
}

// definitionsFor returns the statements that make the tables that a statement reads, each after those that it needs.
func definitionsFor(sql string, rows int) (statements []string) {
	for _, table := range tablesIn(sql) {
		layout := table[strings.LastIndex(table, "_")+1:]
		for definition := range strings.SplitSeq(expand(comment.ReplaceAllString(readSQL("tables.sql"), ""), layout, rows), ";\n") {
			if body, ok := strings.CutPrefix(definition, "CREATE TABLE "+table+" "); ok {
				statements = append(append(statements, definitionsFor(body, rows)...), "CREATE TABLE IF NOT EXISTS "+table+" "+body)
			}
		}
	}
	return statements
}
