package shell

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chzyer/readline"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
)

// leastWidth is more than any prompt's. On a line as wide as its prompt, readline would draw for ever.
const leastWidth = 40

// editor reads a line. readline draws it, moves in it and recalls the history. Its search, its menu of completions and its Ctrl-T
// can panic, in a goroutine where nothing can recover, so those keys are handled here, and readline never sees them.
type editor struct {
	*readline.Instance
	keyboard  *keyboard
	terminal  *terminal
	completer completer
	history   *history
	prompt    string

	// These belong to readline's goroutine.
	pending edit
	search  *search // nil unless one is under way
}

// edit changes a line, and returns it with the new place of the cursor.
type edit func(line []rune, cursor int) ([]rune, int)

func newEditor(keys *keyboard, screen *terminal, words completer) (_ *editor, err error) {
	e := &editor{keyboard: keys, terminal: screen, completer: words}
	e.Instance, err = readline.NewEx(&readline.Config{
		Stdin:                  io.NopCloser(keys),
		Stdout:                 screen.out,
		Listener:               e,
		Painter:                painter{},
		HistoryLimit:           historyEntries,
		DisableAutoSaveHistory: true,
		EOFPrompt:              `\q`,
		ForceUseInteractive:    true,
		FuncGetWidth:           e.width,
		FuncFilterInputRune:    e.filter,
		FuncMakeRaw:            screen.beginEditing,
		FuncExitRaw:            screen.endEditing,
	})
	return e, err
}

func (e *editor) width() int {
	width, _ := e.terminal.Size()
	return max(width, leastWidth)
}

func (e *editor) readLine(prompt string) (string, error) {
	e.prompt = prompt
	e.SetPrompt(prompt)
	line, err := e.Readline()
	e.history.rewind()
	return strings.ReplaceAll(line, string(lineBreakRune), "\n"), err
}

// changePrompt is for a line that is on the screen, which has to be erased by the length of the old prompt.
func (e *editor) changePrompt(prompt string) {
	e.Clean()
	e.SetPrompt(prompt)
}

// filter sees each key before readline does. For one that is handled here readline gets a key that does nothing,
// after which it calls OnChange.
func (e *editor) filter(key rune) (rune, bool) {
	if e.search != nil {
		e.pending = e.searchKey(key)
	}
	if e.pending == nil {
		e.pending = e.editOf(key)
	}
	if e.pending != nil {
		return readline.CharBell, true
	}
	return e.terminal.interceptSuspend(key)
}

func (e *editor) editOf(key rune) edit {
	switch key {
	case pasteRune:
		return inserting(e.keyboard.takePaste())
	case deleteRune:
		return deleteAtCursor
	case readline.CharTranspose:
		return transpose
	case readline.CharTab:
		return e.complete
	case readline.CharBckSearch, readline.CharFwdSearch:
		return e.beginSearch
	}
	return nil
}

// OnChange implements readline.Listener.
func (e *editor) OnChange(line []rune, cursor int, key rune) ([]rune, int, bool) {
	if key != readline.CharBell || e.pending == nil {
		return nil, 0, false
	}
	line, cursor = e.pending(line, cursor)
	e.pending = nil
	return line, cursor, true
}

func inserting(text string) edit {
	return func(line []rune, cursor int) ([]rune, int) {
		added := []rune(text)
		return slices.Insert(line, cursor, added...), cursor + len(added)
	}
}

func deleteAtCursor(line []rune, cursor int) ([]rune, int) {
	return slices.Delete(line, cursor, min(cursor+1, len(line))), cursor
}

// transpose swaps the characters on both sides of the cursor, or at the line's end the last two.
func transpose(line []rune, cursor int) ([]rune, int) {
	if cursor > 0 && len(line) > 1 {
		cursor = min(cursor+1, len(line))
		line[cursor-2], line[cursor-1] = line[cursor-1], line[cursor-2]
	}
	return line, cursor
}

// complete adds what all candidates agree on. If that is nothing, it lists them above the line.
func (e *editor) complete(line []rune, cursor int) ([]rune, int) {
	typed, candidates := e.completer.complete(string(line[:cursor]))
	if len(candidates) == 0 {
		return line, cursor
	}
	shared := []rune(candidates[0])
	for _, candidate := range candidates[1:] {
		for !strings.HasPrefix(candidate, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	added := strings.TrimPrefix(string(shared), typed)
	if added == "" && len(candidates) > 1 {
		e.Clean()
		e.terminal.show(inColumns(candidates, e.width()))
	}
	return inserting(added)(line, cursor)
}

// inColumns lays words out in a few lines, and counts those that do not fit.
func inColumns(words []string, width int) string {
	const mostLines, gap = 12, 2
	widest := 0
	for _, word := range words {
		widest = max(widest, render.Width(word))
	}
	perLine := max(width/(widest+gap), 1)
	shown := words[:min(len(words), mostLines*perLine)]
	var out strings.Builder
	for row := range slices.Chunk(shown, perLine) {
		var line string
		for _, word := range row {
			line += word + strings.Repeat(" ", widest+gap-render.Width(word))
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if len(shown) < len(words) {
		fmt.Fprintf(&out, "(and %d more)\n", len(words)-len(shown))
	}
	return out.String()
}

// painter shows the runes that stand for something else, or that a terminal would obey.
type painter struct{}

// Paint implements readline.Painter.
func (painter) Paint(line []rune, _ int) []rune {
	shown := slices.Clone(line)
	for i, r := range shown {
		switch {
		case r == lineBreakRune:
			shown[i] = '↵'
		case r < ' ' && r != '\t' && r != '\n', 0x7f <= r && r <= 0x9f:
			shown[i] = ' '
		}
	}
	return shown
}
