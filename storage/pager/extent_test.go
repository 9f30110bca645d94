package pager

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/storage/buffer"
)

func bitsOf(extents []Extent) (bits uint64) {
	for _, e := range extents {
		bits |= 1<<e.End - 1<<e.First
	}
	return bits
}

func TestSetsAgreeWithBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func() (Set, uint64) {
		extents := []Extent{{0, 1}}
		for range r.IntN(8) {
			first := buffer.PageNo(r.IntN(40))
			extents = append(extents, Extent{first, first + buffer.PageNo(r.IntN(9))})
		}
		bits := bitsOf(extents)
		return NewSet(extents), bits
	}
	for range 2000 {
		a, aBits := random()
		b, bBits := random()
		require.Equal(t, aBits, bitsOf(a))
		require.Equal(t, aBits&^bBits, bitsOf(a.Minus(b)))
		pages, first := 1+r.IntN(5), buffer.PageNo(0)
		for aBits>>first&(1<<pages-1) != 0 {
			first++
		}
		require.Equal(t, Extent{first, first + buffer.PageNo(pages)}, a.FirstGap(pages))
	}
}
