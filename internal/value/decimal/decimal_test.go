package decimal

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/apd/v3"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func parse(t *testing.T, text string) Decimal {
	d, err := Parse(text)
	require.NoError(t, err)
	return d
}

func (d Decimal) rat() *big.Rat { return new(big.Rat).SetFrac(d.Coef.Big(), BigPow10(d.Scale)) }

// randomDecimal favours runs of nines and zeros, where carries go wrong.
func randomDecimal(random *rand.Rand) Decimal {
	alphabet := []string{"0123456789", "09", "9", "05"}[random.IntN(4)]
	digits := make([]byte, 1+random.IntN(1+random.IntN(MaxDigits)))
	for i := range digits {
		digits[i] = alphabet[random.IntN(len(alphabet))]
	}
	n, _ := new(big.Int).SetString(string(digits), 10)
	coef, _ := narrow(n)
	return Decimal{coef.negIf(random.IntN(2) == 0), random.IntN(1 + random.IntN(2*MaxDigits))}
}

func forRandomPairs(test func(a, b Decimal)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		test(randomDecimal(random), randomDecimal(random))
	}
}

// requireRounded checks that a result is the exact value rounded to its scale, with at least so many significant
// digits, or is an overflow because the whole part does not fit.
func requireRounded(t *testing.T, exact *big.Rat, digits int, got Decimal, err error) {
	if err != nil {
		require.ErrorIs(t, err, ErrOverflow)
		require.Greater(t, len(strings.TrimPrefix(exact.FloatString(0), "-")), MaxDigits)
		return
	}
	unwrittenZeros := max(digits-got.Coef.Digits(), 0)
	want, _ := new(big.Rat).SetString(exact.FloatString(got.Scale + unwrittenZeros))
	require.True(t, got.Coef.Fits())
	require.Equal(t, exact.Sign(), got.Sign())
	require.Zero(t, want.Cmp(got.rat()), "%s is not %s", got, want.FloatString(MaxDigits))
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	forRandomPairs(func(a, b Decimal) {
		require.Equal(t, a.rat().Cmp(b.rat()), Cmp(a, b))
		sum, err := Add(a, b)
		requireRounded(t, new(big.Rat).Add(a.rat(), b.rat()), MaxDigits, sum, err)
		product, err := Mul(a, b)
		requireRounded(t, new(big.Rat).Mul(a.rat(), b.rat()), MaxDigits, product, err)
		if b.Sign() == 0 {
			return
		}
		exact := new(big.Rat).Quo(a.rat(), b.rat())
		quotient, err := Div(a, b, 0)
		requireRounded(t, exact, significantDigits, quotient, err)
		whole := new(big.Rat).SetInt(new(big.Int).Quo(exact.Num(), exact.Denom()))
		remainder, err := Mod(a, b)
		requireRounded(t, whole.Sub(a.rat(), whole.Mul(whole, b.rat())), MaxDigits, remainder, err)
	})
}

func TestResultsDoNotDependOnScales(t *testing.T) {
	multiply := func(a, b Decimal, _ int8) (Decimal, error) { return Mul(a, b) }
	padded := func(d Decimal) Decimal {
		zeros := min(MaxDigits-d.Coef.Digits(), 7)
		coef, _ := d.Coef.shiftLeft(zeros)
		return Decimal{coef, d.Scale + zeros}
	}
	forRandomPairs(func(a, b Decimal) {
		for _, operation := range []func(a, b Decimal, minScale int8) (Decimal, error){multiply, Div} {
			want, wantErr := operation(a, b, 2)
			got, err := operation(padded(a), padded(b), 2)
			require.Equal(t, wantErr, err)
			require.Equal(t, want.String(), got.String(), "%s and %s", a, b)
		}
	})
}

func TestTextAndFloatsRoundTrip(t *testing.T) {
	forRandomPairs(func(d, _ Decimal) {
		require.Equal(t, d, parse(t, string(d.Append(nil, int8(d.Scale)))))
		nearest, _ := d.rat().Float64()
		require.Equal(t, nearest, d.Float64())
	})
}

