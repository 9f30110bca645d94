package trino

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

var update = flag.Bool("update", false, "rewrite the expected translations")

// answer is the one page of a result.
type answer struct {
	types   []string
	data    [][]any
	failure map[string]any
	endless bool
	busy    time.Duration // for which the page is answered with 503
}

var mixedColumns = [][]any{
	{"id", "integer"}, {"grp", "varchar"}, {"big", "bigint"}, {"amount", "decimal(10,2)"}, {"ratio", "double"}, {"word", "varchar(20)"},
	{"day", "date"}, {"at", "timestamp(3)"}, {"flag", "boolean"}, {"tags", "map(varchar, varchar)"},
}

// standIn speaks enough of Trino's protocol to describe one table, and gives a set answer to any other query.
type standIn struct {
	*httptest.Server
	answer    answer
	started   time.Time
	polled    chan struct{}
	cancelled chan struct{}
}

func (s *standIn) answerTo(query string) answer {
	text := func(n int) []string { return slices.Repeat([]string{"varchar"}, n) }
	switch {
	case strings.Contains(query, "table_name = 'mixed'"):
		return answer{types: text(2), data: mixedColumns}
	case strings.Contains(query, "table_type"):
		return answer{types: text(4), data: mapSlice(mixedColumns, func(c []any) []any { return append([]any{"mixed", "BASE TABLE"}, c...) })}
	case strings.Contains(query, "information_schema.columns"):
		return answer{types: text(2)}
	case strings.Contains(query, "information_schema.tables"):
		return answer{types: text(1), data: [][]any{{"mixed"}}}
	}
	return s.answer
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page := map[string]any{"id": "query"}
	switch r.Method {
	case http.MethodDelete:
		notify(s.cancelled)
		w.WriteHeader(http.StatusNoContent)
		return
	case http.MethodPost:
		query, _ := io.ReadAll(r.Body)
		page["nextUri"] = s.URL + "/page?" + url.Values{"query": {string(query)}}.Encode()
	default:
		a := s.answerTo(r.FormValue("query"))
		if time.Since(s.started) < a.busy {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		page["columns"] = mapSlice(a.types, func(name string) any {
			return map[string]any{"name": "c", "type": name, "typeSignature": map[string]any{"rawType": name}}
		})
		page["data"], page["error"] = a.data, a.failure
		if a.endless {
			notify(s.polled)
			page["nextUri"] = s.URL + r.URL.String()
		}
	}
	_ = json.NewEncoder(w).Encode(page)
}

func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func connectToStandIn(t *testing.T, a answer) (*Client, *standIn) {
	s := &standIn{answer: a, started: time.Now(), polled: make(chan struct{}, 1), cancelled: make(chan struct{}, 1)}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return connect(t, "http://test@"+s.Listener.Addr().String()+"?catalog=hive&schema=web"), s
}

func connect(t *testing.T, address string) *Client {
	client, err := Connect(address, "")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

// terminal runs scripts, and keeps what they print.
type terminal struct {
	*console.Console
	shown bytes.Buffer
}

func newTerminal(t *testing.T, options console.Options) *terminal {
	values := settings.Defaults()
	require.NoError(t, values.Configure("timezone", "UTC"))
	db, err := session.Open("", values)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	term := &terminal{}
	options.Stdout, options.Stderr = console.Stream{Writer: &term.shown}, console.Stream{Writer: &term.shown}
	options.Quiet, options.KeepGoing, options.Look.Null = true, true, "<null>"
	term.Console, err = console.New(db, options)
	require.NoError(t, err)
	return term
}

func (term *terminal) run(t *testing.T, script string) string {
	term.shown.Reset()
	require.NoError(t, term.RunReader(t.Context(), strings.NewReader(script), ""))
	return term.shown.String()
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestTranslations(t *testing.T) {
	for _, name := range []string{"shown", "refused"} {
		client, _ := connectToStandIn(t, answer{})
		term := newTerminal(t, console.Options{Remote: client, Echo: true})
		client.PrintTo = &term.shown
		got, path := term.run(t, readFile(t, "testdata/"+name+".sql")), "testdata/"+name+".out"
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(got), 0o666))
		}
		require.Equal(t, readFile(t, path), got)
	}
}

func TestRowsHaveMinidbsTypes(t *testing.T) {
	client, _ := connectToStandIn(t, answer{
		types: []string{"decimal", "double", "timestamp", "bigint", "boolean"},
		data:  [][]any{{"1.50", "NaN", "2024-01-31 10:00:00.000001", 90_000_000_001, true}, {nil, nil, nil, nil, nil}},
	})
	term := newTerminal(t, console.Options{Remote: client})
	require.Equal(t, "amount,ratio,at,gap,flag\n1.50,NaN,2024-01-31 10:00:00.000001+00,1 day 01:00:00.000001,t\n<null>,<null>,<null>,<null>,<null>\n",
		term.run(t, "\\pset format csv\nSELECT amount, ratio, at::timestamptz, at - at AS gap, flag FROM mixed"))
}

func TestErrorsGetTheirSQLState(t *testing.T) {
	client, _ := connectToStandIn(t, answer{failure: map[string]any{"errorName": "DIVISION_BY_ZERO", "message": "Division by zero"}})
	term := newTerminal(t, console.Options{Remote: client})
	require.Equal(t, "ERROR:  Trino: Division by zero (SQLSTATE 22012)\n", term.run(t, "SELECT 1 / id FROM mixed"))
}

func TestCancellingReachesTrino(t *testing.T) {
	client, server := connectToStandIn(t, answer{types: []string{"integer"}, endless: true})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-server.polled
		cancel()
	}()
	_, err := newTerminal(t, console.Options{Remote: client}).Session().Run(ctx, "SELECT id FROM mixed")
	require.Error(t, err)
	require.Equal(t, sqlerr.QueryCanceled, sqlerr.From(err).Code)
	require.Len(t, server.cancelled, 1)
}

func TestQuotientsAreComputedHere(t *testing.T) {
	client, _ := connectToStandIn(t, answer{
		types: []string{"decimal", "bigint", "decimal", "bigint"},
		data:  [][]any{{"1700000000000499500", 1000, "0.01", 3_000_000_000_000_000}},
	})
	term := newTerminal(t, console.Options{Remote: client})
	require.Equal(t, "a,b\n1700000000000499.5,0.000000000000000003333333333333333333\n",
		term.run(t, "\\pset format csv\nSELECT avg(big) AS a, avg(amount) AS b FROM mixed"))
}

func TestPagingOutlastsABusyServer(t *testing.T) {
	t.Parallel()
	client, _ := connectToStandIn(t, answer{types: []string{"integer"}, data: [][]any{{7}}, busy: connectTimeout + time.Second/2})
	term := newTerminal(t, console.Options{Remote: client})
	require.Equal(t, "id\n7\n", term.run(t, "\\pset format csv\nSELECT id FROM mixed"))
}

func TestUnreachableServerIsGivenUp(t *testing.T) {
	t.Parallel()
	client, server := connectToStandIn(t, answer{})
	server.Close()
	require.Contains(t, newTerminal(t, console.Options{Remote: client}).run(t, "SELECT id FROM mixed"), "could not connect to Trino")
}

func TestBadAddressesHideThePassword(t *testing.T) {
	for _, address := range []string{"", "127.0.0.1:1", "http://u:secret@127.0.0.1:x", "http://u:secret@127.0.0.1:1?catalog=c&schema=s", "https://u:secret@127.0.0.1:1"} {
		_, err := Connect(address, "")
		require.Error(t, err, address)
		require.NotContains(t, err.Error(), "secret")
	}
}
