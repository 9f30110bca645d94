package sysview

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Activity is a row of pg_stat_activity.
type Activity struct {
	ID                int32
	User, Application string
	Address           netip.AddrPort // zero unless it is a client of the server
	State, Query      string
	// A time that does not apply is zero.
	Start, TransactionStart, QueryStart, StateChange time.Time
}

// Cursor is a row of pg_cursors.
type Cursor struct {
	Name, SQL string
	Hold      bool
	Created   time.Time
}

var activityRelations = []*definition{
	{"minidb_sessions", slices.Concat(
		columns(types.Int4, "pid"), columns(types.Text, "usename", "application_name", "client_addr"), columns(types.Int4, "client_port"),
		columns(types.TimestampTZ, "backend_start", "xact_start", "query_start", "state_change"), columns(types.Text, "state", "query"),
	), sessionRows},
	{"pg_cursors", slices.Concat(
		columns(types.Text, "name", "statement"), columns(types.Bool, "is_holdable", "is_binary", "is_scrollable"),
		columns(types.TimestampTZ, "creation_time"),
	), cursorRows},
}

var activityFunctions = []sessionFunction{
	{"pg_cancel_backend", of(types.Int4), types.Bool, function.Volatile, signal(false)},
	{"pg_terminate_backend", of(types.Int4), types.Bool, function.Volatile, signal(true)},
}

func moment(t time.Time) vector.Value {
	return when(!t.IsZero(), vector.Value{Type: types.TimestampTZ, Lane: t.UnixMicro()})
}

func sessionRows(s *Source, emit emitter) error {
	// A statement may be megabytes long.
	const longestQuery = 4096
	for _, a := range s.Sessions() {
		remote := a.Address.IsValid()
		query := strings.ToValidUTF8(a.Query[:min(len(a.Query), longestQuery)], "")
		emit(number(a.ID), text(a.User), text(a.Application),
			when(remote, text(a.Address.Addr().Unmap().WithZone("").String())), when(remote, number(int(a.Address.Port()))),
			moment(a.Start), moment(a.TransactionStart), moment(a.QueryStart), moment(a.StateChange), text(a.State), text(query))
	}
	return nil
}

func cursorRows(s *Source, emit emitter) error {
	for _, c := range s.Cursors {
		emit(text(c.Name), text(c.SQL), boolean(c.Hold), boolean(false), boolean(false), moment(c.Created))
	}
	return nil
}

func signal(terminate bool) implementation {
	return func(s *Source, args row) (vector.Value, error) {
		found, err := s.Signal(int32(args[0].Lane), terminate)
		return boolean(found), err
	}
}
