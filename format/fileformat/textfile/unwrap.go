package textfile

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/minidb/minidb/internal/sqlerr"
)

// unwrapper passes on the elements of the array under one key of each outer object, as in {"Records": [{...}, {...}]}.
// Of the rest it keeps only the line ends, so that errors give the file's lines. It holds no more than a key at a time.
type unwrapper struct {
	text     io.Reader
	key      string
	fileName string

	depth             int
	inString, escaped bool
	lastString        []byte // of an outer object, with its quotes: the key, when a value starts
	inRecords, found  bool
}

func (u *unwrapper) Read(p []byte) (int, error) {
	n, err := u.text.Read(p)
	kept := 0
	for _, b := range p[:n] {
		if u.step(b) || isLineEnd(b) {
			p[kept] = b
			kept++
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
	case u.depth != 0:
		err = sqlerr.New(sqlerr.InvalidTextRepresentation, "the outer object of file %q is not complete", u.fileName)
	case !u.found:
		err = sqlerr.New(sqlerr.BadCopyFileFormat, "file %q has no outer object with an array under the key %q", u.fileName, u.key)
	}
	return kept, err
}

// step takes the next byte, and reports whether it is inside the array.
func (u *unwrapper) step(b byte) bool {
	const longestEscape = len(`\u0000`)
	if u.depth == 1 && b == '"' && !u.inString {
		u.lastString = u.lastString[:0]
	}
	if u.depth == 1 && (u.inString || b == '"') && len(u.lastString) < longestEscape*len(u.key)+2 {
		u.lastString = append(u.lastString, b)
	}
	switch {
	case u.escaped:
		u.escaped = false
	case u.inString:
		u.escaped, u.inString = b == '\\', b != '"'
	case b == '"':
		u.inString = true
	case b == '[' && u.depth == 1:
		var key string
		u.inRecords = json.Unmarshal(u.lastString, &key) == nil && key == u.key
		u.found = u.found || u.inRecords
		u.depth++
		return false
	case b == '{' || b == '[':
		u.depth++
	case b == '}' || b == ']':
		u.depth--
		u.inRecords = u.inRecords && u.depth > 1
	}
	return u.inRecords
}
