package order

import "math/bits"

// A word is a key above a row number. Sorting whole words thus keeps ties in input order.
const rowBits = 32

const (
	// insertionWords is the most words for which insertion beats a counting pass.
	insertionWords = 20
	// maxDigitBits keeps the counters of a pass within the first-level cache.
	maxDigitBits = 12
	// twoPassWords is the fewest words for which two passes from the low digit beat one from the high digit.
	twoPassWords = 256
)

// radix sorts words by counting.
type radix struct{ counts []uint32 }

// sort orders words that differ only in their rows, which ascend, and in the lowest keyBits of their keys.
func (r *radix) sort(words, spare []uint64, keyBits int) {
	digitBits := min(bits.Len(uint(len(words))), maxDigitBits)
	switch {
	case len(words) <= insertionWords:
		insertionSort(words)
	case keyBits <= min(digitBits+1, maxDigitBits):
		r.pass(spare, words, rowBits, keyBits)
		copy(words, spare)
	case keyBits <= 2*digitBits && len(words) >= twoPassWords:
		r.pass(spare, words, rowBits, keyBits/2)
		r.pass(words, spare, rowBits+keyBits/2, keyBits-keyBits/2)
	default:
		largest := r.pass(spare, words, rowBits+keyBits-digitBits, digitBits)
		copy(words, spare)
		if largest > insertionWords {
			r.sortLargeBuckets(words, spare, keyBits-digitBits)
		}
		insertionSort(words)
	}
}

func (r *radix) sortLargeBuckets(words, spare []uint64, keyBits int) {
	shift := uint(rowBits + keyBits)
	for from, to := 0, 0; from < len(words); from = to {
		to = runEnd(words, from, shift)
		if to-from > insertionWords {
			r.sort(words[from:to], spare[from:to], keyBits)
		}
	}
}

// runEnd returns the end of the run of words that agree with the one at from in all but their lowest shift bits.
func runEnd(words []uint64, from int, shift uint) int {
	shift &= 63
	first, to := words[from]>>shift, from+1
	for to < len(words) && words[to]>>shift == first {
		to++
	}
	return to
}

// pass copies src to dst in the order of one digit, and returns the most words that share a digit.
func (r *radix) pass(dst, src []uint64, lowestBit, width int) (largest uint32) {
	if len(r.counts) < 1<<width {
		r.counts = make([]uint32, 1<<width)
	}
	counts, shift, mask := r.counts[:1<<width], uint(lowestBit)&63, uint64(1)<<width-1
	clear(counts)
	for _, word := range src {
		counts[word>>shift&mask]++
	}
	var total uint32
	for digit, count := range counts {
		counts[digit] = total
		total += count
		largest = max(largest, count)
	}
	for _, word := range src {
		next := &counts[word>>shift&mask]
		dst[*next] = word
		*next++
	}
	return largest
}

func insertionSort(words []uint64) {
	for i := 1; i < len(words); i++ {
		word, j := words[i], i
		for ; j > 0 && words[j-1] > word; j-- {
			words[j] = words[j-1]
		}
		words[j] = word
	}
}
