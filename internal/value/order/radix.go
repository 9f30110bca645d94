package order

import (
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
)

// A word is a key above a row number. Sorting whole words thus keeps ties in input order.
const rowBits = 32

const (
	// insertionWords is the most words for which insertion beats a counting pass.
	insertionWords = 20
	// maxDigitBits keeps the counters of a pass within the first-level cache.
	maxDigitBits = 12
)

// radix sorts words by counting.
type radix struct {
	counts []uint32
	watch  *watch // may be nil
}

// sort orders words that differ only in their rows, which ascend, and in the lowest keyBits of their keys.
func (r *radix) sort(words, spare []uint64, keyBits int) {
	digitBits := min(bits.Len(uint(len(words))), maxDigitBits)
	switch {
	case len(words) <= insertionWords:
		insertionSort(words)
	case keyBits <= min(digitBits+1, maxDigitBits):
		r.onePass(spare, words, keyBits)
		copy(words, spare)
	default:
		// Two digits tell nearly all words apart, so that insertion has little to move and its branches are predictable.
		rest := max(keyBits-2*digitBits, 0)
		r.twoPasses(words, spare, rest, keyBits-rest)
		if rest > 0 && !r.watch.quits(0) {
			r.sortTies(words, spare, rest)
		}
	}
}

// sortTies orders words that are sorted by all but the lowest keyBits of their keys.
func (r *radix) sortTies(words, spare []uint64, keyBits int) {
	shift := uint(rowBits+keyBits) & 63
	for from := 0; from+insertionWords < len(words); from++ {
		if (words[from]^words[from+insertionWords])>>shift == 0 {
			to := runEnd(words, from, shift)
			r.sort(words[from:to], spare[from:to], keyBits)
			if r.watch.quits(0) {
				return
			}
			from = to - 1
		}
	}
	insertionSort(words)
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

// onePass copies src to dst in the order of their keys.
func (r *radix) onePass(dst, src []uint64, keyBits int) {
	counts, mask := r.counters(1<<keyBits), uint64(1)<<keyBits-1
	for _, word := range src {
		counts[word>>rowBits&mask]++
	}
	r.scatter(dst, src, counts, rowBits)
}

// twoPasses orders words by the given number of bits of their keys, above those skipped.
func (r *radix) twoPasses(words, spare []uint64, skipped, width int) {
	lowBits, highBits := width/2, width-width/2
	counts := r.counters(1<<lowBits + 1<<highBits)
	low, high := counts[:1<<lowBits], counts[1<<lowBits:]
	lowShift, highShift := uint(rowBits+skipped)&63, uint(rowBits+skipped+lowBits)&63
	for _, word := range words {
		low[word>>lowShift&uint64(len(low)-1)]++
		high[word>>highShift&uint64(len(high)-1)]++
	}
	r.scatter(spare, words, low, lowShift)
	r.scatter(words, spare, high, highShift)
}

func (r *radix) counters(n int) []uint32 {
	r.counts = vector.Sized(r.counts, n)
	clear(r.counts)
	return r.counts
}

// scatter copies src to dst in the order of the digit at shift, given how many words have each value of it.
func (r *radix) scatter(dst, src []uint64, counts []uint32, shift uint) {
	var total uint32
	for digit, count := range counts {
		counts[digit] = total
		total += count
	}
	for from := 0; from < len(src); from += stretchRows {
		stretch := src[from:min(from+stretchRows, len(src))]
		if r.watch.quits(len(stretch)) {
			return
		}
		distribute(dst, stretch, counts, shift)
	}
}

// distribute puts each word at the next free place of its digit.
func distribute(dst, src []uint64, counts []uint32, shift uint) {
	shift &= 63
	for _, word := range src {
		next := &counts[word>>shift&uint64(len(counts)-1)]
		place := *next
		dst[place], *next = word, place+1
	}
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
