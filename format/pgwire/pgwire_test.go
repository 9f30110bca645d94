package pgwire

import (
	"bytes"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func TestOIDsAgreeWithPgx(t *testing.T) {
	registry := pgtype.NewMap()
	for _, info := range Types() {
		known, ok := registry.TypeForName(info.Name)
		require.True(t, ok, info.Name)
		assert.Equal(t, known.OID, info.OID, info.Name)
	}
}

func encode(t testing.TB, value vector.Value) []byte {
	column, err := value.Vector()
	require.NoError(t, err)
	return binaryEncoder(value.Type)(nil, column, 0)
}

func TestNumericDigits(t *testing.T) {
	for text, words := range map[string][]uint16{
		"0":          {0, 0, numericPositive, 0},
		"0.000":      {0, 0, numericPositive, 3},
		"10000":      {1, 1, numericPositive, 0, 1},
		"-12345.678": {3, 1, numericNegative, 3, 1, 2345, 6780},
		"0.00001":    {1, 0xfffe, numericPositive, 5, 1000},
	} {
		var expected []byte
		for _, word := range words {
			expected = order.AppendUint16(expected, word)
		}
		value, err := Decode(pgtype.NumericOID, expected, true, nil)
		require.NoError(t, err)
		assert.Equal(t, text, textio.Format(value, nil))
		assert.Equal(t, expected, encode(t, value), text)
	}
}

var samples = map[types.Type]string{
	types.Bool: "t", types.Int2: "-2", types.Float4: "NaN", types.Date: "-infinity", types.Time: "24:00:00",
	types.Numeric: "0.99999999999999999999999999999999999999", types.Timestamp: "infinity", types.Interval: "-1 mons +2 days",
	types.JSON: "[1]", types.Numeric.ArrayOf(): "{1.5,NULL}", types.Text.ArrayOf(): `{"",é}`,
}

// FuzzDecode checks that any bytes are either refused cleanly or give a value that reads back.
func FuzzDecode(f *testing.F) {
	for t, text := range samples {
		value, err := textio.Parse(text, t, nil)
		require.NoError(f, err)
		data := encode(f, value)
		for length := range len(data) + 1 {
			f.Add(Describe(t).OID, data[:length])
		}
	}
	f.Fuzz(func(t *testing.T, oid uint32, data []byte) {
		value, err := Decode(oid, data, true, nil)
		if err != nil {
			require.NotEqual(t, sqlerr.InternalError, sqlerr.From(err).Code)
			return
		}
		if _, err := value.Vector(); value.Null || err != nil {
			return
		}
		again, err := Decode(Describe(value.Type).OID, append([]byte{}, encode(t, value)...), true, nil)
		require.NoError(t, err)
		require.Equal(t, textio.Format(value, nil), textio.Format(again, nil))
	})
}

func TestATinyNumericKeepsItsLeadingZeros(t *testing.T) {
	value, err := textio.Parse("-1.25e-300", types.Numeric, nil)
	require.NoError(t, err)
	again, err := Decode(Describe(types.Numeric).OID, encode(t, value), true, nil)
	require.NoError(t, err)
	require.Equal(t, "-0."+strings.Repeat("0", 299)+"125", textio.Format(again, nil))
}

func TestCopyCutAnywhere(t *testing.T) {
	fields := []types.Field{{Name: "n", Type: types.Int8}, {Name: "s", Type: types.Text}}
	batch := vector.NewBatch([]types.Type{types.Int8, types.Text})
	require.NoError(t, batch.Cols[0].AppendValue(vector.IntValue(7)))
	require.NoError(t, batch.Cols[1].AppendValue(vector.TextValue("seven")))
	batch.Len = 1
	var stream bytes.Buffer
	writer := NewCopyWriter(&stream, fields)
	require.NoError(t, writer.Write(batch))
	require.NoError(t, writer.Commit())

	read := func(data []byte) (*vector.Batch, error) {
		reader, err := NewCopyReader(bytes.NewReader(data), fields)
		if err != nil {
			return nil, err
		}
		return reader.Next()
	}
	data := append(stream.Bytes(), 'x')
	for length := range len(data) + 1 {
		rows, err := read(data[:length])
		switch length {
		case len(copyHeader):
			assert.NoError(t, err)
			assert.Nil(t, rows)
		case len(data) - 1, len(data) - 1 - len(copyTrailer):
			require.NoError(t, err)
			assert.Equal(t, vector.TextValue("seven"), rows.Cols[1].Value(0))
		default:
			require.Error(t, err, length)
			assert.Equal(t, sqlerr.BadCopyFileFormat, sqlerr.From(err).Code, length)
		}
	}
}
