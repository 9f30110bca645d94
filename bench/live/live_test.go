package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryAnswerIsRightOnASmallStream(t *testing.T) {
	b := bench{sections: "stream,commit,delay,writers,steady", parent: t.TempDir(), rows: 100_000, steadyRows: 50_000, keys: 2000, commits: 40, runs: 1}
	for _, r := range rules {
		_, known := r.knownAnswer(b.rows)
		require.True(t, known, r.name)
	}
	require.Len(t, rules, 4)
	require.NoError(t, b.run())
}
