package console

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/sysview"
)

// nameMatcher compiles a pattern of psql's kind: * and ? are wildcards, and case counts only inside double quotes.
// An empty pattern matches every name.
func nameMatcher(pattern string) func(name string) bool {
	if pattern == "" {
		return func(string) bool { return true }
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	expression := "(?s)^"
	for i, part := range strings.Split(strings.ToValidUTF8(pattern, "?"), `"`) {
		part = regexp.QuoteMeta(part)
		if i%2 == 0 {
			part = "(?i:" + wildcards.Replace(part) + ")"
		}
		expression += part
	}
	compiled, err := regexp.Compile(expression + "$")
	return func(name string) bool { return err == nil && compiled.MatchString(name) }
}

// relations returns the tables and views whose name, with or without its schema, matches pattern.
func (c *Console) relations(pattern string) ([]session.RelationInfo, error) {
	all, err := c.session.Relations()
	matches := nameMatcher(pattern)
	return slices.DeleteFunc(all, func(r session.RelationInfo) bool {
		return !matches(r.Name) && (!strings.Contains(pattern, ".") || !matches(r.Schema+"."+r.Name))
	}), err
}

func (c *Console) listTables(in invocation) error { return c.listRelations(in.arg(0), "tables") }
func (c *Console) listViews(in invocation) error  { return c.listRelations(in.arg(0), "views") }

// listRelations lists "tables", "views" or all "relations".
func (c *Console) listRelations(pattern, kinds string) error {
	relations, err := c.relations(pattern)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, r := range relations {
		switch {
		case r.Live != nil && kinds != "tables":
			rows = append(rows, []string{r.Schema, r.Name, "live view", ""})
		case r.View && kinds != "tables":
			rows = append(rows, []string{r.Schema, r.Name, "view", ""})
		case !r.View && kinds != "views" && r.Rows < 0:
			rows = append(rows, []string{r.Schema, r.Name, "table", ""})
		case !r.View && kinds != "views":
			rows = append(rows, []string{r.Schema, r.Name, "table", strconv.FormatInt(r.Rows, 10)})
		}
	}
	return c.printList(kinds, []string{"Schema", "Name", "Type", "Rows"}, rows)
}

func (c *Console) printList(kinds string, columns []string, rows [][]string) error {
	if len(rows) == 0 {
		c.warn("Did not find any " + kinds + ".\n")
		return nil
	}
	return c.page(func(out io.Writer, look render.Options) error {
		look.Title = "List of " + kinds
		return render.Texts(out, columns, rows, look)
	})
}

func (c *Console) listFunctions(in invocation) error {
	matches := nameMatcher(in.arg(0))
	stored, err := c.session.Functions()
	if err != nil {
		return err
	}
	var rows [][]string
	for _, f := range stored {
		if matches(f.Name) {
			rows = append(rows, []string{f.Name, f.Arguments, f.Result, f.Definition})
		}
	}
	for _, f := range analyze.Functions() {
		if matches(f.Name) {
			rows = append(rows, []string{f.Name, f.Args, f.Result, f.Doc})
		}
	}
	return c.printList("functions", []string{"Name", "Arguments", "Result", "Description"}, rows)
}

func (c *Console) describe(in invocation) error {
	if len(in.args) == 0 {
		return c.listRelations("", "relations")
	}
	relations, err := c.relations(in.args[0])
	if err != nil {
		return err
	}
	if len(relations) == 0 {
		return c.describeOther(in.ctx, in.args[0])
	}
	return c.page(func(out io.Writer, look render.Options) error {
		for _, relation := range relations {
			if err := describeRelation(out, relation, look); err != nil {
				return err
			}
		}
		return nil
	})
}

// describeOther describes the file or the files that an argument names, where it names no relation.
func (c *Console) describeOther(ctx context.Context, arg string) error {
	path := filePath(arg)
	if !isFile(path) && !strings.ContainsAny(path, "*?[/") {
		return c.noSuchRelation(arg)
	}
	err := c.describeFile(ctx, path)
	if err != nil && sqlerr.From(err).Code == sqlerr.UndefinedFile && !strings.Contains(path, "/") {
		return sqlerr.New(sqlerr.UndefinedTable, `no relation or file matches "%s"`, path)
	}
	return err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// describeFile lists the columns that a query of the file would get.
func (c *Console) describeFile(ctx context.Context, path string) error {
	statements, err := c.session.Parse("SELECT * FROM " + sqltext.QuoteString(path))
	if err != nil {
		return err
	}
	description, err := c.session.Describe(ctx, statements[0])
	if err != nil {
		return err
	}
	rows := make([][]string, len(description.Fields))
	for i, field := range description.Fields {
		rows[i] = []string{field.Name, field.Type.String()}
	}
	return c.page(func(out io.Writer, look render.Options) error {
		look.Title, look.NoCount, look.Expand = fmt.Sprintf(`File "%s"`, path), true, render.ExpandNever
		return render.Texts(out, []string{"Column", "Type"}, rows, look)
	})
}

func (c *Console) noSuchRelation(name string) error {
	all, err := c.session.Relations()
	if err != nil {
		return err
	}
	names := make([]string, len(all))
	for i, relation := range all {
		names[i] = relation.Name
	}
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, strings.Trim(name, `"`)).Suggest(name, names)
}

func describeRelation(out io.Writer, relation session.RelationInfo, look render.Options) error {
	rows := make([][]string, len(relation.Columns))
	for i, column := range relation.Columns {
		rows[i] = []string{column.Name, column.Type.String(), "", column.Default}
		if column.NotNull {
			rows[i][2] = "not null"
		}
	}
	kind, footer := "Table", ""
	if relation.View {
		kind, footer = "View", "View definition:\n"+relation.Definition+"\n"
	}
	if relation.Live != nil {
		kind, footer = "Live view", footer+"Options:\n"
		for _, option := range relation.Live.Options {
			footer += fmt.Sprintf("    %s = %s\n", option.Name, sqltext.QuoteString(option.Value))
		}
	}
	for i, constraint := range relation.Constraints {
		if i == 0 {
			footer += "Constraints:\n"
		}
		footer += fmt.Sprintf("    \"%s\" %s\n", constraint.Name, constraint.Definition)
	}
	footer += indexList(relation.Indexes)
	look.Title = fmt.Sprintf(`%s "%s.%s"`, kind, relation.Schema, relation.Name)
	look.NoCount, look.Expand = true, render.ExpandNever
	if err := render.Texts(out, []string{"Column", "Type", "Nullable", "Default"}, rows, look); err != nil || !look.IsTable() {
		return err
	}
	_, err := io.WriteString(out, render.Safe(footer)+"\n")
	return err
}

// indexList shows the indexes that are not listed as constraints.
func indexList(indexes []sysview.IndexInfo) (list string) {
	for _, index := range indexes {
		switch {
		case index.OfKey:
		case index.Unique:
			list += fmt.Sprintf("    \"%s\" UNIQUE %s\n", index.Name, index.Columns)
		default:
			list += fmt.Sprintf("    \"%s\" %s\n", index.Name, index.Columns)
		}
	}
	if list == "" {
		return ""
	}
	return "Indexes:\n" + list
}
