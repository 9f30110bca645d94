// Package window computes window functions over rows that are already partitioned and ordered.
// It is not supported API.
package window

import "github.com/minidb/minidb/internal/value/vector"

// Block is consecutive rows of the arranged input: whole partitions or, if it is Continued or Open, a piece of one.
type Block struct {
	Rows *vector.Batch
	// Starts holds the first row of each partition, beginning with zero, and then the number of rows.
	Starts []int32
	// Continued means that the first partition began in the previous block given to the same consumer,
	// and that this block begins with the rows that the consumer asked to keep.
	Continued bool
	// Open means that the last partition may go on in the next block.
	Open bool
	// Lead and Trail count the rows at the two ends that belong to other consumers, and are only there to be seen.
	// They are zero unless a partition was cut at a seam.
	Lead, Trail int
}

// Seams tells where a consumer's work on a partition falls into independent parts: at a row that nothing begun earlier can include.
type Seams struct {
	Behind, Ahead int // how many rows a part must see before its first and after its last
	NewFinder     func() (SeamFinder, error)
}

// SeamFinder returns a seam among some rows of one partition that has Behind rows before it and Ahead rows after it.
// It belongs to one goroutine.
type SeamFinder func(rows *vector.Batch) (seam int, ok bool, err error)
