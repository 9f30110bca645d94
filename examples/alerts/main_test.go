package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAttemptsAndAlertsSurviveARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "alerts.db")
	serve := func(logins ...string) string {
		var input, alerts strings.Builder
		for _, login := range logins {
			input.WriteString("2025-03-01T09:" + login + "\n")
		}
		require.NoError(t, run(t.Context(), path, strings.NewReader(input.String()), &alerts))
		return alerts.String()
	}
	require.Equal(t, "alert 1: \"bob\" got in at 2025-03-01T09:00:05Z after 3 denials\n", serve(
		"00:00Z bob denied", "00:01Z alice denied", "00:03Z bob denied", "00:02Z bob denied", "00:05Z bob accepted", "00:20Z alice denied"))
	require.Equal(t, "alert 2: \"alice\" got in at 2025-03-01T09:01:10Z after 3 denials\n", serve(
		"01:00Z alice denied", "01:10Z alice accepted", "02:00Z bob accepted"))
	require.Empty(t, serve())
}
