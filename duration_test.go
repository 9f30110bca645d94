package minidb_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
)

func TestDuration(t *testing.T) {
	db, err := sql.Open("minidb", "")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	var d minidb.Duration
	for text, want := range map[string]time.Duration{"2 days 1.5 s": 48*time.Hour + 1500*time.Millisecond, "-1 day +1 hour": -23 * time.Hour} {
		require.NoError(t, db.QueryRow("SELECT $1::interval", text).Scan(&d))
		assert.Equal(t, want, d.Duration)
	}
	for text, want := range map[string]string{"1 month": "no fixed length", "2000000000 days": "too long", "-3000000 hours": "too long"} {
		assert.ErrorContains(t, db.QueryRow("SELECT $1::interval", text).Scan(&d), want)
	}
	assert.ErrorContains(t, db.QueryRow("SELECT 1").Scan(&d), "not an interval")
	optional := &d
	require.NoError(t, db.QueryRow("SELECT NULL::interval").Scan(&optional))
	assert.Nil(t, optional)
}
