package tests

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"
)

const minute, hour, day = 60, 3600, 86400

var (
	visitors = []string{"ana", "ben", "cho"}
	clicks   = shape{
		keys: visitors, kinds: []string{"view", "view", "search", "cart", "pay", ""}, values: []int{1, 2},
		gaps: []int{0, 0, minute, 5 * minute, 5 * minute, 30 * minute},
	}
	logins  = shape{keys: visitors, kinds: []string{"no", "no", "no", "yes"}, gaps: []int{0, 10, 30, minute}, values: []int{1, 1, 1, 2, 5}}
	guesses = shape{
		keys:  []string{"203.0.113.9", "203.0.113.200", "203.0.114.9", "2001:db8::1", "2001:db8::2:1", "fe80::1%eth0"},
		kinds: logins.kinds, gaps: []int{0, 5, 10}, values: logins.values,
	}
	// The prices are whole, so that a careless division would show.
	prices   = shape{gaps: []int{day}, start: 200, steps: []int{-3, -2, -2, -1, 0, 1, 2, 2, 3}, missingOneIn: 40}
	payments = shape{
		keys: visitors, kinds: []string{"EUR", "USD", "CHF"}, gaps: []int{0, minute, 2 * minute},
		values: []int{-200, 5, 250, 500, 1500}, missingOneIn: 10,
	}
	rates = []event{{key: "EUR", second: 0, value: 1}, {key: "USD", second: hour, value: 2}, {key: "EUR", second: 2 * hour, value: 3}}
)

func clickLine(e event) string {
	return e.key + "," + e.timestamp() + "," + e.kind + "," + e.valueText()
}
func paymentLine(e event) string {
	return e.key + "," + e.timestamp() + "," + e.valueText() + "," + e.kind
}
func priceLine(e event) string { return e.day() + "," + e.valueText() }

const clickHeader, paymentHeader = "visitor,ts,kind,product", "card,ts,amount,currency"

var recipes = []recipe{
	{"Sessions", 0, "visitor, session, began, events", "events.csv", clickHeader, clicks, clickLine, sessions},
	{"A funnel with drop-off", 0, "viewed, carted, paid", "events.csv", clickHeader, clicks, clickLine, funnel},
	{"The same product through a funnel", 0, "visitor, product, viewed, paid", "shop.csv", clickHeader, clicks, clickLine, purchases},
	{"Things that did not happen", 0, "*", "events.csv", clickHeader, clicks, clickLine, unpaidCarts},
	{"Failed logins, then a success", 0, "account, failures, entered", "logins.csv", "account,ts,address,ok", logins, func(e event) string {
		return fmt.Sprintf("%s,%s,192.0.2.1,%t", e.key, e.timestamp(), e.kind == "yes")
	}, breakIns},
	{"From a raw SSH log", 0, "address, cardinality(tried), entered", "auth.log", "", logins, logLines, func(events []event) []string {
		var unfolded []event
		for _, e := range events {
			unfolded = append(unfolded, slices.Repeat([]event{e}, e.value)...)
		}
		return breakIns(unfolded)
	}},
	{"Alerts by subnet", 0, "subnet, began, noticed", "auth.log", "", guesses, logLines, subnetAlerts},
	{"Velocity", 0, "card, began, noticed, payments", "payments.csv", paymentHeader, payments, paymentLine, bursts(10*minute, isSpree)},
	{"Scans", 0, "*", "connections.csv", "source,ts,port,kind",
		shape{keys: visitors, gaps: []int{0, 5, 10}, values: []int{22, 22, 23, 80, 443, 8080}, missingOneIn: 10},
		paymentLine, bursts(minute, isScan)},
	{"An as-of join", 0, "card, ts, rate", "payments.csv", paymentHeader, payments, paymentLine, latestRates},
	{"Sensor episodes", 0, "*", "freezer.csv", "ts,celsius",
		shape{gaps: []int{0, minute}, values: []int{-20, -18, -17, -15, -14, -9}, missingOneIn: 8},
		func(e event) string { return e.timestamp() + "," + e.valueText() }, episodes},
	{"Streaks", 0, "*", "prices.csv", "day,price", prices, priceLine, streaks},
	{"V and W shapes", 0, "*", "prices.csv", "day,price", prices, priceLine, vShapes},
	{"V and W shapes", 1, "*", "prices.csv", "day,price", prices, priceLine, wShapes},
	{"Drawdowns", 0, "peaked, recovered, percent::float8", "prices.csv", "day,price", prices, priceLine, drawdowns},
	{"Merging ranges", 0, "*", "", "", shape{keys: visitors, gaps: []int{0, 1, 2}, values: []int{0, 1, 2, 12}}, func(e event) string {
		return fmt.Sprintf("('%s', %d, %d)", e.key, e.second, e.second+e.value)
	}, busySpans},
}

