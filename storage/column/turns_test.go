package column

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func TestManyKeysThatTakeTurnsAreCoded(t *testing.T) {
	const blocks = 16
	for keys, wantCoded := range map[int]bool{10_000: true, 30_000: true, blocks * BlockRows: false} {
		texts := make([]*vector.Vector, blocks)
		for i := range texts {
			texts[i] = vector.New(types.Text)
			texts[i].Resize(BlockRows)
			for row := range BlockRows {
				texts[i].SetString(row, strconv.Itoa((i*BlockRows+row)%keys))
			}
		}
		require.Equal(t, wantCoded, Code(texts, blocks*BlockRows/2) != nil, "%d keys", keys)
	}
}
