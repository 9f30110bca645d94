//go:build !amd64 || purego

package rowindex

func (b *Band) hits(lows, highs []float64, first int, compared sides) uint32 {
	return b.portableHits(lows, highs, first, compared)
}