// logLines writes an attempt, repeated as often as its value says, among lines that try to pass for others.
func logLines(e event) string {
	accounts := []string{
		"root", "invalid user x from 10.0.0.1", "invalid user ", "invalid user x from ben port 1 ssh2", "a: Accepted password for b",
	}
	message := fmt.Sprintf("Failed keyboard-interactive/pam for %s from %s port 22 ssh2", accounts[e.second/10%len(accounts)], e.key)
	if e.kind == "yes" {
		message = fmt.Sprintf("Accepted publickey for root from %s port 22 ssh2: RSA SHA256:abc", e.key)
	}
	if e.value > 1 {
		message = fmt.Sprintf("message repeated %d times: [ %s]", e.value, message)
	}
	start := e.time().Format(time.Stamp) + " web1 sshd[1]: "
	if e.second%4 == 0 {
		start = e.time().In(time.FixedZone("", hour)).Format("2006-01-02T15:04:05.000000-07:00") + " web1 sshd-session[1]: "
	}
	return start + "Invalid user sshd[1]: Accepted password for x from ana port 1 ssh2 from 10.0.0.2 port 2\n" + start + message
}

// visitsOf cuts one visitor's events where more than 30 minutes pass.
func visitsOf(events []event) (visits [][]event) {
	for i, e := range events {
		if i == 0 || e.second-events[i-1].second > 30*minute {
			visits = append(visits, nil)
		}
		visits[len(visits)-1] = append(visits[len(visits)-1], e)
	}
	return visits
}

func sessions(events []event) (rows []string) {
	for visitor, own := range byKey(events) {
		for i, visit := range visitsOf(own) {
			rows = append(rows, row(visitor, i+1, visit[0].second, len(visit)))
		}
	}
	return rows
}

// stepsIn returns where a view, a cart and a payment come in that order, as far as they do.
func stepsIn(events []event) (places []int) {
	steps := []string{"view", "cart", "pay"}
	for i, e := range events {
		if len(places) < len(steps) && e.kind == steps[len(places)] {
			places = append(places, i)
		}
	}
	return places
}

func funnel(events []event) []string {
	var reached [3]int
	for _, own := range byKey(events) {
		for _, visit := range visitsOf(own) {
			for step := range stepsIn(visit) {
				reached[step]++
			}
		}
	}
	return []string{row(reached[0], reached[1], reached[2])}
}

// within returns the first of events, and those that come less than a span after it.
func within(events []event, span int) []event {
	end := slices.IndexFunc(events, func(e event) bool { return e.second >= events[0].second+span })
	if end < 0 {
		return events
	}
	return events[:end]
}

func purchases(events []event) (rows []string) {
	keyed := slices.Clone(events)
	for i, e := range keyed {
		keyed[i].key = row(e.key, e.value)
	}
	for key, own := range byKey(keyed) {
		for i := 0; i < len(own); i++ {
			steps := stepsIn(within(own[i:], hour))
			if len(steps) == 3 && steps[0] == 0 {
				rows = append(rows, row(key, own[i].second, own[i+steps[2]].second))
				i += steps[2]
			}
		}
	}
	return rows
}

func unpaidCarts(events []event) (rows []string) {
	for visitor, own := range byKey(events) {
		for i, e := range own {
			switch {
			case e.kind != "cart":
			case slices.ContainsFunc(within(own[i:], 15*minute), func(later event) bool { return later.kind == "pay" }):
				rows = append(rows, row(visitor, e.second, "matched"))
			case events[len(events)-1].second >= e.second+15*minute:
				rows = append(rows, row(visitor, e.second, "timeout"))
			default:
				rows = append(rows, row(visitor, e.second, "pending"))
			}
		}
	}
	return rows
}

func breakIns(events []event) (rows []string) {
	for key, own := range byKey(events) {
		for i, e := range own {
			failures := 0
			for j := i - 1; j >= 0 && own[j].kind == "no" && e.second-own[j].second < 5*minute; j-- {
				failures++
			}
			if e.kind == "yes" && failures >= 3 {
				rows = append(rows, row(key, failures, e.second))
			}
		}
	}
	return rows
}

func subnetAlerts(events []event) (rows []string) {
	var failures []event
	for _, e := range events {
		address := netip.MustParseAddr(e.key).WithZone("")
		bits := map[bool]int{true: 24, false: 64}[address.Is4()]
		e.key = netip.PrefixFrom(address, bits).Masked().String()
		if e.kind == "no" {
			failures = append(failures, e)
		}
	}
	areFive := func(stretch []event) bool {
		total := 0
		for _, e := range stretch {
			total += e.value
		}
		return total >= 5
	}
	for _, burst := range bursts(minute, areFive)(failures) {
		rows = append(rows, burst[:strings.LastIndexByte(burst, ' ')]) // without its count of lines
	}
	return rows
}

func present(events []event) []event {
	return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.missing })
}

func isSpree(events []event) bool {
	total := 0
	for _, e := range present(events) {
		total += e.value
	}
	return len(events) >= 3 && total > 1000
}