func TestTranscendentalsAgreeWithArbitraryPrecision(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	c := apd.BaseContext.WithPrecision(2 * MaxDigits)
	for range 150 {
		x, small := randomDecimal(random).Abs(), Decimal{Widen(random.Int64N(8000) - 4000), 3}
		if x.Sign() == 0 {
			continue
		}
		check := func(got Decimal, err error) func(exact *apd.Decimal) {
			return func(exact *apd.Decimal) {
				if want, _ := new(big.Rat).SetString(exact.String()); got.Sign() != 0 || err != nil {
					requireRounded(t, want, significantDigits, got, err)
				}
			}
		}
		var exact apd.Decimal
		do := func(_ apd.Condition, err error) *apd.Decimal {
			require.NoError(t, err)
			return &exact
		}
		minScale := int8(random.IntN(22))
		check(Ln(x, minScale))(do(c.Ln(&exact, x.arbitrary())))
		check(Log(FromInt(10), x, minScale))(do(c.Log10(&exact, x.arbitrary())))
		check(Exp(small, minScale))(do(c.Exp(&exact, small.arbitrary())))
		check(Pow(x, small, minScale))(do(c.Pow(&exact, x.arbitrary(), small.arbitrary())))
		decayed := Decimal{Widen(-random.Int64N(200_000)), 2}
		check(Exp(decayed, minScale))(do(c.Exp(&exact, decayed.arbitrary())))
		check(Sqrt(x, minScale))(do(c.Sqrt(&exact, x.arbitrary())))
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" +1_000.50 ": "1000.5", "-.5e-2": "-0.005", "1e37": "1" + strings.Repeat("0", 37), "0x1F": "31", "1e-39": "0." + strings.Repeat("0", 38) + "1",
		"0e999": "0", "0." + strings.Repeat("9", 45): "1", "0." + strings.Repeat("3", 45): "0." + strings.Repeat("3", 38),
	} {
		require.Equal(t, want, parse(t, text).String(), text)
	}
	for text, want := range map[string]sqlerr.Code{
		"": sqlerr.InvalidTextRepresentation, "1e": sqlerr.InvalidTextRepresentation, "1_": sqlerr.InvalidTextRepresentation,
		"1e-16384": sqlerr.NumericValueOutOfRange,
		"1e38":     sqlerr.NumericValueOutOfRange, "1e99999999999": sqlerr.NumericValueOutOfRange, "NaN": sqlerr.FeatureNotSupported,
		strings.Repeat("9", 38) + ".5": sqlerr.NumericValueOutOfRange,
	} {
		_, err := Parse(text)
		require.Error(t, err, text)
		require.Equal(t, want, sqlerr.From(err).Code, text)
	}
}

func TestRound(t *testing.T) {
	for mode, want := range map[Rounding][2]string{
		Nearest: {"2.5", "-2.5"}, TowardZero: {"2.4", "-2.4"}, Floor: {"2.4", "-2.5"}, Ceiling: {"2.5", "-2.4"},
	} {
		for i, text := range []string{"2.45000000000000000000000", "-2.45"} {
			got, err := parse(t, text).Round(1, mode)
			require.NoError(t, err)
			require.Equal(t, want[i], got.String())
		}
	}
	_, err := parse(t, "9e37").Round(-38, Nearest)
	require.ErrorIs(t, err, ErrOverflow)
}

func TestProductIsZeroOnlyIfAnOperandIs(t *testing.T) {
	product, err := Mul(parse(t, "1.5e-30"), parse(t, "2e-30"))
	require.NoError(t, err)
	require.Zero(t, Cmp(parse(t, "3e-60"), product))
	_, err = Mul(parse(t, "1e-9000"), parse(t, "1e-9000"))
	require.ErrorIs(t, err, errUnderflow)
}

func TestNeighboursNeverChangeAValue(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		var want []Decimal
		all := vector.New(types.Numeric)
		for range 3 {
			part := vector.New(types.Numeric)
			for range random.IntN(4) {
				want = append(want, randomDecimal(random))
				Append(part, want[len(want)-1])
			}
			require.NoError(t, all.Append(part))
		}
		for row, d := range want {
			require.Equal(t, d.String(), At(all, row).String())
			require.Equal(t, Cmp(d, want[0]), vector.Compare(all, row, all, 0))
		}
	}
}

func TestValuesShareAScaleWhileTheyCan(t *testing.T) {
	v := vector.New(types.Numeric)
	Append(v, parse(t, "12345678901234567"))
	Append(v, parse(t, "0.5"))
	require.True(t, v.IsNarrow())
	Append(v, parse(t, "-0.000000000001"))
	require.False(t, v.IsNarrow())
	require.Nil(t, v.Scales)
	Append(v, parse(t, "1e-30"))
	require.NotNil(t, v.Scales)
}
