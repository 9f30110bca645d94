package main

import "strconv"

var histories = []workload{
	fromFile("history", "h0_v_shape", onWalk(walkVShapes)),
	fromFile("history", "h1_same_item", onShop(sameItem)),
	fromFile("history", "h2_take_profit", onWalk(takeProfit)),
	fromFile("history", "h3_drawdown", onWalk(drawdown)),
	fromFile("history", "h4_near_average", onWalk(nearAverage)),
	fromFile("history", "h5_tight_range", onWalk(tightRange)),
	fromFile("history", "h6_many_places", onShop(manyPlaces)),
	fromFile("history", "h7_velocity", onShop(velocity)),
	fromFile("history", "h8_trailing_stop", onWalk(trailingStop)),
	fromFile("history", "h9_any_order", onShop(anyOrder)),
}

func historyAgainstLoops(b *bench) {
	t := newTable("Conditions that read the match so far, against hand-written Go loops on one core", "workload", "minidb", "loop",
		"times as long as the slower of the loop and "+histories[0].name, strconv.Itoa(10*b.rows)+" rows", "times as long")
	defer t.end()
	// All runs at one size come first, so that the yardstick is measured beside the others.
	var lines [][]string
	workloads := b.chosen(histories...)
	for _, w := range workloads {
		ours, loop, yardstick := b.measure("minidb", w, "ord"), b.measure("loop", w, "ord"), b.measure("minidb", histories[0], "ord")
		yardstick.time = max(yardstick.time, loop.time)
		lines = append(lines, []string{w.name, ours.milliseconds(), loop.milliseconds(), ours.over(yardstick).atMost(4)})
	}
	for i, w := range workloads {
		small, large := b.measure("minidb", w, "ord"), b.measure("minidb", w, "ord", rows(10*b.rows))
		t.add(append(lines[i], large.milliseconds(), large.over(small).atMost(25))...)
	}
}

// tally counts matches and their total length.
type tally struct{ matches, rows int64 }

func (t *tally) add(first, last int) {
	t.matches++
	t.rows += int64(last - first + 1)
}

// onWalk runs a loop on the prices of the table walk, in cents.
func onWalk(find func([]int64, *tally)) func(*dataset) answer {
	return func(d *dataset) answer {
		var t tally
		prices, _ := d.ticks()
		find(prices, &t)
		return answer{t.matches, t.rows}
	}
}

// onShop runs a loop on each visitor's rows of the table shop.
func onShop(find func(visits, *tally)) func(*dataset) answer {
	return func(d *dataset) answer {
		var t tally
		for _, v := range d.visitors() {
			find(v, &t)
		}
		return answer{t.matches, t.rows}
	}
}

const (
	shopVisitors = 100
	skus         = 5000
	cities       = 40
)

type visitKind uint8

const (
	view visitKind = iota
	search
	cart
	help
	buy
)

// visits is one visitor's rows, with times in seconds and amounts in cents.
type visits struct {
	ts, amount []int64
	sku, city  []int32
	kind       []visitKind
}

func (d *dataset) visitors() []visits {
	if d.shop != nil {
		return d.shop
	}
	kinds := [20]visitKind{12: search, search, search, search, cart, cart, help, buy}
	d.shop = make([]visits, shopVisitors)
	for row := range d.rows {
		h1, h2, h3 := noise(row, 1), noise(row, 2), noise(row, 3)
		v := &d.shop[row/(d.rows/shopVisitors)]
		v.ts, v.amount = append(v.ts, int64(row)*30+h1%30), append(v.amount, 1+h1%10000)
		v.sku, v.city = append(v.sku, int32(h3%skus)), append(v.city, int32(h3/skus%cities))
		v.kind = append(v.kind, kinds[h2%20])
	}
	return d.shop
}
