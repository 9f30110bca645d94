package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The loops here read ordered slices on one core. They are the independent check of every answer, and the limit
// that an engine can approach.

const (
	standardRows   = 2_000_000
	ticksPerSymbol = 2000
	eventsPerUser  = 100
	funnelSpan     = 7200
)

// answer is the one row of a workload.
type answer []int64

func (a answer) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int64(a)), "[]"), " ", ",")
}

// dataset is the rows of sql/tables.sql in the layout ord. A tick's ts is its row number.
type dataset struct {
	rows       int
	price, vol []int64
	clock      []int64
	kind       []string
	shop       []visits
}

func noise(row int, seed int64) int64 {
	const prime = 2147483647
	x := (int64(row)*48271 + seed) % prime
	x = (x*x + seed) % prime
	return (x*x + int64(row)) % prime
}

func (d *dataset) ticks() (price, vol []int64) {
	if d.price == nil {
		d.price, d.vol = make([]int64, d.rows), make([]int64, d.rows)
		level := int64(1_000_000)
		for row := range d.rows {
			level += noise(row, 1)%21 - 10
			d.price[row], d.vol[row] = level, 1+noise(row, 2)%100
		}
	}
	return d.price, d.vol
}

func (d *dataset) events() (clock []int64, kind []string) {
	if d.clock == nil {
		kinds := slices.Concat(slices.Repeat([]string{"view"}, 12), slices.Repeat([]string{"search"}, 4), []string{"cart", "cart", "help", "buy"})
		d.clock, d.kind = make([]int64, d.rows), make([]string, d.rows)
		var now int64
		for row := range d.rows {
			if h := noise(row, 1); h%10 == 0 {
				now += 1801 + h%3600
			} else {
				now += 1 + h%120
			}
			d.clock[row], d.kind[row] = now, kinds[noise(row, 2)%20]
		}
	}
	return d.clock, d.kind
}

// every returns the bounds of partitions of one size.
func every(size, rows int) (bounds []int) {
	for start := 0; start < rows; start += size {
		bounds = append(bounds, start)
	}
	return append(bounds, rows)
}

// vAt tries STRT DOWN+ UP+ at a row, and returns the last DOWN and the last UP. It matched if start < down < up.
func vAt(price []int64, start int) (down, up int) {
	for down = start; down+1 < len(price) && price[down+1] < price[down]; {
		down++
	}
	for up = down; up+1 < len(price) && price[up+1] > price[up]; {
		up++
	}
	return down, up
}

func (d *dataset) vShapes(bounds []int) answer {
	all, _ := d.ticks()
	var count, length, bottom, began int64
	for i, end := range bounds[1:] {
		price := all[:end]
		for start := bounds[i]; start < len(price); {
			down, up := vAt(price, start)
			if start < down && down < up {
				count, length, bottom, began = count+1, length+int64(up-start+1), bottom+price[down], began+int64(start)
			}
			start = max(up, start+1)
		}
	}
	return answer{count, length, bottom, began}
}

func vShapesBySymbol(d *dataset) answer { return d.vShapes(every(ticksPerSymbol, d.rows)) }

// vShapesBetweenNulls gives each NULL price a partition of its own, since it can be in no match.
func vShapesBetweenNulls(d *dataset) answer {
	bounds := every(ticksPerSymbol, d.rows)
	for row := 0; row < d.rows; row += 97 {
		bounds = append(bounds, row, row+1)
	}
	slices.Sort(bounds)
	return d.vShapes(bounds)
}

func vShapesOfGiant(d *dataset) answer {
	return d.vShapes(slices.DeleteFunc(every(ticksPerSymbol, d.rows), func(start int) bool { return 0 < start && start < d.rows/10*9 }))
}

func (d *dataset) sessions(perUser int) answer {
	clock, _ := d.events()
	var count, squares, duration int64
	for first := 0; first < d.rows; first += perUser {
		var end int
		for start := first; start < first+perUser; start = end {
			for end = start + 1; end < first+perUser && clock[end]-clock[end-1] <= 1800; {
				end++
			}
			count, squares, duration = count+1, squares+int64((end-start)*(end-start)), duration+clock[end-1]-clock[start]
		}
	}
	return answer{count, squares, duration}
}

func tenMinuteSpans(d *dataset) answer {
	clock, _ := d.events()
	var count, squares, duration int64
	var end int
	for start := 0; start < d.rows; start = end {
		for end = start + 1; end%eventsPerUser != 0 && clock[end] <= clock[start]+600; {
			end++
		}
		count, squares, duration = count+1, squares+int64((end-start)*(end-start)), duration+clock[end-1]-clock[start]
	}
	return answer{count, squares, duration}
}

