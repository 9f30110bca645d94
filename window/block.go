// Package window computes window functions over rows that are already partitioned and ordered.
// It is not supported API.
package window

import "github.com/minidb/minidb/internal/vector"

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
}
