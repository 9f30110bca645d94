package minidb_test

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb"
	"github.com/minidb/minidb/tests/dbtest"
)

type (
	money    struct{ cents int }
	zipCode  int
	optional int
	boxed    struct{ n *int }
)

func (m money) Value() (driver.Value, error) {
	return fmt.Sprintf("%d.%02d", m.cents/100, m.cents%100), nil
}
func (z zipCode) Value() (driver.Value, error) { return fmt.Sprintf("%05d", int(z)), nil }
func (b boxed) Value() (driver.Value, error)   { return float64(*b.n), nil }

func (o optional) Value() (driver.Value, error) {
	if o == 0 {
		return nil, nil
	}
	return int64(o), nil
}

func TestValuersKeepTheirTypesInATable(t *testing.T) {
	type row struct {
		Decimal  apd.Decimal
		Nullable apd.NullDecimal
		Money    *money
		Zip      zipCode
		Optional optional
		Boxed    boxed
		Number   json.Number
		List     []money
	}
	var rows []row
	for _, n := range []int{0, 9, 10} {
		d := *apd.New(int64(n), 0)
		rows = append(rows, row{
			d, apd.NullDecimal{Decimal: d, Valid: n > 0}, &money{n * 100}, zipCode(n), optional(n), boxed{&n},
			json.Number(fmt.Sprint(n)), []money{{n * 100}},
		})
	}
	got := dbtest.One[string](t, dbtest.Open(t, ""), `
		SELECT concat_ws(' ', max(decimal), max(nullable), max(money), max(zip), max(optional), max(boxed), max(number), max(list[1]))
		FROM t`, minidb.Table("t", rows))
	require.Equal(t, "10 10 10 00010 10 10 10 10", got)
}

func TestDateIsTheDayOfTheTimeItself(t *testing.T) {
	db := dbtest.Open(t, "")
	for _, hours := range []int{9, -5} {
		day := time.Date(2025, time.March, 1, 0, 0, 0, 0, time.FixedZone("", hours*3600))
		dbtest.Run(t, db, "DROP TABLE IF EXISTS t; CREATE TABLE t (d date, at timestamptz)")
		dbtest.Run(t, db, "INSERT INTO t VALUES ($1, $1), ($2, $1)", day, day.Add(23*time.Hour))
		require.NoError(t, minidb.Append(t.Context(), db, "t", nil, func(a *minidb.Appender) error { return a.Row(day, day) }))
		type row struct {
			Day time.Time `minidb:"d,date"`
			At  time.Time
		}
		dbtest.Run(t, db, "INSERT INTO t TABLE batch", minidb.Table("batch", []row{{day, day}}))
		for _, condition := range []string{
			"d = '2025-03-01' AND at = $1", "d = $1", "$1 = d", "d = $1::date", "d BETWEEN $1 AND $1", "d IN ($1, $1)", "d = ANY ($2)",
			"d = ANY ($2::date[])", "(d, 1) = ($1, 1)", "d IS NOT DISTINCT FROM $1", "CASE d WHEN $1 THEN true END", "d = coalesce($1, d)",
		} {
			query := "SELECT count(*) FROM t WHERE cardinality($2) = 1 AND " + condition
			require.Equal(t, 4, dbtest.One[int](t, db, query, day, []time.Time{day}), condition)
		}
	}
}

func TestTableHonoursDBTags(t *testing.T) {
	type row struct {
		A int `db:"first"`
		B int `db:"ignored" minidb:"second"`
		C int `db:"-"`
		D int `db:",omitempty"`
		E int `db:"fifth,omitempty"`
	}
	rows, err := dbtest.Open(t, "").Query("TABLE t", minidb.Table("t", []row{}))
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	names, err := rows.Columns()
	require.NoError(t, err)
	require.Equal(t, []string{"first", "second", "d", "fifth"}, names)
}
