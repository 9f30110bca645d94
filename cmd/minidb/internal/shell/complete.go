package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/cmd/minidb/internal/console"
	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/session"
	"github.com/minidb/minidb/session/settings"
)

var statementWords = []string{
	"alter", "analyze", "begin", "checkpoint", "close", "cluster", "comment", "commit", "copy", "create", "deallocate", "declare",
	"delete", "describe", "drop", "execute", "explain", "fetch", "insert", "lock", "move", "prepare", "reset", "rollback",
	"select", "set", "show", "subscribe", "table", "truncate", "update", "vacuum", "values", "with",
}

var wordsBeforeTable = []string{"from", "join", "into", "update", "table", "view", "truncate", "copy", "cluster", "describe", "subscribe"}

// variableBegun finds the quote and the name of a variable that is being typed.
var variableBegun = regexp.MustCompile(`[^:]:(['"]?)(\w*)$`)

// completer completes the word before the cursor. It runs only while the shell waits for a line,
// so it has the session to itself.
type completer struct {
	session *session.Session
	script  *console.Script
}

// complete returns the end of a line that is being completed, and the texts that could replace it, in order.
func (c completer) complete(before string) (typed string, candidates []string) {
	var lost error // a fault here costs only the completion
	defer sqlerr.Recover(&lost)
	before = strings.ReplaceAll(before, string(lineBreakRune), "\n")
	if strings.TrimSpace(before) == "" {
		return "", []string{"\t"}
	}
	typed, candidates = c.candidates(before)
	slices.Sort(candidates)
	return typed, slices.DeleteFunc(slices.Compact(candidates), func(candidate string) bool {
		return render.Safe(candidate) != candidate || strings.Contains(candidate, "\n")
	})
}

func (c completer) candidates(before string) (typed string, candidates []string) {
	splitter := parser.Splitter{Commands: true}
	pieces := splitter.Feed(c.script.Pending() + before)
	if len(pieces) > 0 {
		if last := pieces[len(pieces)-1]; last.Command && strings.HasSuffix(before, last.Text) {
			return c.inCommand(last.Text)
		}
	}
	if parts := variableBegun.FindStringSubmatch(before); parts != nil && (parts[1] != "" || strings.IndexByte("=-(", splitter.State()) >= 0) {
		if names := startingWith(parts[2], c.script.VariableNames(), parts[1]); names != nil {
			return parts[2], names
		}
	}
	switch splitter.State() {
	case '\'':
		return files(before[strings.LastIndexByte(before, '\'')+1:], "'")
	case '"':
		typed = before[max(strings.LastIndexByte(before, '"'), 0):]
		return typed, startingWith(typed, c.names(splitter.Pending()), "")
	case '$', '*':
		return "", nil
	}
	typed = before[len(strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })):]
	return typed, c.inStatement(strings.TrimSuffix(splitter.Pending(), typed), typed)
}

func (c completer) inCommand(text string) (typed string, candidates []string) {
	name, rest, hasArguments := strings.Cut(text, " ")
	if !hasArguments {
		return text, startingWith(text, console.CommandNames(), " ")
	}
	typed = rest[strings.LastIndexAny(rest, " '")+1:]
	if name == `\d` && strings.HasPrefix(rest, "'") {
		return files(rest[1:], "'")
	}
	switch strings.TrimSuffix(name, "+") {
	case `\h`, `\help`:
		return rest, inCaseOf(rest, console.HelpTopics(), "")
	case `\d`, `\dt`, `\dv`:
		return typed, startingWith(typed, c.tables(), " ")
	case `\df`:
		return typed, startingWith(typed, analyze.FunctionNames(), "")
	case `\set`, `\unset`:
		return typed, startingWith(typed, c.script.VariableNames(), " ")
	case `\format`:
		return typed, startingWith(typed, render.Formats, "")
	case `\plot`:
		return typed, startingWith(typed, c.script.ResultColumns(), " ")
	}
	return files(typed, "")
}

func (c completer) inStatement(earlier, typed string) []string {
	words := strings.Fields(strings.ToLower(earlier))
	if len(words) == 0 {
		return inCaseOf(typed, statementWords, " ")
	}
	var names []string
	switch previous := words[len(words)-1]; {
	case len(words) == 1 && (previous == "set" || previous == "show" || previous == "reset"):
		for _, setting := range settings.All() {
			names = append(names, strings.ToLower(setting.Name))
		}
		names = startingWith(typed, names, " ")
	case slices.Contains(wordsBeforeTable, previous):
		names = startingWith(typed, c.tables(), " ")
	default:
		names = startingWith(typed, c.names(earlier), "")
	}
	if len(names) > 0 || typed == "" {
		return names
	}
	return append(inCaseOf(typed, parser.Keywords(), " "), inCaseOf(typed, analyze.FunctionNames(), "(")...)
}

// relations gives nothing where the session cannot list them, as in a failed transaction.
func (c completer) relations() []session.RelationInfo {
	relations, _ := c.session.Relations()
	return relations
}

func (c completer) tables() []string {
	var names []string
	for _, relation := range c.relations() {
		names = append(names, sqltext.QuoteIdent(relation.Name))
	}
	return names
}

// names returns the tables that a statement mentions and their columns. If it mentions none yet, it returns
// those of all tables, and the columns of the last result, which may have come from a file.
func (c completer) names(statement string) []string {
	words := strings.FieldsFunc(statement, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,.()"`, r) })
	all, mentioned := c.script.ResultColumns(), []string(nil)
	for _, relation := range c.relations() {
		names := []string{sqltext.QuoteIdent(relation.Name)}
		for _, column := range relation.Columns {
			names = append(names, sqltext.QuoteIdent(column.Name))
		}
		all = append(all, names...)
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, relation.Name) }) {
			mentioned = append(mentioned, names...)
		}
	}
	if mentioned != nil {
		return mentioned
	}
	return all
}

// files completes a path. A directory gets a slash after it, and a file the closer.
func files(path, closer string) (typed string, candidates []string) {
	dir, typed := filepath.Split(path)
	entries, _ := os.ReadDir(dir + ".") // a directory that cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, typed) || typed == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(dir + name); err == nil && info.IsDir() {
			candidates = append(candidates, name+"/")
		} else {
			candidates = append(candidates, name+closer)
		}
	}
	return typed, candidates
}

func startingWith(typed string, words []string, suffix string) []string {
	var found []string
	for _, word := range words {
		if strings.HasPrefix(word, typed) {
			found = append(found, word+suffix)
		}
	}
	return found
}

// inCaseOf is startingWith for words whose case does not matter. They are completed in capitals if typed is in capitals.
func inCaseOf(typed string, words []string, suffix string) []string {
	var found []string
	for _, word := range words {
		if len(word) < len(typed) || !strings.EqualFold(word[:len(typed)], typed) {
			continue
		}
		if typed == strings.ToUpper(typed) {
			word = strings.ToUpper(word)
		}
		found = append(found, typed+word[len(typed):]+suffix)
	}
	return found
}
