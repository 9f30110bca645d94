package window

import (
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// geometry tells where the rows of a block stand in their partitions and among their peers. It works out what it is asked.
type geometry struct {
	Block
	orderBy []order.Key

	// For a piece of a partition: how many of its rows came before the block, and how many it has, where that is known.
	before, total int64

	runs                   order.Runs
	hasPeers, hasPartition bool
	peerStarts             []int32 // the first row of each group of peers, and then the number of rows
	groupOf, partitionOf   []int32 // of each row
}

func (g *geometry) load(block Block) {
	g.Block, g.hasPeers, g.hasPartition = block, false, false
}

// partitions returns the number of each row's partition, which indexes Starts.
func (g *geometry) partitions() []int32 {
	if !g.hasPartition {
		g.partitionOf, g.hasPartition = numberRuns(g.partitionOf, g.Starts), true
	}
	return g.partitionOf
}

// peers returns the number of each row's group of peers, and where the groups start.
func (g *geometry) peers() (groupOf, starts []int32) {
	if !g.hasPeers {
		g.peerStarts = g.runs.Subdivide(g.peerStarts, g.Starts, g.Rows.Cols, g.orderBy)
		g.groupOf, g.hasPeers = numberRuns(g.groupOf, g.peerStarts), true
	}
	return g.groupOf, g.peerStarts
}

// numberRuns returns the number of each row's run. It has no branch that short runs would make hard to predict.
func numberRuns(numbers, starts []int32) []int32 {
	numbers = vector.Sized(numbers, int(starts[len(starts)-1]))
	clear(numbers)
	for _, start := range starts[1 : len(starts)-1] {
		numbers[start] = 1
	}
	var number int32
	for row, step := range numbers {
		number += step
		numbers[row] = number
	}
	return numbers
}

// size returns the number of rows in a partition of the block, with those in other blocks.
func (g *geometry) size(partition int32) int64 {
	if g.total > 0 {
		return g.total
	}
	return int64(g.Starts[partition+1] - g.Starts[partition])
}
