package shell

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Some of Unicode's noncharacters stand for what readline cannot take as keys or hold in a line.
const (
	pasteRune     = '\uFDD0' // the next stretch of pasted text
	lineBreakRune = '\uFDD1' // a line break inside an entry of the history
	deleteRune    = '\uFDD2' // the Delete key, which readline takes for Ctrl-D, so that on an empty line it would quit
)

// A terminal puts these marks round pasted text when asked to.
const (
	pasteBegins = "\x1b[200~"
	pasteEnds   = "\x1b[201~"
)

// escapedKeys gives the key that readline is to see for each sequence that terminals send. Others are dropped.
// Home and End have three spellings: xterm's, that of tmux and the Linux console, and rxvt's.
var escapedKeys = func() map[string]string {
	keys := map[string]string{}
	for key, sequences := range map[string]string{
		string(rune(readline.CharPrev)):      "[A OA",
		string(rune(readline.CharNext)):      "[B OB",
		string(rune(readline.CharForward)):   "[C OC",
		string(rune(readline.CharBackward)):  "[D OD",
		string(rune(readline.CharLineStart)): "[H OH [1~ [7~",
		string(rune(readline.CharLineEnd)):   "[F OF [4~ [8~",
		string(deleteRune):                   "[3~",
		"\x1bb":                              "b [1;5D [1;3D Od", // a word back, also for Ctrl or Alt with an arrow
		"\x1bf":                              "f [1;5C [1;3C Oc",
		"\x1bd":                              "d",
		"\x1b\x7f":                           "\x7f",
	} {
		for sequence := range strings.FieldsSeq(sequences) {
			keys["\x1b"+sequence] = key
		}
	}
	return keys
}()

// keyboard stands between the terminal and readline, which knows nothing of pasting: it would take a pasted tab
// for completion, and draw the line again for each character. Pasted text reaches it as one pasteRune,
// which the editor then replaces.
type keyboard struct {
	ctx   context.Context
	input io.Reader

	mutex   sync.Mutex
	unread  []byte
	pasting bool
	afterCR bool
	pastes  []string // one for each pasteRune on its way through readline
}

func newKeyboard(ctx context.Context, input io.Reader) *keyboard {
	return &keyboard{ctx: ctx, input: input}
}

// Read gives readline one key at a time, so that nothing waits in its buffers while a statement runs.
func (k *keyboard) Read(buffer []byte) (int, error) {
	for {
		if key := k.nextKey(); key != "" {
			return copy(buffer, key), nil
		}
		if err := k.fill(); err != nil {
			return 0, err
		}
	}
}

// fill waits for input, or for the shell's end.
func (k *keyboard) fill() error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer sqlerr.Recover(&err)
		chunk := make([]byte, 16<<10)
		n, err := k.input.Read(chunk)
		k.mutex.Lock()
		defer k.mutex.Unlock()
		k.unread = append(k.unread, chunk[:n]...)
	}()
	select {
	case err := <-done:
		return err
	case <-k.ctx.Done():
		return io.EOF
	}
}

// discard drops what was typed or pasted ahead.
func (k *keyboard) discard() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.unread, k.pasting = nil, false
}

// nextKey returns nothing if it needs more input.
func (k *keyboard) nextKey() string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for len(k.unread) > 0 && !k.isIncomplete() {
		first, afterCR := k.unread[0], k.afterCR
		k.afterCR = first == '\r'
		switch text := k.leadingText(); {
		case bytes.HasPrefix(k.unread, []byte(pasteBegins)), bytes.HasPrefix(k.unread, []byte(pasteEnds)):
			k.pasting = k.take(len(pasteBegins)) == pasteBegins
		case first == '\n' && afterCR, first == 0:
			k.take(1)
		case k.isPasted(text):
			k.pastes = append(k.pastes, k.take(len(text)))
			return string(pasteRune)
		case first == readline.CharInterrupt:
			k.pasting = false
			return k.take(1)
		case k.pasting && len(text) == 0 && first != '\r' && first != '\n':
			k.take(1) // a pasted control character is no key
		case first == readline.CharEsc:
			if key := escapedKeys[k.take(escapeLength(k.unread))]; key != "" {
				return key
			}
		default:
			// A byte that is no character becomes one here, or readline would wait for the rest of it.
			r, size := utf8.DecodeRune(k.unread)
			k.take(size)
			return string(r)
		}
	}
	return ""
}

// isIncomplete reports whether the input ends inside its first character or escape sequence.
func (k *keyboard) isIncomplete() bool {
	return !utf8.FullRune(k.unread) || k.unread[0] == readline.CharEsc && escapeLength(k.unread) == 0
}

// leadingText returns the whole characters before the first control character other than a tab.
func (k *keyboard) leadingText() []byte {
	end := 0
	for end < len(k.unread) && utf8.FullRune(k.unread[end:]) {
		r, size := utf8.DecodeRune(k.unread[end:])
		if r < ' ' && r != '\t' || r == readline.CharBackspace {
			break
		}
		end += size
	}
	return k.unread[:end]
}

// isPasted tells pasted text from typing. Where the terminal does not mark it, the signs are
// more characters at once than fingers make, or a tab with other input hard behind it.
func (k *keyboard) isPasted(text []byte) bool {
	const longestBurst = 64
	tab := bytes.IndexByte(text, '\t')
	tabIsFollowed := tab >= 0 && len(bytes.TrimLeft(k.unread[tab:], "\t")) > 0
	return len(text) > 0 && (k.pasting || tabIsFollowed || tab < 0 && len(text) > longestBurst)
}

// escapeLength returns the length of the key that begins with an escape character, such as an arrow's, or zero if more must come.
// An escape that begins no key has the length 1, and leaves what follows it alone.
func escapeLength(input []byte) int {
	switch {
	case len(input) == 1:
		return 0
	case escapedKeys[string(input[:2])] != "":
		return 2
	case input[1] != '[' && input[1] != 'O':
		return 1
	}
	// Numbers and semicolons lead up to a final letter or sign.
	for i := 2; i < len(input); i++ {
		switch c := input[i]; {
		case c < ' ' || c > '~':
			return i
		case c >= '@':
			return i + 1
		}
	}
	return 0
}

func (k *keyboard) take(length int) string {
	taken := string(k.unread[:length])
	k.unread = k.unread[length:]
	return taken
}

// takePaste returns the text that a pasteRune stands for.
func (k *keyboard) takePaste() (text string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if len(k.pastes) > 0 {
		text, k.pastes = k.pastes[0], k.pastes[1:]
	}
	return text
}
