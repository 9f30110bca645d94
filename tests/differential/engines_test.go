package differential

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

// null is how an outcome holds NULL. No text has this byte.
const null = "\x00"

// outcome is what an engine made of a statement.
type outcome struct {
	columns []types.Type
	rows    [][]string
	code    sqlerr.Code
	message string
}

func (o outcome) String() string {
	if o.code != "" {
		return fmt.Sprintf("%s %s", o.code, o.message)
	}
	return strings.ReplaceAll(fmt.Sprintf("%v %q", o.columns, o.rows), `"\x00"`, "NULL")
}

type engine func(sql string) outcome

func openMinidb(t *testing.T) engine {
	db, err := session.Open("", settings.Defaults())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	s, err := db.NewSession(session.Options{})
	require.NoError(t, err)
	return func(sql string) outcome {
		o, err := runOnMinidb(t.Context(), s, sql)
		if err != nil {
			failure := sqlerr.From(err)
			return outcome{code: failure.Code, message: strings.TrimSpace(failure.Message + " " + failure.Detail)}
		}
		return o
	}
}

func runOnMinidb(ctx context.Context, s *session.Session, sql string) (o outcome, err error) {
	result, err := s.Run(ctx, sql)
	if err != nil {
		return o, err
	}
	defer result.Close()
	for _, field := range result.Fields {
		o.columns = append(o.columns, field.Type.Unmodified())
	}
	for {
		batch, err := result.Next()
		if batch == nil {
			return o, err
		}
		for row := range batch.Len {
			cells := make([]string, len(batch.Cols))
			for i, col := range batch.Cols {
				if cells[i] = null; !col.IsNull(row) {
					cells[i] = string(textio.Append(nil, col, row, result.Zone))
				}
			}
			o.rows = append(o.rows, cells)
		}
	}
}

// openPostgres works in a database of its own, whose locale orders and classifies characters as minidb does.
func openPostgres(t *testing.T, url string) engine {
	ctx := context.Background()
	config, err := pgconn.ParseConfig(url)
	require.NoError(t, err)
	admin, err := pgconn.ConnectConfig(ctx, config)
	require.NoError(t, err)
	require.Regexp(t, `^18\b`, admin.ParameterStatus("server_version"))

	config = config.Copy()
	config.Database = fmt.Sprintf("minidb_differential_%d", os.Getpid())
	config.RuntimeParams["jit"] = "off"
	require.NoError(t, admin.Exec(ctx, "CREATE DATABASE "+config.Database+
		" TEMPLATE template0 ENCODING UTF8 LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'").Close())
	t.Cleanup(func() {
		require.NoError(t, errors.Join(admin.Exec(ctx, "DROP DATABASE "+config.Database+" (FORCE)").Close(), admin.Close(ctx)))
	})
	conn, err := pgconn.ConnectConfig(ctx, config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close(ctx)) })

	known := pgtype.NewMap()
	return func(sql string) (o outcome) {
		reader := conn.ExecParams(ctx, sql, nil, nil, nil, nil)
		for _, field := range reader.FieldDescriptions() {
			o.columns = append(o.columns, typeOf(t, known, field.DataTypeOID))
		}
		result := reader.Read()
		if failure, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
			return outcome{code: sqlerr.Code(failure.Code), message: failure.Message}
		}
		require.NoError(t, result.Err)
		for _, row := range result.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				if cells[i] = string(cell); cell == nil {
					cells[i] = null
				}
			}
			o.rows = append(o.rows, cells)
		}
		return o
	}
}

func typeOf(t *testing.T, known *pgtype.Map, oid uint32) types.Type {
	described, ok := known.TypeForOID(oid)
	require.True(t, ok, "type %d", oid)
	found, err := function.LookupType(described.Name, nil)
	require.NoError(t, err)
	return found
}
