//go:build !purego

package eval

import (
	"golang.org/x/sys/cpu"

	"github.com/minidb/minidb/internal/value/vector"
)

// runWide sets whole words with vector instructions, and returns how many: all, or none without AVX2.
func (k bitKernel) runWide(out vector.Bitmap, a, b lanes) (words int) {
	if len(out) == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	// The assembly checks no bounds.
	_, _ = a.data[(len(out)-1)*a.step()+blockRows-1], b.data[(len(out)-1)*b.step()+blockRows-1]
	switch k {
	case integerEqual:
		integerEqualAVX2(&out[0], len(out), &a.data[0], &b.data[0], a.step(), b.step())
	case integerLess:
		integerLessAVX2(&out[0], len(out), &a.data[0], &b.data[0], a.step(), b.step())
	case floatEqual:
		floatEqualAVX2(&out[0], len(out), &a.data[0], &b.data[0], a.step(), b.step())
	case floatLess:
		floatLessAVX2(&out[0], len(out), &a.data[0], &b.data[0], a.step(), b.step())
	}
	return len(out)
}

//go:noescape
func integerEqualAVX2(out *uint64, words int, a, b *int64, aStep, bStep int)

//go:noescape
func integerLessAVX2(out *uint64, words int, a, b *int64, aStep, bStep int)

//go:noescape
func floatEqualAVX2(out *uint64, words int, a, b *int64, aStep, bStep int)

//go:noescape
func floatLessAVX2(out *uint64, words int, a, b *int64, aStep, bStep int)
