package function

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

type largeCall struct {
	name string
	args []vector.Value
}

func repeated(text string, times int) vector.Value {
	return vector.TextValue(strings.Repeat(text, times))
}

func arrayOf(n int, element func(i int) vector.Value) vector.Value {
	array := vector.Value{Type: element(0).Type.ArrayOf()}
	for i := range n {
		array.Elems = append(array.Elems, element(i))
	}
	return array
}

// bind returns the call's kernel, applied to one row.
func (c largeCall) bind(t *testing.T, env *Env) func() error {
	var described []Arg
	var args []*vector.Vector
	for _, x := range c.args {
		v, err := x.Vector()
		require.NoError(t, err)
		described, args = append(described, Arg{Type: x.Type}), append(args, v)
	}
	call, err := Resolve(c.name, described)
	require.NoError(t, err)
	return func() error { return call.NewKernel(env)(args, 1, vector.New(call.Result)) }
}

// endingContext ends once it has been asked so many times, which lets a kernel begin its row.
type endingContext struct {
	context.Context
	looks int
}

func (c *endingContext) Err() error {
	c.looks--
	if c.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestLongWorkOnOneValueIsCancelled(t *testing.T) {
	text, long := vector.TextValue, repeated("aé", 2_000_000)
	numbers := arrayOf(100_000, func(i int) vector.Value { return vector.IntValue(int64(i * 7919 % 100_000)) })
	for _, c := range []largeCall{
		{"~", []vector.Value{long, text("(a|é){500}[cd]")}},
		{"regexp_count", []vector.Value{long, text("a|a.*b")}},
		{"regexp_replace", []vector.Value{long, text("é"), text(""), text("g")}},
		{"~~", []vector.Value{long, text("%" + strings.Repeat("a_", 10_000) + "b%")}},
		{"~~*", []vector.Value{long, text("%b%")}},
		{"@>", []vector.Value{numbers, numbers}},
		{"upper", []vector.Value{long}},
		{"initcap", []vector.Value{long}},
		{"reverse", []vector.Value{long}},
		{"md5", []vector.Value{long}},
		{"translate", []vector.Value{long, text("é"), text("e")}},
		{"replace", []vector.Value{long, text("é"), text("")}},
		{"string_to_array", []vector.Value{long, text("é")}},
	} {
		run := c.bind(t, &Env{Context: &endingContext{t.Context(), 3}})
		assert.ErrorIs(t, run(), context.Canceled, c.name)
	}
}

func TestLargeResultsAreRefusedBeforeTheyAreMade(t *testing.T) {
	const limit = 1 << 20
	text, many, long := vector.TextValue, vector.Value{Type: types.Int4, Lane: 500_000_000}, repeated("y", 10_000)
	fields := repeated("x,", 5_000_000)
	letters := arrayOf(10_000, func(int) vector.Value { return text("x") })
	for _, c := range []largeCall{
		{"repeat", []vector.Value{text("x"), many}},
		{"lpad", []vector.Value{text("x"), many}},
		{"format", []vector.Value{text("%500000000s"), text("x")}},
		{"format", []vector.Value{repeated("%1$s", 10_000), long}},
		{"replace", []vector.Value{long, text("y"), long}},
		{"regexp_replace", []vector.Value{long, text("y+"), repeated(`\&`, 10_000)}},
		{"string_to_array", []vector.Value{fields, text(",")}},
		{"regexp_split_to_table", []vector.Value{fields, text(",")}},
		{"regexp_matches", []vector.Value{fields, text("."), text("g")}},
		{"array_to_string", []vector.Value{letters, long}},
		{"array_replace", []vector.Value{letters, text("x"), long}},
	} {
		run := c.bind(t, &Env{Memory: memory.NewBudget(limit)})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := run()
		runtime.ReadMemStats(&after)
		require.Error(t, err, c.name)
		assert.Equal(t, sqlerr.OutOfMemory, sqlerr.From(err).Code, c.name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(20*limit), c.name)
	}
}
