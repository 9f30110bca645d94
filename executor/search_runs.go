package executor

import (
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/keyset"
)

// sortedRuns holds a run of ascending numbers for each key of a table, and finds places in them for a batch at a time.
//
// A binary search of a million numbers takes twenty steps, most of which miss the cache. So the range of each run is
// cut into equal buckets, no more than it has numbers, and a directory tells where each begins. If the numbers are
// spread evenly, as times tend to be, a bucket holds one or two. If they are not, the binary search is only longer.
type sortedRuns struct {
	numbers   []int64
	starts    []int32 // of each key's run
	directory []int32 // at a run's start plus b, the place of its first number in bucket b or a later one
}

func newSortedRuns(numbers []int64, starts []int32) *sortedRuns {
	r := &sortedRuns{numbers: numbers, starts: starts, directory: make([]int32, len(numbers))}
	for id, from := range starts[:len(starts)-1] {
		to := starts[id+1]
		if from == to {
			continue
		}
		shift, slot := r.bucketBits(from, to), from
		for place := from; place < to; place++ {
			for last := from + bucketOf(numbers[place], numbers[from], shift); slot <= last; slot++ {
				r.directory[slot] = place
			}
		}
		for ; slot < to; slot++ {
			r.directory[slot] = to
		}
	}
	return r
}

// bucketBits returns the logarithm of the width of a run's buckets.
func (r *sortedRuns) bucketBits(from, to int32) int {
	span := uint64(r.numbers[to-1] - r.numbers[from])
	return max(bits.Len64(span)-bits.Len32(uint32(to-from))+1, 0)
}

func bucketOf(number, least int64, shift int) int32 { return int32(uint64(number-least) >> shift) }

// find sets places: for each row, the first in its key's run whose number is at least the row's edge,
// or with skipEqual above it. Lengths is scratch space.
func (r *sortedRuns) find(ids []int32, edges []int64, skipEqual bool, places, lengths []int32) {
	longest := r.findBuckets(ids, edges, places, lengths)
	// All the searches take each step together, and without a branch on what they read, so that their cache misses overlap.
	equalIsBelow := vector.BoolLane(skipEqual)
	for ; longest > 0; longest /= 2 {
		for row, length := range lengths {
			if length == 0 {
				continue
			}
			half := length / 2
			middle := r.numbers[places[row]+half]
			isBelow := vector.BoolLane(middle < edges[row]) | vector.BoolLane(middle == edges[row])&equalIsBelow
			places[row] += (length - half) & -int32(isBelow)
			lengths[row] = half
		}
	}
}

// findBuckets sets the stretch of each row's run outside which no number can equal its edge, and returns the greatest length.
func (r *sortedRuns) findBuckets(ids []int32, edges []int64, places, lengths []int32) (longest int32) {
	// The first loop leaves a row's slot of the directory and the end of its run, or else its answer and zero.
	slots, ends := places, lengths
	for row, id := range ids {
		slots[row], ends[row] = 0, 0
		if id == keyset.Missing {
			continue
		}
		switch from, to, edge := r.starts[id], r.starts[id+1], edges[row]; {
		case from == to || edge < r.numbers[from]:
			places[row] = from
		case edge > r.numbers[to-1]:
			places[row] = to
		default:
			slots[row], ends[row] = from+bucketOf(edge, r.numbers[from], r.bucketBits(from, to)), to
		}
	}
	// The second reads the directory, and is short so that its cache misses overlap.
	for row, end := range ends {
		if end == 0 {
			continue
		}
		slot := slots[row]
		if slot+1 < end {
			end = r.directory[slot+1]
		}
		places[row], lengths[row] = r.directory[slot], end-r.directory[slot]
		longest = max(longest, lengths[row])
	}
	return longest
}
