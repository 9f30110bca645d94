package textio

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var (
	money      = types.Type{Kind: types.NumericKind, Precision: 5, Scale: 2}
	shortText  = types.Type{Kind: types.TextKind, Length: 2}
	wholeTimes = types.Type{Kind: types.TimestampKind, Scale: -6}
)

// Each case has what PostgreSQL prints for the input, or its SQLSTATE.
var cases = []struct {
	t           types.Type
	input, want string
}{
	{types.Bool, " YES ", "t"}, {types.Bool, "o", "22P02"},
	{types.Int2, "-32768", "-32768"}, {types.Int2, "32768", "22003"}, {types.Int4, "0x_1F", "31"}, {types.Int4, "0_10", "10"},
	{types.Int8, "1.0", "22P02"},
	{types.Float8, "1e15", "1e+15"}, {types.Float8, "0.0001", "0.0001"}, {types.Float8, "1e23", "9.999999999999999e+22"},
	{types.Float8, "-inf", "-Infinity"}, {types.Float8, "1e-400", "22003"}, {types.Float4, "1.5e10", "1.5000001e+10"},
	{types.Float4, "1234567", "1.234567e+06"},
	{types.Numeric, "1.50", "1.50"}, {money, "1.005", "1.01"}, {money, "999.995", "22003"},
	{shortText, "éé  ", "éé"}, {shortText, "abc", "22001"},
	{types.Date, "Jan 5, 24", "2024-01-05"}, {types.Date, "2023-02-29", "22008"}, {types.Date, "0044-03-15 BC", "0044-03-15 BC"},
	{types.Date, "29.75", "22007"},
	{types.Time, "12:30 am", "00:30:00"}, {types.Time, "24:00", "24:00:00"}, {types.Time, "24:01", "22008"},
	{types.Timestamp, "20240101T102030.5", "2024-01-01 10:20:30.5"}, {wholeTimes, "2024-01-01 23:59:59.5", "2024-01-02 00:00:00"},
	{types.TimestampTZ, "Tue, 15 Nov 1994 08:12:31 -0530", "1994-11-15 13:42:31+00"}, {types.TimestampTZ, "2024-01-01 10:00+16", "22009"},
	{types.Interval, "1.5 months -1:30", "1 mon 15 days -01:30:00"}, {types.Interval, "P-1DT2H", "-1 days +02:00:00"},
	{types.Interval, "1 day 2 days", "22007"}, {types.Interval, "3000000000 days", "22015"},
	{types.JSON, ` {"a": 1}`, ` {"a": 1}`}, {types.JSON, "{a}", "22P02"},
	{types.Text.ArrayOf(), `{ a b , "null", NULL, "", x\"y }`, `{"a b","null",NULL,"","x\"y"}`},
	{types.Numeric.ArrayOf(), "{1.50,2.25}", "{1.50,2.25}"}, {types.Int4.ArrayOf(), "{1,}", "22P02"},
}

func TestParseAndFormat(t *testing.T) {
	for _, c := range cases {
		if x, err := Parse(c.input, c.t, nil); err != nil {
			require.Equal(t, c.want, string(sqlerr.From(err).Code), c.input)
		} else {
			require.Equal(t, c.want, Format(x, nil), c.input)
		}
	}
}

func TestAppendParsedMixesWithNulls(t *testing.T) {
	for _, c := range cases {
		want, err := Parse(c.input, c.t, nil)
		if err != nil {
			continue
		}
		v := vector.New(want.Type)
		for row := range 2 {
			require.NoError(t, AppendParsed(v, c.input, nil))
			v.AppendNulls(1)
			require.Equal(t, c.want, string(Append(nil, v, 2*row, nil)))
		}
		require.Equal(t, []bool{false, true, false, true}, v.Nulls)
	}
}

// FuzzRoundTrip checks that whatever is accepted prints as a text that reads back as the same value.
func FuzzRoundTrip(f *testing.F) {
	for i, c := range cases {
		f.Add(uint8(i), c.input)
	}
	f.Fuzz(func(t *testing.T, kind uint8, input string) {
		of := cases[int(kind)%len(cases)].t
		x, err := Parse(input, of, nil)
		if err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code)
			return
		}
		_, err = x.Vector()
		require.NoError(t, err)
		again, err := Parse(Format(x, nil), of, nil)
		require.NoError(t, err, Format(x, nil))
		require.Equal(t, Format(x, nil), Format(again, nil))
	})
}