func funnels(d *dataset) answer           { return d.funnels(math.MaxInt64) }
func funnelsWithinSpan(d *dataset) answer { return d.funnels(funnelSpan) }

func (d *dataset) funnels(span int64) answer {
	clock, kind := d.events()
	var count, length, duration int64
	for end := eventsPerUser; end <= d.rows; end += eventsPerUser {
		for row := end - eventsPerUser; row < end; row++ {
			for row < end && kind[row] != "search" {
				row++
			}
			start := row
			for row < end && kind[row] != "cart" {
				row++
			}
			for row < end && kind[row] != "buy" {
				row++
			}
			switch {
			case row == end:
			case clock[row]-clock[start] < span:
				count, length, duration = count+1, length+int64(row-start+1), duration+clock[row]-clock[start]
			default:
				row = start
			}
		}
	}
	return answer{count, length, duration}
}

func bands(d *dataset) answer {
	all, _ := d.ticks()
	var count, squares, last int64
	for price := range slices.Chunk(all, ticksPerSymbol) {
		var end int
		for start := 0; start < len(price); start = end {
			for end = start + 1; end < len(price) && uint64(price[end]-price[start]+30) <= 60; {
				end++
			}
			count, squares, last = count+1, squares+int64((end-start)*(end-start)), last+price[end-1]
		}
	}
	return answer{count, squares, last}
}

func runningSums(d *dataset) answer {
	_, all := d.ticks()
	var count, squares, totals int64
	for vol := range slices.Chunk(all, ticksPerSymbol) {
		var end int
		for start := 0; start < len(vol); start = end {
			var total int64
			for end = start; end < len(vol) && total+vol[end] <= 1000; end++ {
				total += vol[end]
			}
			count, squares, totals = count+1, squares+int64((end-start)*(end-start)), totals+total*total
		}
	}
	return answer{count, squares, totals}
}

func allRows(d *dataset) answer {
	all, _ := d.ticks()
	var count, numbers, positions, rising int64
	for price := range slices.Chunk(all, ticksPerSymbol) {
		for start, number := 0, int64(0); start < len(price); {
			down, up := vAt(price, start)
			if start == down || down == up {
				start = max(up, start+1)
				continue
			}
			number++
			for row := start; row <= up; row++ {
				count, numbers, positions = count+1, numbers+number, positions+int64(row-start+1)
				if row > down {
					rising += price[row]
				}
			}
			start = up + 1
		}
	}
	return answer{count, numbers, positions, rising}
}

func overlaps(d *dataset) answer {
	all, _ := d.ticks()
	var count, length, bottom, began int64
	for end := ticksPerSymbol; end <= d.rows; end += ticksPerSymbol {
		price := all[:end]
		for start := end - ticksPerSymbol; start < end; {
			down, up := vAt(price, start)
			for row := start; row < down && down < up; row++ {
				count, length, bottom, began = count+1, length+int64(up-row+1), bottom+price[down], began+int64(row)
			}
			start = max(up, start+1)
		}
	}
	return answer{count, length, bottom, began}
}

func lags(d *dataset) answer {
	price, _ := d.ticks()
	var total int64
	for row := range price {
		if row%ticksPerSymbol > 0 {
			total += max(price[row]-price[row-1], price[row-1]-price[row])
		}
	}
	return answer{total}
}

func groups(d *dataset) answer {
	price, vol := d.ticks()
	var highs, volume int64
	for symbol := range slices.Chunk(price, ticksPerSymbol) {
		highs += slices.Max(symbol)
	}
	for _, v := range vol {
		volume += v
	}
	return answer{int64(d.rows / ticksPerSymbol), highs, volume}
}

func places(d *dataset) answer {
	price, vol := d.ticks()
	rows := every(1, d.rows-1)
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(price[a], price[b]), cmp.Compare(a, b)) })
	var total int64
	for place, row := range rows {
		total += int64(place+1) * vol[row]
	}
	return answer{total}
}

func joins(d *dataset) answer {
	_, vol := d.ticks()
	var total int64
	for row := 1; row < len(vol); row++ {
		total += vol[row] * vol[row-1]
	}
	return answer{int64(d.rows - 1), total}
}

func rowCount(d *dataset) answer { return answer{int64(d.rows)} }

func none(*dataset) answer { return answer{0} }
