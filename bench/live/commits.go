package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// warmRows is how many events of the stream come before those that are timed, so that the views hold what they usually do.
const warmRows = 400_000

// meanCommit loads some events, and returns the mean time of a commit for each of the others.
func (b *bench) meanCommit(views []rule, loaded, timed []event) (mean time.Duration, err error) {
	err = b.withDatabase(views, func(db database) error {
		if err := db.load(loaded); err != nil {
			return err
		}
		return db.insertEach(slices.Values(timed), func(took time.Duration) { mean += took / time.Duration(len(timed)) })
	})
	return mean, err
}

func (b *bench) singleRowCommits() error {
	const settling = 1000
	warm := max(min(warmRows, b.rows), settling)
	events, err := b.generate(warm+b.commits, "")
	if err != nil {
		return err
	}
	// The strangers come before the stream's first event, and so close together that none of their attempts ends.
	// The stream's first events settle them, before any commit is timed.
	withStrangers := func(n int) []event { return append(strangers(-n, 0, time.Microsecond), events[:settling]...) }
	trials := []struct {
		views         []rule
		loaded, timed []event
		times         []time.Duration
	}{
		{loaded: events[:warm], timed: events[warm:]},
		{views: rules, loaded: events[:warm], timed: events[warm:]},
		{views: rules, loaded: withStrangers(1000), timed: events[settling:][:b.commits]},
		{views: rules, loaded: withStrangers(b.keys), timed: events[settling:][:b.commits]},
	}
	for range b.runs {
		for i := range trials {
			t := &trials[i]
			took, err := b.meanCommit(t.views, t.loaded, t.timed)
			if err != nil {
				return err
			}
			t.times = append(t.times, took)
		}
	}
	none, four, few, many := median(trials[0].times), median(trials[1].times), median(trials[2].times), median(trials[3].times)
	printHeader("Single-row commits", "with", "mean time", "times the line above")
	printRow("no view", microseconds(none), "")
	printRow("the four views", microseconds(four), atMost(float64(four)/float64(none), 2))
	printRow("1000 open keys", microseconds(few), "")
	printRow(fmt.Sprint(b.keys, " open keys"), microseconds(many), atMost(float64(many)/float64(few), 2))
	return nil
}

// subscriberDelay times each match from the return of the commit that made it final to its arrival in another goroutine.
func (b *bench) subscriberDelay() error {
	events, err := b.generate(min(warmRows, b.rows)+10*b.commits, "")
	if err != nil {
		return err
	}
	funnel, warm := rules[1], len(events)-10*b.commits
	return b.withDatabase(rules, func(db database) error {
		if err := db.load(events[:warm]); err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		matches, err := db.QueryContext(ctx, "SUBSCRIBE "+funnel.name)
		if err != nil {
			return err
		}
		var arrivals []time.Time
		var reader sync.WaitGroup
		reader.Go(func() {
			for matches.Next() {
				arrivals = append(arrivals, time.Now())
			}
		})
		var times []time.Duration
		var returns []time.Time
		err = db.insertEach(slices.Values(events[warm:]), func(took time.Duration) {
			times, returns = append(times, took), append(returns, time.Now())
		})
		if err == nil {
			_, err = db.Exec("ALTER LIVE VIEW " + funnel.name + " ADVANCE TO 'infinity'")
		}
		if err != nil {
			return err
		}
		reader.Wait()
		causes, err := b.causesOfMatches(funnel, events[:warm], events[warm:])
		if err = errors.Join(err, matches.Err()); err != nil {
			return err
		}
		if len(causes) == 0 || len(arrivals) < len(causes) {
			return fmt.Errorf("the subscriber got %d matches of %d", len(arrivals), len(causes))
		}
		var delays []time.Duration
		for match, commit := range causes {
			delays = append(delays, arrivals[match].Sub(returns[commit]))
		}
		delay, commit := median(delays), median(times)
		printHeader("A subscriber", "matches", "median delay", "median commit", "ratio")
		printRow(fmt.Sprint(len(delays)), microseconds(delay), microseconds(commit), atMost(float64(delay)/float64(commit), 1))
		return nil
	})
}

