package parser

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqltext"
)

func TestQuotingKnowsTheReservedWords(t *testing.T) {
	reserved := slices.DeleteFunc(Keywords(), func(word string) bool { return !isReserved(wordToken(word)) })
	require.Equal(t, reserved, sqltext.ReservedWords)
}
