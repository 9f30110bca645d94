package server_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
)

var sync = &pgproto3.Sync{}

func TestPortalsWithRowLimits(t *testing.T) {
	w := serve(t).wire()
	w.ask(query("BEGIN"))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "BindComplete", "[1]", "[2]", "PortalSuspended", "[1]", "PortalSuspended", "ready T"}, w.ask(
		&pgproto3.Parse{Name: "series", Query: "SELECT * FROM generate_series(1, $1::integer)"},
		&pgproto3.Bind{DestinationPortal: "a", PreparedStatement: "series", Parameters: [][]byte{[]byte("3")}},
		&pgproto3.Bind{DestinationPortal: "b", PreparedStatement: "series", Parameters: [][]byte{[]byte("9")}},
		&pgproto3.Execute{Portal: "a", MaxRows: 2}, &pgproto3.Execute{Portal: "b", MaxRows: 1}, sync))
	assert.Equal(t, []string{"[3]", "SELECT 1", "SELECT 0", "[2]", "PortalSuspended", "ready T"}, w.ask(
		&pgproto3.Execute{Portal: "a", MaxRows: 2}, &pgproto3.Execute{Portal: "a"}, &pgproto3.Execute{Portal: "b", MaxRows: 1}, sync))
	w.ask(query("COMMIT; BEGIN"))
	assert.Equal(t, []string{"ERROR 34000", "ready E"}, w.ask(&pgproto3.Execute{Portal: "b"}, sync))
}

func TestExtendedQueryMistakes(t *testing.T) {
	w := serve(t).wire()
	w.ask(&pgproto3.Parse{Name: "one", Query: "SELECT $1::integer"}, sync)
	one := [][]byte{[]byte("1")}
	for code, mistakes := range map[string][]pgproto3.FrontendMessage{
		"42601": {&pgproto3.Parse{Query: "SELEC"}, &pgproto3.Parse{Query: "SELECT 1; SELECT 2"}},
		"42P05": {&pgproto3.Parse{Name: "one", Query: "SELECT 1"}},
		"0A000": {&pgproto3.Parse{Query: "SELECT $1", ParameterOIDs: []uint32{600}}},
		"26000": {&pgproto3.Bind{PreparedStatement: "two"}, &pgproto3.Describe{ObjectType: 'S', Name: "two"}},
		"34000": {&pgproto3.Execute{Portal: "none"}, &pgproto3.Describe{ObjectType: 'P', Name: "none"}},
		"08P01": {
			&pgproto3.Bind{PreparedStatement: "one"},
			&pgproto3.Bind{PreparedStatement: "one", Parameters: one, ResultFormatCodes: []int16{0, 0}},
		},
		"22023": {&pgproto3.Bind{PreparedStatement: "one", Parameters: one, ParameterFormatCodes: []int16{7}}},
		"22P03": {&pgproto3.Bind{PreparedStatement: "one", Parameters: one, ParameterFormatCodes: []int16{1}}},
		"22P02": {&pgproto3.Bind{PreparedStatement: "one", Parameters: [][]byte{[]byte("x")}}},
		"22021": {&pgproto3.Bind{PreparedStatement: "one", Parameters: [][]byte{{0xff}}}},
	} {
		for _, mistake := range mistakes {
			skipped := &pgproto3.Bind{PreparedStatement: "one", Parameters: one}
			assert.Equal(t, []string{"ERROR " + code, "ready I"}, w.ask(mistake, skipped, sync), "%+v", mistake)
		}
	}
}

func TestEmptyQuery(t *testing.T) {
	w := serve(t).wire()
	assert.Equal(t, []string{"EmptyQueryResponse", "ready I"}, w.ask(query(" ; -- nothing")))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "NoData", "EmptyQueryResponse", "ready I"},
		w.ask(&pgproto3.Parse{}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}, sync))
}

func TestTransactionStatus(t *testing.T) {
	w := serve(t).wire()
	assert.Equal(t, []string{"BEGIN", "ready T"}, w.ask(query("BEGIN")))
	assert.Equal(t, []string{"ERROR 26000", "ready E"}, w.ask(&pgproto3.Bind{PreparedStatement: "none"}, sync))
	assert.Equal(t, []string{"ERROR 25P02", "ready E"}, w.ask(&pgproto3.Parse{Query: "SELECT 1"}, sync))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "ROLLBACK", "ready I"},
		w.ask(&pgproto3.Parse{Query: "COMMIT"}, &pgproto3.Bind{}, &pgproto3.Execute{}, sync))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "VACUUM", "ready I"},
		w.ask(&pgproto3.Parse{Query: "VACUUM"}, &pgproto3.Bind{}, &pgproto3.Execute{}, sync))
}

func TestSQLSharesPreparedStatements(t *testing.T) {
	w := serve(t).wire()
	w.ask(&pgproto3.Parse{Name: "wired", Query: "SELECT 1"}, sync)
	assert.Equal(t, []string{"RowDescription", "[1]", "SELECT 1", "DEALLOCATE", "PREPARE", "ready I"},
		w.ask(query("EXECUTE wired; DEALLOCATE wired; PREPARE wired AS SELECT 2")))
	assert.Equal(t, []string{"BindComplete", "[2]", "SELECT 1", "ready I"}, w.ask(&pgproto3.Bind{PreparedStatement: "wired"}, &pgproto3.Execute{}, sync))
}

func TestCopyInExtendedQuery(t *testing.T) {
	w := serve(t).wire()
	w.ask(query("CREATE TABLE t (n integer)"))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "copy in"},
		w.ask(&pgproto3.Parse{Query: "COPY t FROM STDIN"}, &pgproto3.Bind{}, &pgproto3.Execute{}, sync))
	assert.Equal(t, []string{"COPY 2", "ready I"},
		w.ask(&pgproto3.CopyData{Data: []byte("1\n2")}, &pgproto3.CopyData{Data: []byte("3\n")}, &pgproto3.CopyDone{}, sync))
	assert.Equal(t, []string{"RowDescription", "[1]", "[23]", "SELECT 2", "ready I"}, w.ask(query("TABLE t")))
}
