package main

import (
	"slices"
	"strconv"
)

func joinWorkload(name, join string, loop func(*dataset) answer) workload {
	return workload{name, "SELECT count(*), sum(q.price) FROM trade_ticks_{layout} t " + join, loop}
}

var (
	searchedJoins = []workload{
		joinWorkload("j1_asof", "ASOF JOIN quote_ticks_{layout} q ON t.sym = q.sym AND t.ts >= q.ts", latestQuotes),
		joinWorkload("j2_band", "JOIN quote_ticks_{layout} q ON q.ts + 5 BETWEEN t.ts AND t.ts + 20",
			nearPairs(func(t, q period) bool { return t.ts <= q.ts+5 && q.ts+5 <= t.ts+20 })),
		joinWorkload("j3_overlap", "JOIN quote_ticks_{layout} q ON q.ts <= t.ended AND q.ended >= t.ts",
			nearPairs(func(t, q period) bool { return q.ts <= t.ended && q.ended >= t.ts })),
	}
	// These have no target against DuckDB.
	otherJoins = []workload{
		joinWorkload("j4_or", "JOIN quote_ticks_{layout} q ON q.ts = t.ts OR q.ended = t.ended",
			nearPairs(func(t, q period) bool { return q.ts == t.ts || q.ended == t.ended })),
		joinWorkload("j5_lateral", `, LATERAL (SELECT price FROM quote_ticks_{layout}
			WHERE sym = t.sym AND ts <= t.ts ORDER BY ts DESC LIMIT 1) q`, latestQuotes),
	}
)

func joinsAgainstDuckDB(b *bench) {
	small := b.rows / 10
	t := newTable("Joins on more than equalities, by rows a side", "workload", "layout",
		strconv.Itoa(small), "DuckDB", "times as long", strconv.Itoa(b.rows), "times as long as on a tenth")
	defer t.end()
	for _, w := range b.chosen(slices.Concat(searchedJoins, otherJoins)...) {
		for _, layout := range b.layouts {
			var theirs result
			if slices.ContainsFunc(searchedJoins, func(searched workload) bool { return searched.name == w.name }) {
				theirs = b.measure("duckdb", w, layout, rows(small))
			}
			ours, large := b.measure("minidb", w, layout, rows(small)), b.measure("minidb", w, layout)
			t.add(w.name, layout, ours.milliseconds(), theirs.milliseconds(), ours.over(theirs).atMost(1.5),
				large.milliseconds(), large.over(ours).atMost(15))
		}
	}
}

// period is a row of either side.
type period struct{ sym, ts, ended, price int64 }

func quote(row int) period {
	h1, h2 := noise(row, 1), noise(row, 2)
	ts := 10*int64(row) + h1%10
	return period{sym: h2 % 100, ts: ts, ended: ts + h2%30, price: h1 % 1000}
}

func trade(row int) period {
	ts := 10*int64(row) + noise(row, 2)%10
	return period{sym: noise(row, 3) % 100, ts: ts, ended: ts + noise(row, 1)%30}
}

func latestQuotes(d *dataset) answer {
	var pairs, total int64
	latest, next := map[int64]period{}, 0
	for row := range d.rows {
		t := trade(row)
		for ; next < d.rows && quote(next).ts <= t.ts; next++ {
			latest[quote(next).sym] = quote(next)
		}
		if q, found := latest[t.sym]; found {
			pairs, total = pairs+1, total+q.price
		}
	}
	return answer{pairs, total}
}

// nearPairs joins on a condition that only rows close in time can meet.
func nearPairs(meets func(t, q period) bool) func(*dataset) answer {
	const farthest = 4 // rows; a period ends less than 40 units after its row's ten begin
	return func(d *dataset) answer {
		var pairs, total int64
		for row := range d.rows {
			t := trade(row)
			for other := max(row-farthest, 0); other < min(row+farthest+1, d.rows); other++ {
				if q := quote(other); meets(t, q) {
					pairs, total = pairs+1, total+q.price
				}
			}
		}
		return answer{pairs, total}
	}
}
