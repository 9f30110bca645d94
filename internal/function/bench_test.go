package function

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// BenchmarkKernels reports the time for each row of the kernels that patterns lean on.
func BenchmarkKernels(b *testing.B) {
	const n = vector.DefaultBatchRows
	column := func(t types.Type, format string) *vector.Vector {
		v := vector.New(t)
		for row := range n {
			require.NoError(b, textio.AppendParsed(v, fmt.Sprintf(format, 10+row*7%50), nil))
		}
		return v
	}
	constant := func(t types.Type, text string) *vector.Vector {
		x, err := textio.Parse(text, t, nil)
		require.NoError(b, err)
		v := vector.New(x.Type)
		require.NoError(b, v.Fill(x, n))
		return v
	}
	ints, floats, prices := column(types.Int8, "%d"), column(types.Float8, "%d.5"), column(types.Numeric, "1%d.25")
	times, lines := column(types.Timestamp, "2024-03-10 10:%d"), column(types.Text, "GET /items/%d HTTP/1.1")
	text := func(s string) *vector.Vector { return constant(types.Text, s) }
	for _, c := range []struct {
		name string
		args arguments
	}{
		{"+", arguments{ints, ints}}, {"*", arguments{ints, ints}}, {"%", arguments{ints, constant(types.Int8, "7")}},
		{"*", arguments{floats, floats}}, {"ln", arguments{floats}},
		{"-", arguments{prices, prices}}, {"*", arguments{prices, constant(types.Numeric, "1.02")}}, {"/", arguments{prices, column(types.Numeric, "%d.5")}},
		{"round", arguments{prices}}, {"ln", arguments{prices}}, {"sqrt", arguments{prices}}, {"exp", arguments{column(types.Numeric, "0.%d")}},
		{"^", arguments{prices, constant(types.Numeric, "2")}}, {"^", arguments{prices, constant(types.Numeric, "0.5")}},
		{"+", arguments{times, constant(types.Interval, "10 minutes")}}, {"+", arguments{times, constant(types.Interval, "1 month")}},
		{"-", arguments{times, times}}, {"+", arguments{times, column(types.Interval, "%d seconds")}},
		{"*", arguments{floats, constant(types.Interval, "1 second")}},
		{"date_trunc", arguments{text("hour"), times}}, {"extract", arguments{text("hour"), times}},
		{"to_char", arguments{times, text("YYYY-MM-DD")}},
		{"~~", arguments{lines, text("%items/1%")}}, {"split_part", arguments{lines, text(" "), constant(types.Int4, "2")}},
		{"regexp_match", arguments{lines, text(`^(\w+) /items/(\d+)`)}},
	} {
		given := make([]types.Type, len(c.args))
		for i, arg := range c.args {
			given[i] = arg.Type
		}
		call, err := resolve(c.name, given...)
		require.NoError(b, err)
		b.Run(c.name+"("+typeList(given)+")", func(b *testing.B) {
			kernel, out := call.NewKernel(&Env{}), vector.New(call.Result)
			for b.Loop() {
				require.NoError(b, kernel(c.args, n, out))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/row")
		})
	}
}
