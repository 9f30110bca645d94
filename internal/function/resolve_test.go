package function

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

func resolve(name string, given ...types.Type) (*Scalar, error) {
	args := make([]Arg, len(given))
	for i, t := range given {
		args[i].Type = t
	}
	return Resolve(name, args)
}

func TestResolve(t *testing.T) {
	unknown, cents := types.Unknown, types.Type{Kind: types.NumericKind, Precision: 9, Scale: 2}
	code := types.Type{Kind: types.TextKind, Length: 2}
	for _, c := range []struct {
		name string
		args []types.Type
		want string // the signature, or a SQLSTATE
	}{
		{"+", []types.Type{types.Int2, unknown}, "smallint, smallint: smallint"},
		{"+", []types.Type{types.Float4, types.Int4}, "real, double precision: double precision"},
		{"*", []types.Type{cents, types.Int8}, "numeric, numeric: numeric"},
		{"+", []types.Type{unknown, unknown}, "42725"},
		{"+", []types.Type{types.Timestamp, unknown}, "timestamp without time zone, interval: timestamp without time zone"},
		{"+", []types.Type{types.Text, types.Int4}, "42883"},
		{"round", []types.Type{types.Int4}, "double precision: double precision"},
		{"round", []types.Type{types.Float8, types.Int4}, "double precision, integer: double precision"},
		{"substring", []types.Type{unknown, unknown}, "text, text: text"},
		{"||", []types.Type{unknown, types.Int4}, "text, integer: text"},
		{"||", []types.Type{types.Int4.ArrayOf(), unknown}, "integer[], integer[]: integer[]"},
		{"||", []types.Type{types.Int4.ArrayOf(), types.Int8}, "bigint[], bigint: bigint[]"},
		{"greatest", []types.Type{types.Int4, types.Date}, "42804"},
		{"cardinality", []types.Type{unknown}, "42804"},
		{ArrayConstructor, []types.Type{types.Int4.ArrayOf()}, "0A000"},
	} {
		if call, err := resolve(c.name, c.args...); err != nil {
			require.Equal(t, c.want, string(sqlerr.From(err).Code), c)
		} else {
			require.Equal(t, c.want, typeList(call.Args)+": "+typeName(call.Result), c)
		}
	}

	product, err := resolve("*", cents, cents)
	require.NoError(t, err)
	require.Equal(t, types.Type{Kind: types.NumericKind, Scale: 4}, product.Result)
	appended, err := resolve("array_append", code.ArrayOf(), unknown)
	require.NoError(t, err)
	require.Equal(t, types.Varchar, appended.Args[1], "a literal must not be cut to the length of the elements")
	_, err = resolve("date_turnc", types.Text)
	require.Equal(t, `Perhaps you meant "date_trunc".`, sqlerr.From(err).Hint)
}
