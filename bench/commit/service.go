package main

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/minidb/minidb"
)

const (
	manyWriters = 32
	// togetherFactor is how many more commits they make than one writer does.
	togetherFactor = 10
	fedRows        = 2_000_000
	feedBatch      = 10_000
	// leastTimesOneWriter is the target for many writers.
	leastTimesOneWriter = 3
)

// insertTogether shares out single-row commits among many connections.
func insertTogether(db *sql.DB, n int) error {
	db.SetMaxIdleConns(manyWriters)
	insert, err := db.Prepare(insertRow)
	if err != nil {
		return err
	}
	var writers sync.WaitGroup
	errs := make([]error, manyWriters)
	for writer := range manyWriters {
		writers.Go(func() {
			for i := writer; i < n && errs[writer] == nil; i += manyWriters {
				_, errs[writer] = insert.Exec(tick(i))
			}
		})
	}
	writers.Wait()
	return errors.Join(errors.Join(errs...), insert.Close())
}

// feed loads in many commits, as a service that receives events does.
func feed(db *sql.DB, n int) (err error) {
	for from := 0; from < n && err == nil; from += feedBatch {
		err = minidb.Append(context.Background(), db, "ticks", nil, addPointers(from, min(from+feedBatch, n)))
	}
	return err
}

// longestInsertDuringVacuum thins out a loaded table, and commits single rows for as long as it is being vacuumed.
func longestInsertDuringVacuum(path string) (longest time.Duration, err error) {
	db, err := sql.Open("minidb", path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.Exec("DELETE FROM ticks WHERE ts % 3 = 0"); err != nil {
		return 0, err
	}
	vacuumed := make(chan error, 1)
	go func() {
		_, err := db.Exec("VACUUM")
		vacuumed <- err
	}()
	for len(vacuumed) == 0 && err == nil {
		start := time.Now()
		_, err = db.Exec(insertRow, "late", 0, 0, 0)
		longest = max(longest, time.Since(start))
	}
	return longest, errors.Join(err, <-vacuumed)
}
