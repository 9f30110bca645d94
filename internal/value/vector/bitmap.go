package vector

import "math/bits"

// Bitmap has a bit for each row, the first row in the lowest bit. Bits past the last row are zero.
type Bitmap []uint64

// BitmapWords returns the length of a bitmap of n rows.
func BitmapWords(n int) int { return (n + 63) / 64 }

// Has reports whether a row's bit is set.
func (b Bitmap) Has(row int) bool { return b[row>>6]>>(row&63)&1 != 0 }

// Set sets a row's bit.
func (b Bitmap) Set(row int) { b[row>>6] |= 1 << (row & 63) }

// Clear clears a row's bit.
func (b Bitmap) Clear(row int) { b[row>>6] &^= 1 << (row & 63) }

// SetFirst sets the bits of the first n rows and clears the others.
func (b Bitmap) SetFirst(n int) {
	for i := range b[:n>>6] {
		b[i] = ^uint64(0)
	}
	clear(b[n>>6:])
	if n&63 != 0 {
		b[n>>6] = 1<<(n&63) - 1
	}
}

// Count returns the number of set bits.
func (b Bitmap) Count() int {
	count := 0
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// AppendRows appends the numbers of the set bits to rows.
func (b Bitmap) AppendRows(rows []int32) []int32 {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return rows
}
