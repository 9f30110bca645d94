package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// stream loads the events with a view of each rule, and without.
func (b *bench) stream() error {
	csv, err := filepath.Abs(filepath.Join(b.dir, "events.csv"))
	if err != nil {
		return err
	}
	events, err := b.generate(b.rows, csv)
	if err != nil {
		return err
	}
	var plainLoads []time.Duration
	loads, batches, answers := map[rule][]time.Duration{}, map[rule][]time.Duration{}, map[rule]string{}
	// The runs alternate, so that a change in the machine's speed touches all.
	for range b.runs {
		err := b.withDatabase(nil, func(db database) error {
			start := time.Now()
			err := db.load(events)
			plainLoads = append(plainLoads, time.Since(start))
			for _, r := range rules {
				if start = time.Now(); err == nil {
					answers[r], err = db.answer("(" + r.query + ") AS matches")
				}
				batches[r] = append(batches[r], time.Since(start))
				if known, ok := r.knownAnswer(b.rows); ok && err == nil {
					err = check("the batch query", r, answers[r], known)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		for _, r := range rules {
			took, err := b.loadWithView(r, events, answers[r])
			if err != nil {
				return err
			}
			loads[r] = append(loads[r], took)
		}
	}

	plain := median(plainLoads)
	printHeader(fmt.Sprintf("%d events in commits of %d", b.rows, commitRows),
		"rule", "load", "load with the view", "batch query", "what the view adds, over the load and 3 batch queries")
	for _, r := range rules {
		with, batch := median(loads[r]), median(batches[r])
		printRow(r.name, milliseconds(plain), milliseconds(with), milliseconds(batch), atMost(float64(with-plain)/float64(plain+3*batch), 1))
	}
	if b.flink == "" {
		return nil
	}
	return b.againstFlink(csv, loads, answers)
}

func (b *bench) loadWithView(r rule, events []event, want string) (took time.Duration, err error) {
	err = b.withDatabase([]rule{r}, func(db database) error {
		start := time.Now()
		if err := db.load(events); err != nil {
			return err
		}
		if _, err := db.Exec("ALTER LIVE VIEW " + r.name + " ADVANCE TO 'infinity'"); err != nil {
			return err
		}
		took = time.Since(start)
		got, err := db.answer(r.name)
		if err != nil {
			return err
		}
		return check("the live view", r, got, want)
	})
	return took, err
}

func check(who string, r rule, got, want string) error {
	if got != want {
		return fmt.Errorf("%s gave %s for %s, which should be %s", who, got, r.name, want)
	}
	return nil
}

func (b *bench) againstFlink(csv string, loads map[rule][]time.Duration, answers map[rule]string) error {
	const startUpRows = 100
	tiny := strings.TrimSuffix(csv, ".csv") + "-tiny.csv"
	if _, err := b.generate(startUpRows, tiny); err != nil {
		return err
	}
	_, startUp, err := b.runFlink(rules[0], tiny)
	if err != nil {
		return err
	}
	fmt.Println()
	printHeader("The same against Flink", "rule", "minidb", "Flink", "its start-up", "times faster, less start-up")
	product := 1.0
	for _, r := range rules {
		answer, took, err := b.runFlink(r, csv)
		if err != nil {
			return err
		}
		if err := check("Flink", r, answer, answers[r]); err != nil {
			return err
		}
		ours := median(loads[r])
		ratio := float64(took-startUp) / float64(ours)
		product *= ratio
		printRow(r.name, milliseconds(ours), milliseconds(took), milliseconds(startUp), fmt.Sprintf("%.1f", ratio))
	}
	printRow("geometric mean", "", "", "", atLeast(math.Pow(product, 1/float64(len(rules))), 20))
	return nil
}

var flinkOutput = regexp.MustCompile(`(?m)^(.*)\nTime: (\d+) ms$`)

func (b *bench) runFlink(r rule, csv string) (answer string, took time.Duration, err error) {
	script := filepath.Join(b.dir, "flink.sql")
	statements := strings.ReplaceAll(text("flink.sql"), "{file}", csv) + summary("("+r.query+")") + ";\n"
	if err := os.WriteFile(script, []byte(statements), 0o600); err != nil {
		return "", 0, err
	}
	output, err := exec.Command(b.flink, script).CombinedOutput()
	found := flinkOutput.FindSubmatch(output)
	if err != nil || found == nil {
		return "", 0, fmt.Errorf("flink gave no answer for %s: %w\n%s", r.name, err, output)
	}
	took, err = time.ParseDuration(string(found[2]) + "ms")
	return string(found[1]), took, err
}