// causesOfMatches feeds a rule again, without timing it, to learn which of the single events makes each match final.
func (b *bench) causesOfMatches(r rule, loaded, single []event) (causes []int, err error) {
	err = b.withDatabase([]rule{r}, func(db database) error {
		var before, matches int
		count := func(into *int) error { return db.QueryRow("SELECT matches FROM live_views").Scan(into) }
		if err := errors.Join(db.load(loaded), count(&before)); err != nil {
			return err
		}
		for i := range single {
			if err := errors.Join(db.load(single[i:i+1]), count(&matches)); err != nil {
				return err
			}
			causes = append(causes, slices.Repeat([]int{i}, matches-before-len(causes))...)
		}
		return nil
	})
	return causes, err
}

func (b *bench) concurrentWriters() error {
	const writers = 32
	events, err := b.generate(writers*b.commits/4, "")
	if err != nil {
		return err
	}
	printHeader("Concurrent writers of single rows", "with", "1 writer", fmt.Sprint(writers, " writers"), "ratio")
	for _, views := range [][]rule{nil, rules} {
		var alone, together []time.Duration
		for range b.runs {
			one, err := b.timePerRow(views, events[:b.commits], 1)
			many, errMany := b.timePerRow(views, events, writers)
			if err = errors.Join(err, errMany); err != nil {
				return err
			}
			alone, together = append(alone, one), append(together, many)
		}
		rate := func(times []time.Duration) string { return fmt.Sprintf("%.0f rows/s", 1/median(times).Seconds()) }
		printRow(fmt.Sprint(len(views), " views"), rate(alone), rate(together), atLeast(float64(median(alone))/float64(median(together)), 3))
	}
	return nil
}

// timePerRow lets writers take the events in order, so that few of them are late.
func (b *bench) timePerRow(views []rule, events []event, writers int) (each time.Duration, err error) {
	err = b.withDatabase(views, func(db database) error {
		db.SetMaxIdleConns(writers)
		var next atomic.Int64
		take := func(yield func(event) bool) {
			for i := int(next.Add(1) - 1); i < len(events) && yield(events[i]); i = int(next.Add(1) - 1) {
			}
		}
		errs, start := make([]error, writers), time.Now()
		var group sync.WaitGroup
		for i := range writers {
			group.Go(func() { errs[i] = db.insertEach(take, func(time.Duration) {}) })
		}
		group.Wait()
		each = time.Since(start) / time.Duration(len(events))
		var stored int
		errs = append(errs, db.QueryRow("SELECT count(*) FROM events").Scan(&stored))
		if stored != len(events) {
			errs = append(errs, fmt.Errorf("%d rows of %d were stored", stored, len(events)))
		}
		return errors.Join(errs...)
	})
	return each, err
}

// steadyState feeds the four views events of ever new keys, and deletes those that are more than an hour old.
func (b *bench) steadyState() error {
	const apart, stages = 10 * time.Millisecond, 5
	printHeader("Ever new keys", "events", "open keys", "most memory in use", "largest file")
	return b.withDatabase(rules, func(db database) error {
		var memory uint64
		var size int64
		for done, commits := 0, 1; done < b.steadyRows; commits++ {
			events := strangers(done, min(done+commitRows, b.steadyRows), apart)
			if err := db.load(events); err != nil {
				return err
			}
			done += len(events)
			last := done == b.steadyRows
			if commits%10 != 0 && !last {
				continue
			}
			if _, err := db.Exec("DELETE FROM events WHERE ts < $1", events[0].time().Add(-time.Hour)); err != nil {
				return err
			}
			file, err := os.Stat(db.path)
			if err != nil {
				return err
			}
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			memory, size = max(memory, live[0].Value.Uint64()), max(size, file.Size())
			if done%max(b.steadyRows/stages, 1) != 0 && !last {
				continue
			}
			var keys int
			if err := db.QueryRow("SELECT sum(open_keys) FROM live_views").Scan(&keys); err != nil {
				return err
			}
			printRow(fmt.Sprint(done), fmt.Sprint(keys), fmt.Sprint(memory>>20, " MB"), fmt.Sprint(size>>20, " MB"))
			memory, size = 0, 0
		}
		return nil
	})
}
