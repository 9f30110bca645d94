package widefloat

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLogarithmsAndPowersOfTenAreExact(t *testing.T) {
	for n := -22; n <= 22; n++ {
		require.Equal(t, math.Pow10(n), Pow(10, float64(n)))
		require.Equal(t, float64(n), Log10(math.Pow10(n)))
	}
	require.Equal(t, math.E, Exp(1))
	require.Equal(t, math.Ln10, Log(10))
	require.Equal(t, -27.0, Pow(-3, 3))
}
