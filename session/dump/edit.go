package dump

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser/ast"
)

// editor replaces words of stored SQL at the positions that its tree gives.
type editor struct {
	text  string
	edits []edit
}

type edit struct {
	from, to int
	with     string
}

var (
	word        = regexp.MustCompile(`^("([^"]|"")+"|[\w$[:^ascii:]]+)`)
	plainString = regexp.MustCompile(`^'([^']|'')*'`)
	emptyCall   = regexp.MustCompile(`^[^)]*\)`)
	afterTable  = regexp.MustCompile(`(?i)\btable\s*$`)
)

// replace replaces the text from one position up to the end of what a pattern finds at another.
func (e *editor) replace(from, last sqlerr.Pos, pattern *regexp.Regexp, with string) {
	end := int(last) - 1 + len(pattern.FindString(e.text[last-1:]))
	e.edits = append(e.edits, edit{int(from) - 1, end, with})
}

func (e *editor) apply() string {
	slices.SortFunc(e.edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var edited strings.Builder
	done := 0
	for _, edit := range slices.Compact(e.edits) {
		edited.WriteString(e.text[done:edit.from] + edit.with)
		done = edit.to
	}
	return edited.String() + e.text[done:]
}

// redirectQualified makes public.name read a WITH query, whose name it returns if there is any such reference.
func (e *editor) redirectQualified(tree ast.Node, name string) (standIn string) {
	for _, ref := range ast.All[*ast.TableRef](tree) {
		if ref.Name.Schema.Name != "public" || ref.Name.Name.Name != name {
			continue
		}
		standIn = quote("public." + name)
		with := standIn
		if ref.Alias == nil && !afterTable.MatchString(e.text[:ref.Pos()-1]) {
			with += " AS " + quote(name)
		}
		e.replace(ref.Pos(), ref.Name.Name.Pos(), word, with)
	}
	for _, ref := range ast.All[*ast.ColumnRef](tree) {
		if last := len(ref.Qualifier) - 1; last > 0 && ref.Qualifier[last].Name == name {
			e.replace(ref.Qualifier[0].Pos(), ref.Qualifier[last].Pos(), word, quote(name))
		}
	}
	return standIn
}

// format1Types are the names that meant another type in file format 1.
var format1Types = map[string]string{"jsonb": "json", "char": "varchar", "character": "varchar", "bpchar": "varchar"}

// upgrade spells out what SQL of file format 1 means.
func (e *editor) upgrade(tree ast.Node) {
	for _, name := range ast.All[*ast.TypeName](tree) {
		meant := format1Types[name.Name]
		if strings.HasPrefix(name.Name, "char") && name.Modifiers == nil {
			meant += "(1)"
		}
		if format1Types[name.Name] != "" {
			e.replace(name.Pos(), name.Pos(), word, meant)
		}
	}
	for _, call := range ast.All[*ast.Call](tree) {
		switch name := call.Func.Name; {
		case name.Name == "gen_random_uuid":
			e.replace(call.Pos(), name.Pos(), emptyCall, "CAST(gen_random_uuid() AS text)")
		case strings.Contains(name.Name, "jsonb"):
			e.replace(name.Pos(), name.Pos(), word, strings.Replace(name.Name, "jsonb", "json", 1))
		}
	}
	for _, alias := range ast.All[*ast.Alias](tree) {
		if alias.Name.Name == "asof" {
			e.replace(alias.Name.Pos(), alias.Name.Pos(), word, `"asof"`)
		}
	}
	e.upgradeFiles(tree)
}

// upgradeFiles writes out the options with which a view of file format 1 reads files.
func (e *editor) upgradeFiles(tree ast.Node) {
	options := ""
	for _, option := range fileformat.Format1Options {
		options += ", " + option.Name + " => " + option.Value
	}
	for _, from := range ast.All[*ast.TableFunction](tree) {
		if !fileformat.IsFunction(from.Call.Func.Name.Name) || len(from.Call.Args) == 0 {
			continue
		}
		if path, ok := from.Call.Args[0].(*ast.Literal); ok && e.isPlainString(path) {
			e.replace(path.Pos(), path.Pos(), plainString, sqltext.QuoteString(path.Text)+options)
		}
	}
	for _, ref := range ast.All[*ast.FileRef](tree) {
		if !strings.EqualFold(filepath.Ext(ref.Path), ".parquet") || !e.isPlainString(ref) {
			continue
		}
		call := "read_parquet(" + sqltext.QuoteString(ref.Path) + options + ")"
		if ref.Alias == nil {
			call += " AS " + quote(ref.Name())
		}
		e.replace(ref.Pos(), ref.Pos(), plainString, call)
	}
}

func (e *editor) isPlainString(at ast.Node) bool { return e.text[at.Pos()-1] == '\'' }
