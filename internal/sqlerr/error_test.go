package sqlerr

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLocateKeepsTheInnermostPosition(t *testing.T) {
	shared := New(DivisionByZero, "division by zero")
	require.Equal(t, Pos(7), From(Locate(Locate(shared, 7), 1)).Pos)
	require.Zero(t, shared.Pos)
	require.NoError(t, Locate(nil, 1))
}

func TestCancellationKeepsItsCause(t *testing.T) {
	err := From(context.Canceled)
	require.Equal(t, QueryCanceled, err.Code)
	require.ErrorIs(t, err, context.Canceled)
}

func TestRecoverNamesTheSite(t *testing.T) {
	err := func() (err error) {
		defer Recover(&err)
		panic("broken")
	}()
	require.Equal(t, InternalError, From(err).Code)
	require.Contains(t, From(err).Detail, "TestRecoverNamesTheSite")
}

func TestSuggest(t *testing.T) {
	err := New(UndefinedColumn, "no such column")
	require.Equal(t, `Perhaps you meant "down".`, err.Suggest("dwon", []string{"up", "down"}).Hint)
	require.Empty(t, err.Suggest("x", []string{"y"}).Hint)
}

func TestLongValuesAreCutShort(t *testing.T) {
	long := "x" + strings.Repeat("é", maxQuoted)
	err := New(InvalidTextRepresentation, `bad value "%s" in row %d`, long, 3).WithDetail("%s", long)
	kept := long[:maxQuoted-1] + "..."
	require.Equal(t, `bad value "`+kept+`" in row 3`, err.Message)
	require.Equal(t, kept, err.Detail)
}
