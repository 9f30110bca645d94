package jsontext

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

// FuzzNormal holds the normal text to encoding/json's reading of the original, and to the original's key.
func FuzzNormal(f *testing.F) {
	for _, seed := range []string{
		` {"bb": [1.50e1, -0, 1E-2, {}], "a": "\ud83d\ude00\/\\u0000", "": null, "a": [[], "] "]} `, `"a "`, `-12.5e+3`, `[true,false]`, `0e9`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, json.Valid([]byte(text)), Check(text) == nil)
		if !utf8.ValidString(text) || Check(text) != nil {
			return
		}
		key := AppendKey(nil, []byte(text))
		require.True(t, json.Valid([]byte(strings.Join(slices.Collect(Tokens(Trim(text))), " "))))
		normal, err := AppendNormal(nil, text)
		if err != nil {
			return
		}
		again, err := AppendNormal(nil, string(normal))
		require.NoError(t, err)
		require.Equal(t, string(normal), string(again))
		require.Equal(t, key, AppendKey(nil, normal))
		var want, got any
		if json.Unmarshal([]byte(text), &want) == nil { // it refuses numbers beyond float64
			require.NoError(t, json.Unmarshal(normal, &got))
			require.Equal(t, want, got)
		}
	})
}

func TestLongTextIsRefusedUnread(t *testing.T) {
	_, err := ParseNormal(nil, strings.Repeat("not JSON", MaxNormalBytes/8+1))
	require.Equal(t, sqlerr.ProgramLimitExceeded, sqlerr.From(err).Code)
}

func TestCheckAgreesWithTheLibraryOnShortTexts(t *testing.T) {
	tokens := []string{"[", "]", "{", "}", ",", ":", " ", `"`, `"a"`, `\`, `\u00e`, "0", "-1", ".", "e", "null", "\x01"}
	var extend func(text string, more int)
	extend = func(text string, more int) {
		if json.Valid([]byte(text)) != (Check(text) == nil) {
			t.Fatalf("%q: got %v", text, Check(text))
		}
		for i := 0; more > 0 && i < len(tokens); i++ {
			extend(text+tokens[i], more-1)
		}
	}
	extend("", 4)
	extend(`{"a":`, 4)
}

func TestCheckStopsWithinALongValue(t *testing.T) {
	long := "[" + strings.Repeat("1,", bytesPerLook) + "1]"
	require.NoError(t, Check(long))
	require.ErrorIs(t, CheckUnless(long, func() error { return context.Canceled }), context.Canceled)
}