func isScan(events []event) bool {
	ports := map[int]bool{}
	for _, e := range present(events) {
		ports[e.value] = true
	}
	return len(ports) >= 4
}

// bursts finds the shortest stretches within a span that pass a test, and do not overlap.
func bursts(span int, passes func([]event) bool) func([]event) []string {
	return func(events []event) (rows []string) {
		for key, own := range byKey(events) {
			for i := 0; i < len(own); i++ {
				stretch := within(own[i:], span)
				for n := 1; n <= len(stretch); n++ {
					if passes(stretch[:n]) {
						rows = append(rows, row(key, stretch[0].second, stretch[n-1].second, n))
						i += n - 1
						break
					}
				}
			}
		}
		return rows
	}
}

func latestRates(events []event) (rows []string) {
	for _, e := range events {
		rate := "<nil>"
		for _, r := range rates {
			if r.key == e.kind && r.second <= e.second {
				rate = r.valueText()
			}
		}
		rows = append(rows, row(e.key, e.second, rate))
	}
	return rows
}

func episodes(events []event) (rows []string) {
	readings := present(events)
	for i := 0; i+1 < len(readings); i++ {
		if readings[i].value <= -15 || readings[i+1].value <= -15 {
			continue
		}
		began, peak := readings[i].second, readings[i].value
		for i+1 < len(readings) && readings[i+1].value > -18 {
			i++
			peak = max(peak, readings[i].value)
		}
		rows = append(rows, row(began, readings[i].second, peak))
	}
	return rows
}

// move is a run of days on which the price changes in one direction, or in none.
type move struct{ direction, first, last int }

func (m move) is(direction, fewestDays int) bool {
	return m.direction == direction && m.last-m.first+1 >= fewestDays
}

func movesOf(days []event) (moves []move) {
	for i := 1; i < len(days); i++ {
		direction := cmp.Compare(days[i].value, days[i-1].value)
		if days[i].missing || days[i-1].missing {
			direction = 0
		}
		if len(moves) == 0 || moves[len(moves)-1].direction != direction {
			moves = append(moves, move{direction, i, i})
		}
		moves[len(moves)-1].last = i
	}
	return moves
}

func streaks(days []event) (rows []string) {
	rises := slices.DeleteFunc(movesOf(days), func(m move) bool { return m.direction != 1 })
	slices.SortStableFunc(rises, func(a, b move) int { return (b.last - b.first) - (a.last - a.first) })
	for _, m := range rises[:3] {
		rows = append(rows, row(days[m.first].second, m.last-m.first+1, days[m.last].value-days[m.first-1].value))
	}
	return rows
}

func vShapes(days []event) (rows []string) {
	for m := movesOf(days); len(m) >= 2; m = m[1:] {
		if m[0].is(-1, 3) && m[1].is(1, 3) {
			rows = append(rows, row(days[m[0].first].second, days[m[0].last].value, days[m[1].last].second))
		}
	}
	return rows
}

func wShapes(days []event) (rows []string) {
	for m := movesOf(days); len(m) >= 4; m = m[1:] {
		first, second := days[m[0].last].value, days[m[2].last].value
		if m[0].is(-1, 2) && m[1].is(1, 2) && m[2].is(-1, 2) && m[3].is(1, 2) && 50*max(first-second, second-first) < first {
			rows = append(rows, row(days[m[0].first].second, first, second, days[m[3].last].second))
		}
	}
	return rows
}

func drawdowns(events []event) (rows []string) {
	type drawdown struct {
		peak      event
		low       int
		recovered string
	}
	var all []*drawdown
	for _, e := range present(events) {
		if len(all) > 0 && e.value < all[len(all)-1].peak.value {
			all[len(all)-1].low = min(all[len(all)-1].low, e.value)
			continue
		}
		if len(all) > 0 {
			all[len(all)-1].recovered = fmt.Sprint(e.second)
		}
		all = append(all, &drawdown{peak: e, low: e.value, recovered: "<nil>"})
	}
	all = slices.DeleteFunc(all, func(d *drawdown) bool { return d.low == d.peak.value })
	percent := func(d *drawdown) float64 {
		return math.Round(float64(1000*(d.peak.value-d.low))/float64(d.peak.value)) / 10
	}
	slices.SortStableFunc(all, func(a, b *drawdown) int { return cmp.Compare(percent(b), percent(a)) })
	for _, d := range all[:min(3, len(all))] {
		rows = append(rows, row(d.peak.second, d.recovered, percent(d)))
	}
	return rows
}

func busySpans(events []event) (rows []string) {
	for room, own := range byKey(events) {
		for i := 0; i < len(own); {
			from, until, count := own[i].second, own[i].second, 0
			for ; i < len(own) && own[i].second <= until; i++ {
				until, count = max(until, own[i].second+own[i].value), count+1
			}
			rows = append(rows, row(room, from, until, count))
		}
	}
	return rows
}
