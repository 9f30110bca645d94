package command

import (
	"fmt"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/sysview"
)

// keptFunctionsOption is how a dump gives a live view its own copies of SQL functions, which may have changed since.
const keptFunctionsOption = "kept_functions"

// DumpLiveView gives emit the statements that bring a live view back, with its matches and its open attempts.
// They must run when its table has its rows.
func (c *Command) DumpLiveView(name, query string, emit func(statement string) error) error {
	view, err := c.findLiveView(ast.ObjectName{Schema: ast.Ident{Name: sysview.PublicSchema}, Name: ast.Ident{Name: name}})
	if err != nil {
		return err
	}
	options := []string{"backfill = false"}
	for _, option := range view.Live.Options {
		if option.Name != "backfill" {
			options = append(options, option.Name+" = "+sqltext.QuoteString(option.Value))
		}
	}
	if len(view.Live.Functions) > 0 {
		options = append(options, keptFunctionsOption+" = '"+live.DumpFunctions(view.Live.Functions)+"'")
	}
	navigation := map[bool]string{false: "partition", true: "frame"}
	quoted := sqltext.QuoteIdent(name)
	for _, statement := range []string{
		"SET TimeZone = " + sqltext.QuoteString(view.Live.Zone),
		"SET pattern_navigation = " + sqltext.QuoteString(navigation[view.Live.FrameNavigation]),
		fmt.Sprintf("CREATE LIVE VIEW %s WITH (%s) AS %s", quoted, strings.Join(options, ", "), query),
		"SET TimeZone = " + sqltext.QuoteString(c.Settings.Zone.String()),
		"RESET pattern_navigation",
	} {
		if err := emit(statement); err != nil {
			return err
		}
	}
	return c.client.LiveViews.Dump(c.LiveHost(), view, func(part string) error {
		return emit("ALTER LIVE VIEW " + quoted + " RESTORE '" + part + "'")
	})
}

// restoreState takes back what a dump has kept beyond rows: a part of a live view, or a table's place in a followed file.
func (c *Command) restoreState(restore *ast.Restore) error {
	found, err := c.claim(restore.Name, "ALTER "+keywords[restore.Kind])
	if err != nil {
		return err
	}
	if err := c.expect(found, restore.Kind, restore.Name); err != nil {
		return err
	}
	if restore.Kind == ast.TableObject {
		return sqlerr.Locate(c.restorePlace(found.table, restore.Part.Text), restore.Part.Pos())
	}
	return sqlerr.Locate(c.live.Restore(c.LiveHost(), found.view, restore.Part.Text), restore.Name.Pos())
}
