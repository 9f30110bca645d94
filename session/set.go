package session

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/session/settings"
)

func (s *Session) set(set *ast.Set) error {
	if set.Local {
		s.warnOutsideBlock("SET LOCAL")
	}
	if len(set.Values) == 0 || settings.OnlyTunesPostgreSQL(set.Name.Name) {
		return s.reset(set.Name, set.Local)
	}
	return sqlerr.Locate(s.assign(set.Name.Name, strings.Join(set.Values, ", "), set.Local), set.Name.Pos())
}

func (s *Session) assign(name, value string, local bool) error {
	return s.change(local, func(v *settings.Values) error { return v.Set(name, value) })
}

// reset restores one setting, or all if the name was left out.
func (s *Session) reset(name ast.Ident, local bool) error {
	if settings.OnlyTunesPostgreSQL(name.Name) {
		s.notify("NOTICE", sqlerr.New(sqlerr.SuccessfulCompletion, "parameter %q tunes PostgreSQL, and has no effect here", name.Name).
			WithHint("See memory_limit and threads."))
		return nil
	}
	return sqlerr.Locate(s.change(local, func(v *settings.Values) error {
		if !name.IsZero() {
			return v.Reset(name.Name, &s.initial)
		}
		isolation, readOnly := v.Isolation, v.TransactionReadOnly
		*v = s.initial
		v.Isolation, v.TransactionReadOnly = isolation, readOnly
		return nil
	}), name.Pos())
}

// change edits the settings: for the rest of the transaction and, unless the change is local, beyond its commit.
func (s *Session) change(local bool, edit func(*settings.Values) error) error {
	edited := s.settings
	if err := edit(&edited); err != nil {
		return err
	}
	if s.txn.tx != nil && edited.Isolation != s.settings.Isolation {
		return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	}
	if s.txn.tx != nil && s.settings.TransactionReadOnly && !edited.TransactionReadOnly {
		return sqlerr.New(sqlerr.ActiveTransaction, "transaction read-write mode must be set before any query")
	}
	s.settings = edited
	if local {
		return nil
	}
	return edit(&s.txn.after)
}

func (s *Session) show(show *ast.Show) (command.Outcome, error) {
	var rows *rowset.Builder
	if show.Name.IsZero() {
		rows = textRows("name", "setting", "description")
		for _, setting := range settings.All() {
			rows.Add(vector.TextValue(setting.Name), vector.TextValue(s.Show(setting)), vector.TextValue(setting.Description))
		}
	} else {
		setting, err := settings.Lookup(show.Name.Name)
		if err != nil {
			return command.Outcome{}, sqlerr.Locate(err, show.Name.Pos())
		}
		rows = textRows(setting.Name)
		rows.Add(vector.TextValue(s.Show(setting)))
	}
	set, err := rows.Finish()
	return command.Outcome{Verb: "SHOW", Fields: set.Fields(), Rows: set}, err
}

func textRows(names ...string) *rowset.Builder {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: types.Text}
	}
	return rowset.NewBuilder("SHOW", fields)
}
