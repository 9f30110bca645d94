package server_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/server"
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

func TestPortalEndsWithItsTransaction(t *testing.T) {
	f := serve(t)
	w := f.wire()
	w.ask(query("CREATE TABLE t (n integer)"))
	w.ask(&pgproto3.Parse{Name: "insert", Query: "INSERT INTO t VALUES (1)"}, &pgproto3.Parse{Name: "undo", Query: "ROLLBACK"}, sync)
	bind := func(name string) *pgproto3.Bind {
		return &pgproto3.Bind{DestinationPortal: name, PreparedStatement: "insert"}
	}

	w.ask(query("BEGIN"))
	assert.Equal(t, []string{"BindComplete", "BindComplete", "ROLLBACK", "ERROR 34000", "ready I"},
		w.ask(bind("late"), &pgproto3.Bind{PreparedStatement: "undo"}, &pgproto3.Execute{}, &pgproto3.Execute{Portal: "late"}, sync))
	assert.Zero(t, f.count(f.connect(), "t"))

	w.ask(query("BEGIN"))
	w.ask(bind("before"), sync)
	w.ask(query("SAVEPOINT s"))
	w.ask(bind("after"), sync)
	w.ask(query("ROLLBACK TO s"))
	assert.Equal(t, []string{"INSERT 0 1", "ERROR 34000", "ready E"},
		w.ask(&pgproto3.Execute{Portal: "before"}, &pgproto3.Execute{Portal: "after"}, sync))
}

func TestFailedTransactionRefusesBindAndDescribe(t *testing.T) {
	w := serve(t).wire()
	w.ask(query("BEGIN"))
	w.ask(&pgproto3.Parse{Name: "one", Query: "SELECT 1"}, &pgproto3.Bind{DestinationPortal: "p", PreparedStatement: "one"}, sync)
	w.ask(query("SELECT 1 / 0"))
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Bind{PreparedStatement: "one"}, &pgproto3.Describe{ObjectType: 'S', Name: "one"},
		&pgproto3.Describe{ObjectType: 'P', Name: "p"}, &pgproto3.Execute{Portal: "p"},
	} {
		assert.Equal(t, []string{"ERROR 25P02", "ready E"}, w.ask(message, sync), "%+v", message)
	}
}

func TestIdleTimeoutSparesASessionInNoTransaction(t *testing.T) {
	const timeout = 50 * time.Millisecond
	w := serve(t, func(o *server.Options) { o.IdleTimeout = timeout }).wire()
	for _, message := range []pgproto3.FrontendMessage{&pgproto3.Flush{}, &pgproto3.CopyDone{}} {
		w.send(message)
		time.Sleep(3 * timeout)
		assert.Equal(t, []string{"EmptyQueryResponse", "ready I"}, w.ask(query("")), "%T", message)
	}
	// Work that waits for its Sync is a transaction.
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "CREATE TABLE", "FATAL 25P03", "closed"},
		w.ask(&pgproto3.Parse{Query: "CREATE TABLE t (n integer)"}, &pgproto3.Bind{}, &pgproto3.Execute{}))
}

func TestProtocolVersions(t *testing.T) {
	f := serve(t)
	for version, expected := range map[uint32]string{
		3 << 16: "SASL", 3<<16 | 1: "SASL", 3<<16 | 2: "SASL", 3<<16 | 9999: "offers 3.2", 4 << 16: "0A000", 2 << 16: "0A000",
	} {
		socket, err := net.Dial("tcp", f.address)
		require.NoError(t, err)
		w := &wire{t, socket, pgproto3.NewFrontend(socket, socket)}
		w.send(&pgproto3.StartupMessage{ProtocolVersion: version, Parameters: map[string]string{"user": "ada"}})
		message, err := w.frontend.Receive()
		require.NoError(t, err)
		var got string
		switch message := message.(type) {
		case *pgproto3.AuthenticationSASL:
			got = "SASL"
		case *pgproto3.NegotiateProtocolVersion:
			got = fmt.Sprintf("offers %d.%d", message.NewestMinorProtocol>>16, uint16(message.NewestMinorProtocol))
		case *pgproto3.ErrorResponse:
			got = message.Code
		}
		assert.Equal(t, expected, got, "version %x", version)
		assert.NoError(t, socket.Close())
	}
}

