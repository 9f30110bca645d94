package command

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

const (
	liveViewsName = "live_views"
	lateRowsName  = "late_rows"
)

// renamedRelation is a hidden table under the name that a user knows it by.
type renamedRelation struct {
	*storage.Relation
	name string
}

func (r renamedRelation) Name() string { return r.name }

func (c *Command) openHidden(table *catalog.Table, name string) (rowsource.Relation, error) {
	relation, err := c.Tx.Relation(table)
	if err != nil {
		return nil, err
	}
	c.noteInput(relation)
	return renamedRelation{relation, name}, nil
}

// openLiveView presents the matches of a live view to the analyzer.
func (c *Command) openLiveView(view *catalog.View) (*analyze.Table, error) {
	tables, err := live.TablesOf(c.Tx, view)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(c.liveViews, view) {
		c.liveViews = append(c.liveViews, view)
	}
	relation, err := c.openHidden(tables.Matches, view.Name)
	return &analyze.Table{Schema: sysview.PublicSchema, Name: view.Name, Relation: relation, Unstarred: 1, Writable: true}, err
}

// describeLiveViews returns what EXPLAIN tells of the live views that a statement reads.
func (c *Command) describeLiveViews() (lines []string, err error) {
	for _, view := range c.liveViews {
		query, err := c.planLiveView(view)
		if err != nil {
			return nil, err
		}
		patterns, err := c.describePatterns(query.Pattern, true)
		if err != nil {
			return nil, err
		}
		lines = append(lines, "Live View "+sqltext.QuoteIdent(view.Name))
		for _, line := range patterns[query.Pattern] {
			lines = append(lines, "  "+line)
		}
	}
	return lines, nil
}

// matchesToChange returns the table that a DELETE on a live view works on, and refuses the other writes.
func (c *Command) matchesToChange(view *catalog.View, verb string) (object, error) {
	if verb != "DELETE" {
		return object{}, sqlerr.New(sqlerr.WrongObjectType, "cannot run %s on live view %q", verb, view.Name).
			WithDetail("Its rows come from its pattern, and can only be deleted.")
	}
	tables, err := live.TablesOf(c.Tx, view)
	return object{table: tables.Matches}, err
}

// truncateLiveView drops a view's matches and its list of late rows.
func (c *Command) truncateLiveView(view *catalog.View) error {
	tables, err := live.TablesOf(c.Tx, view)
	if err != nil {
		return err
	}
	return cmp.Or(c.Tx.Truncate(tables.Matches, false), c.Tx.Truncate(tables.Late, false))
}

func (c *Command) lateRows(args []analyze.Argument) (rowsource.Relation, error) {
	if len(args) != 1 || args[0].Name != "" || !args[0].Value.Type.Is(types.TextKind) || args[0].Value.Null {
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "the one argument of %s must be the name of a live view", lateRowsName)
	}
	view := c.lookup(args[0].Value.Text, false).view
	if view == nil || view.Live == nil {
		// The name may be written as in SQL too.
		name, err := sysview.ParseName(args[0].Value.Text)
		if err == nil {
			view, err = c.findLiveView(name)
		}
		if err != nil {
			return nil, sqlerr.From(err).At(args[0].Pos)
		}
	}
	tables, err := live.TablesOf(c.Tx, view)
	if err != nil {
		return nil, err
	}
	return c.openHidden(tables.Late, lateRowsName)
}

var liveViewsFields = []types.Field{
	{Name: "name", Type: types.Text}, {Name: "watermark", Type: types.Text}, {Name: "matches", Type: types.Int8},
	{Name: "open_keys", Type: types.Int8}, {Name: "held_rows", Type: types.Int8}, {Name: "late_rows", Type: types.Int8},
	{Name: "errors", Type: types.Int8}, {Name: "last_error", Type: types.Text},
}

// builtin returns the built-in view of a name that no stored object has, or nil.
// live_views is not among sysview's, which hide stored objects: a database may be older than that name.
func (c *Command) builtin(schema, name string) (*analyze.Table, error) {
	if name != liveViewsName || schema != "" && schema != "pg_catalog" {
		return c.views.Table(schema, name), nil
	}
	rows := rowset.NewBuilder(liveViewsName, liveViewsFields)
	for _, view := range c.Tx.Views() {
		if view.Live == nil {
			continue
		}
		tables, err := live.TablesOf(c.Tx, view)
		if err != nil {
			return nil, err
		}
		s, err := tables.Status()
		if err != nil {
			return nil, err
		}
		watermark, lastError := vector.Null(types.Text), vector.Null(types.Text)
		if text, known := s.Watermark(view.Live.EventType, c.env.Zone); known {
			watermark = vector.TextValue(text)
		}
		if s.Errors > 0 {
			lastError = vector.TextValue(s.LastError)
		}
		count := vector.IntValue
		rows.Add(vector.TextValue(view.Name), watermark,
			count(s.Matches), count(s.OpenKeys), count(s.HeldRows), count(s.LateRows), count(s.Errors), lastError)
	}
	set, err := rows.Finish()
	return &analyze.Table{Schema: "pg_catalog", Name: name, Relation: set}, err
}
