package minidb_test

import (
	"encoding/json"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

type request struct {
	ID      [16]byte
	Source  netip.Addr
	Network netip.Prefix
	Body    []byte
	Details json.RawMessage
}

var sampleRequest = request{
	ID: [16]byte{0: 0xa0, 15: 0x11}, Source: netip.MustParseAddr("10.1.2.3"), Network: netip.MustParsePrefix("2001:db8::/32"),
	Body: []byte("\\x00\x00\xff"), Details: json.RawMessage(`{"a": [1, 2]}`),
}

func TestIDsAddressesAndBytesRoundTrip(t *testing.T) {
	db, r := dbtest.Open(t, ":memory:"), sampleRequest
	dbtest.Run(t, db, "CREATE TABLE requests (id uuid, source inet, network cidr, body bytea, details jsonb)")
	dbtest.Run(t, db, "INSERT INTO requests VALUES ($1, $2, $3, $4, $5)", r.ID, r.Source, r.Network, r.Body, r.Details)
	dbtest.Run(t, db, "INSERT INTO requests TABLE given", minidb.Table("given", []request{r}))
	err := minidb.Append(t.Context(), db, "requests", nil, func(a *minidb.Appender) error {
		return a.Row(r.ID, net.ParseIP("10.1.2.3"), r.Network, r.Body, r.Details)
	})
	require.NoError(t, err)

	var got request
	var copies int
	require.NoError(t, db.QueryRow("SELECT *, count(*) FROM requests GROUP BY 1, 2, 3, 4, 5").
		Scan(minidb.Into(&got.ID), minidb.Into(&got.Source), minidb.Into(&got.Network), &got.Body, &got.Details, &copies))
	require.Equal(t, r, got)
	require.Equal(t, 3, copies)

	require.NoError(t, db.QueryRow("SELECT NULL::inet, '[ ]'::json").Scan(minidb.Into(&got.Source), minidb.Into(&got.Details)))
	require.False(t, got.Source.IsValid())
	require.Equal(t, "[ ]", string(got.Details))
	require.ErrorContains(t, db.QueryRow("SELECT '10.1.2.3/8'::inet").Scan(minidb.Into(&got.Source)), "needs a netip.Prefix")
}

func TestArgumentsSuitTheirPlace(t *testing.T) {
	db, r := dbtest.Open(t, ":memory:"), sampleRequest
	require.True(t, dbtest.One[bool](t, db, "SELECT '10.1.2.3'::inet << $1 AND $2 = '10.1.2.3'::text", netip.MustParsePrefix("10.0.0.0/8"), r.Source))
	require.True(t, dbtest.One[bool](t, db, "SELECT $1::inet IS NULL AND $2::inet IS NULL", netip.Addr{}, net.IP(nil)))
	require.Equal(t, "é", dbtest.One[any](t, db, "SELECT $1", []byte("é")))
	require.Equal(t, "5c7830", dbtest.One[string](t, db, "SELECT encode($1, 'hex')", []byte(`\x0`)))
	require.Equal(t, []byte{}, dbtest.One[any](t, db, "SELECT $1::bytea", []byte{}))
	require.Equal(t, "2", dbtest.One[string](t, db, "SELECT $1 -> 'a' ->> 1", r.Details))
	require.True(t, dbtest.One[bool](t, db, "SELECT '\\xff'::bytea = ANY ($1)", [][]byte{{0}, {0xff}}))
	dbtest.RequireCode(t, "22021", dbtest.Failure(db, "SELECT $1::text", r.Body))
	dbtest.RequireCode(t, "22021", dbtest.Failure(db, "SELECT $1", r.Body))
}