func TestStartupParameters(t *testing.T) {
	f := serve(t)
	conn, err := f.tryConnect("replication=false target_session_attrs=read-write")
	require.NoError(t, err)
	f.exec(conn, "SET search_path = public")
	for name, value := range map[string]string{"in_hot_standby": "off", "is_superuser": "off", "search_path": "public"} {
		assert.Equal(t, value, conn.PgConn().ParameterStatus(name), name)
	}
	_, err = f.tryConnect("replication=database")
	f.hasCode(err, "0A000")
}

func TestBinaryArrayKeepsItsLowerBound(t *testing.T) {
	w := serve(t).wire()
	ask := func(lowerBound byte) []string {
		// One dimension, no NULLs, of int4; one element from the lower bound on; its length and its value.
		array := []byte{0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 23, 0, 0, 0, 1, 0, 0, 0, lowerBound, 0, 0, 0, 4, 0, 0, 0, 7}
		return w.ask(&pgproto3.Parse{Query: "SELECT ($1::integer[])[1]"},
			&pgproto3.Bind{Parameters: [][]byte{array}, ParameterFormatCodes: []int16{1}}, &pgproto3.Execute{}, sync)
	}
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "[7]", "SELECT 1", "ready I"}, ask(1))
	assert.Equal(t, []string{"ParseComplete", "ERROR 0A000", "ready I"}, ask(5))
}

func TestDeclaredCursorIsDescribedAsAPortal(t *testing.T) {
	w := serve(t).wire()
	w.ask(query("BEGIN"))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "DECLARE CURSOR", "RowDescription", "ready T"}, w.ask(
		&pgproto3.Parse{Query: "DECLARE c CURSOR FOR SELECT * FROM generate_series(1, $1::integer)"},
		&pgproto3.Bind{Parameters: [][]byte{[]byte("3")}}, &pgproto3.Execute{}, &pgproto3.Describe{ObjectType: 'P', Name: "c"}, sync))
	assert.Equal(t, []string{"ParseComplete", "BindComplete", "[1]", "[2]", "FETCH 2", "CloseComplete", "ready T"}, w.ask(
		&pgproto3.Parse{Query: "FETCH 2 FROM c"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Close{ObjectType: 'P', Name: "c"}, sync))
	assert.Equal(t, []string{"ERROR 34000", "ready E"}, w.ask(query("FETCH c")))
}

func TestBadRowOfCopyIsReportedBeforeTheEnd(t *testing.T) {
	w := serve(t).wire()
	w.ask(query("CREATE TABLE t (n integer PRIMARY KEY)"))
	var many []byte
	for n := range 200_000 {
		many = fmt.Appendf(many, "%d\n", n)
	}
	for data, code := range map[string]string{"x\n": "22P02", "1\n1\n2": "23505", string(many) + "x\n": "22P02"} {
		w.ask(query("COPY t FROM STDIN"))
		assert.Equal(t, []string{"ERROR " + code, "ready I"}, w.ask(&pgproto3.CopyData{Data: []byte(data)}))
		w.send(&pgproto3.CopyData{Data: []byte("3\n")}, &pgproto3.CopyDone{})
	}
}

func TestCopyMayPauseAnywhere(t *testing.T) {
	w := serve(t).wire()
	w.ask(query("CREATE TABLE t (n integer, word text)"))
	w.ask(query("COPY t FROM STDIN CSV HEADER"))
	for _, data := range []string{"n,wo", "rd\r\n", "1,a\r\n2", "2,\"two\n", "lines\"\r", "\n3,\xc3", "\xa9\r\n\\.\r\n"} {
		// The pause falls inside a message too.
		message, err := (&pgproto3.CopyData{Data: []byte(data)}).Encode(nil)
		require.NoError(t, err)
		for _, half := range [][]byte{message[:6], message[6:]} {
			_, err = w.socket.Write(half)
			require.NoError(t, err)
			time.Sleep(70 * time.Millisecond)
		}
	}
	assert.Equal(t, []string{"COPY 3", "ready I"}, w.ask(&pgproto3.CopyDone{}))
	assert.Equal(t, []string{"RowDescription", "[1 a]", "[22 two\nlines]", "[3 é]", "SELECT 3", "ready I"}, w.ask(query("TABLE t")))
}
