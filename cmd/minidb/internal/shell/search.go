package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
)

// search is the state of Ctrl-R, which looks through the history as one types.
type search struct {
	wanted   []rune
	place    int    // of the entry on show, or past the last
	original []rune // the line before the search
}

// The ways to go through the history.
const older, newer = -1, 1

func (e *editor) beginSearch(line []rune, cursor int) ([]rune, int) {
	e.search = &search{place: len(e.history.entries), original: line}
	e.showSearch("search")
	return line, cursor
}

// searchKey returns what a key does in a search. Any that has no meaning there ends it, and then does what it usually does.
func (e *editor) searchKey(key rune) edit {
	s, latest := e.search, len(e.history.entries)-1
	switch {
	case key == readline.CharBckSearch:
		return e.find(s.place+older, older)
	case key == readline.CharFwdSearch:
		return e.find(s.place+newer, newer)
	case key == readline.CharBackspace || key == readline.CharCtrlH:
		s.wanted = s.wanted[:max(len(s.wanted)-1, 0)]
		return e.find(latest, older)
	case key == pasteRune:
		s.wanted = append(s.wanted, []rune(e.keyboard.takePaste())...)
		return e.find(min(s.place, latest), older)
	case unicode.IsPrint(key):
		s.wanted = append(s.wanted, key)
		return e.find(min(s.place, latest), older)
	}
	e.search = nil
	e.changePrompt(e.prompt)
	if key == readline.CharBell {
		return func([]rune, int) ([]rune, int) { return s.original, len(s.original) }
	}
	e.Refresh()
	return nil
}

// find shows the first entry, from a place on, that holds what is wanted in any case.
func (e *editor) find(from, step int) edit {
	return func(line []rune, cursor int) ([]rune, int) {
		entries, wanted := e.history.entries, strings.ToLower(string(e.search.wanted))
		for place := from; place >= 0 && place < len(entries); place += step {
			before, _, found := strings.Cut(strings.ToLower(entries[place]), wanted)
			if found {
				e.search.place = place
				e.showSearch("search")
				return []rune(entries[place]), utf8.RuneCountInString(before)
			}
		}
		e.showSearch("not found")
		return line, cursor
	}
}

func (e *editor) showSearch(state string) {
	wanted := strings.ReplaceAll(render.Safe(string(e.search.wanted)), "\t", " ")
	e.changePrompt("(" + state + " '" + render.Truncate(wanted, leastWidth/2) + "') ")
}
