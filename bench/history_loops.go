package main

import "sort"

// A good hand-written algorithm for each query of sql/history. Each is linear, or nearly so.

func walkVShapes(p []int64, t *tally) {
	for top := 0; top < len(p); {
		down := top
		for down+1 < len(p) && p[down+1] < p[down] {
			down++
		}
		up := down
		for up+1 < len(p) && p[up+1] > p[up] {
			up++
		}
		if top < down && down < up {
			t.add(top, up)
			top = up
		}
		top++
	}
}

// takeProfit goes backwards, keeping the later rows that are higher than all between.
func takeProfit(p []int64, t *tally) {
	var highs []int
	for entry := len(p) - 1; entry >= 0; entry-- {
		for len(highs) > 0 && p[highs[len(highs)-1]] <= p[entry] {
			highs = highs[:len(highs)-1]
		}
		if above := sort.Search(len(highs), func(i int) bool { return p[highs[i]] <= p[entry]+100 }); above > 0 {
			t.add(entry, highs[above-1])
		}
		highs = append(highs, entry)
	}
}

// drawdown skips the peaks that nothing later reaches.
func drawdown(p []int64, t *tally) {
	highestAfter := make([]int64, len(p))
	for i := len(p) - 2; i >= 0; i-- {
		highestAfter[i] = max(highestAfter[i+1], p[i+1])
	}
	for peak := 0; peak+1 < len(p); peak++ {
		if p[peak+1] >= p[peak] || highestAfter[peak] < p[peak] {
			continue
		}
		back := peak + 2
		for p[back] < p[peak] {
			back++
		}
		t.add(peak, back)
		peak = back
	}
}

func nearAverage(p []int64, t *tally) {
	for first := 0; first < len(p); {
		next, sum := first+1, p[first]
		for ; next < len(p); next++ {
			count := int64(next - first + 1)
			if off := p[next]*count - sum - p[next]; max(off, -off) >= 20*count {
				break
			}
			sum += p[next]
		}
		t.add(first, next-1)
		first = next
	}
}

func tightRange(p []int64, t *tally) {
	for first := 0; first < len(p); {
		next, low, high := first, p[first], p[first]
		for ; next < len(p); next++ {
			low, high = min(low, p[next]), max(high, p[next])
			if high-low >= 30 {
				break
			}
		}
		if next-first < 20 {
			first++
			continue
		}
		t.add(first, next-1)
		first = next
	}
}

func trailingStop(p []int64, t *tally) {
	for entry := 0; entry+1 < len(p); {
		stop, high := entry+1, p[entry]
		for ; stop+1 < len(p); stop++ {
			slack := int64(25)
			if stop-entry <= 10 {
				slack = 50
			}
			high = max(high, p[stop])
			if p[stop] <= max(p[entry]-20, high-slack) {
				break
			}
		}
		t.add(entry, stop)
		entry = stop + 1
	}
}

// sameItem goes backwards, knowing for each product its next purchase, and the purchase that follows its next cart.
func sameItem(e visits, t *tally) {
	var nextBuy, buyAfterCart [skus]int32
	for i := len(e.ts) - 1; i >= 0; i-- {
		switch sku := e.sku[i]; e.kind[i] {
		case buy:
			nextBuy[sku] = int32(i)
		case cart:
			buyAfterCart[sku] = nextBuy[sku]
		case view:
			if last := buyAfterCart[sku]; last > 0 {
				t.add(i, int(last))
			}
		}
	}
}

// manyPlaces slides the rows [first, next) along, with a count for each city.
func manyPlaces(e visits, t *tally) {
	var seen [cities]int32
	for first, next, distinct := 0, 0, 0; first < len(e.ts); {
		for ; distinct < 36 && next < len(e.ts) && e.ts[next] < e.ts[first]+1800; next++ {
			seen[e.city[next]]++
			if seen[e.city[next]] == 1 {
				distinct++
			}
		}
		if distinct == 36 {
			t.add(first, next-1)
			first, distinct, seen = next, 0, [cities]int32{}
			continue
		}
		seen[e.city[first]]--
		if seen[e.city[first]] == 0 {
			distinct--
		}
		first++
	}
}

// velocity slides the rows [first, next) along, with the sum of their purchases.
func velocity(e visits, t *tally) {
	for first, next, sum := 0, 0, int64(0); first < len(e.ts); {
		for ; sum <= 120000 && next < len(e.ts) && e.ts[next] < e.ts[first]+7200; next++ {
			if e.kind[next] == buy {
				sum += e.amount[next]
			}
		}
		if sum > 120000 {
			t.add(first, next-1)
			first, sum = next, 0
			continue
		}
		if e.kind[first] == buy {
			sum -= e.amount[first]
		}
		first++
	}
}

// anyOrder tries the two kinds that remain in PERMUTE's order: the earlier argument first.
func anyOrder(e visits, t *tally) {
	after := func(row, first int, k visitKind) int {
		for row++; row < len(e.ts) && e.ts[row] < e.ts[first]+300; row++ {
			if e.kind[row] == k {
				return row
			}
		}
		return len(e.ts)
	}
	others := [...][2]visitKind{cart: {help, buy}, help: {cart, buy}, buy: {cart, help}}
	for first := 0; first < len(e.ts); first++ {
		if e.kind[first] < cart {
			continue
		}
		a, b := others[e.kind[first]][0], others[e.kind[first]][1]
		last := after(after(first, first, a), first, b)
		if last == len(e.ts) {
			last = after(after(first, first, b), first, a)
		}
		if last < len(e.ts) {
			t.add(first, last)
			first = last
		}
	}
}
