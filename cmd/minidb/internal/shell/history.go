package shell

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/chzyer/readline"

	"github.com/minidb/minidb/format/fileformat/fileio"
)

const (
	historyEntries = 2000
	// longestEntry keeps a pasted load of data out of the history.
	longestEntry = 64 << 10
	// savedLineBreak keeps an entry on one line of the file, as in psql's.
	savedLineBreak = "\x01"
)

// history keeps whole statements in readline's list, and in a file that only its owner can read.
// readline's own file would hold single lines, for all to read.
type history struct {
	editor  *readline.Instance
	path    string   // empty if nothing is saved
	entries []string // as readline holds them, the latest last
	last    string
	warn    func(string)
}

func historyPath() string {
	if path, isSet := os.LookupEnv("MINIDB_HISTORY"); isSet {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".minidb_history")
}

func loadHistory(editor *readline.Instance, warn func(string)) *history {
	h := &history{editor: editor, path: historyPath(), warn: warn}
	h.rewind()
	h.withFile(func(file *os.File) error {
		content, err := io.ReadAll(file)
		if err != nil || len(content) == 0 {
			return err
		}
		entries := strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
		recent := entries[max(0, len(entries)-historyEntries):]
		for _, entry := range recent {
			h.remember(strings.ReplaceAll(entry, savedLineBreak, "\n"))
		}
		if len(entries) < 2*historyEntries {
			return nil
		}
		if err := file.Truncate(0); err != nil {
			return err
		}
		_, err = file.WriteString(strings.Join(recent, "\n") + "\n")
		return err
	})
	return h
}

// withFile opens the file for use. After one failure, which it reports, the history lasts only for this shell.
func (h *history) withFile(use func(*os.File) error) {
	if h.path == "" || h.path == os.DevNull {
		return
	}
	if err := useFile(h.path, use); err != nil {
		h.warn("The history will not be saved: " + err.Error() + "\n")
		h.path = ""
	}
}

func useFile(path string, use func(*os.File) error) error {
	if err := fileio.SpareDatabase(fileio.Anywhere{}, path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o600), use(file), file.Close())
}

func (h *history) add(entry string) {
	if strings.TrimSpace(entry) == "" || entry == h.last || len(entry) > longestEntry {
		return
	}
	h.remember(entry)
	h.withFile(func(file *os.File) error {
		_, err := file.WriteString(strings.ReplaceAll(entry, "\n", savedLineBreak) + "\n")
		return err
	})
}

// remember and rewind drop readline's error, which is only about a file of its own.
func (h *history) remember(entry string) {
	h.last = entry
	held := strings.ReplaceAll(entry, "\n", string(lineBreakRune))
	h.entries = append(h.entries[max(len(h.entries)+1-historyEntries, 0):], held)
	_ = h.editor.SaveHistory(held)
}

// rewind goes back to the list's end. Elsewhere, readline would save the recalled entry in place of a new one.
func (h *history) rewind() { _ = h.editor.SaveHistory("") }
