package textfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
)

// jsonLayout is how a file arranges its objects.
type jsonLayout uint8

const (
	jsonLines  jsonLayout = iota // one to a line
	jsonStream                   // one after another, over any number of lines
	jsonArray
	jsonWrapped // in an array under a key of an outer object
)

func sniffJSON(sample []byte, options *Options) jsonLayout {
	sample = bytes.TrimLeft(sample, jsontext.Spaces)
	switch {
	case options.Records != "":
		return jsonWrapped
	case bytes.HasPrefix(sample, []byte("[")):
		return jsonArray
	case isObjectLine(sample):
		return jsonLines
	}
	// A log may start in the middle of a line.
	_, second, _ := bytes.Cut(sample, []byte("\n"))
	if options.IgnoreErrors && isObjectLine(second) {
		return jsonLines
	}
	return jsonStream
}

// isObjectLine reports whether text starts with a line that is one whole object.
func isObjectLine(text []byte) bool {
	end := jsontext.EndOfNested(text, 0)
	return end > 0 && text[0] == '{' && !bytes.ContainsAny(text[:end], "\r\n") && text[end] != '{' && text[end] != ' '
}

// cutJSON cuts before the last object at the top that starts in data.
func cutJSON(data []byte) (cut int) {
	for pos := 0; pos >= 0; pos = jsontext.EndOfNested(data, pos) {
		skip := bytes.IndexByte(data[pos:], '{')
		if skip < 0 {
			break
		}
		pos += skip
		cut = pos
	}
	return cut
}

// jsonSplitter makes a record of each object, and a cell of each of its members.
type jsonSplitter struct {
	options *Options
	// guesses remembers the key at each place of the previous object, which spares most look-ups.
	guesses []guess
	// matched is set by a key that names a field, and stranger is a key that names none.
	matched  bool
	stranger string
}

type guess struct {
	key   string
	field int
}

func (s *jsonSplitter) split(c *chunk, t *table) *sqlerr.Error {
	if c.file.layout == jsonArray && c.pos == 0 {
		if err := trimBrackets(c); err != nil {
			return err
		}
	}
	for !t.full() {
		for c.pos < c.end && (jsontext.IsSpace(c.data[c.pos]) || c.data[c.pos] == ',') {
			c.pos++
		}
		if c.pos == c.end {
			break
		}
		start := c.pos
		c.recordStart = start
		err := s.object(c, t)
		switch {
		case err == nil:
			err = c.checkText(start)
		case err.Code == sqlerr.InvalidTextRepresentation:
			err = s.located(c, start, err)
		default:
			err = c.fail(start, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skipRecord goes on at the next line, or where objects span lines, at the next that starts one.
// Inside an array there is no telling where the next object starts.
func (s *jsonSplitter) skipRecord(c *chunk, t *table) bool {
	if c.file.layout == jsonArray || c.file.layout == jsonWrapped {
		return false
	}
	if t.len() > 0 && int(t.starts[t.len()-1]) == c.recordStart {
		t.starts = t.starts[:t.len()-1]
	}
	c.pos = c.recordStart
	for first := true; c.pos < c.end && (first || c.file.layout == jsonStream && c.data[c.pos] != '{'); first = false {
		c.skipLine(c.pos)
	}
	return true
}

func (s *jsonSplitter) located(c *chunk, start int, err *sqlerr.Error) *sqlerr.Error {
	at := min(c.pos, c.end-1)
	rest, _, _ := bytes.Cut(c.data[at:c.end], []byte{c.file.newline})
	err = err.WithDetail("%s, but found %q.", err.Detail, excerpt(rest))
	if len(bytes.TrimSpace(rest)) == 0 {
		err = err.WithDetail("The object that starts with %q is not complete.", excerpt(bytes.TrimSpace(c.data[start:at])))
	}
	return c.fail(at, err)
}

// trimBrackets blanks out the brackets round the whole array.
func trimBrackets(c *chunk) *sqlerr.Error {
	text := c.data[:c.end]
	if at := bytes.IndexByte(text, '['); c.first && at >= 0 {
		text[at] = ' '
	}
	if c.last {
		end := len(bytes.TrimRight(text, jsontext.Spaces)) - 1
		if end < 0 || text[end] != ']' {
			return c.fail(max(end, 0), errJSON("The array of objects does not end with a bracket."))
		}
		text[end] = ' '
	}
	return nil
}

func errJSON(detail string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail("%s", detail)
}

// peek returns the next byte that is not a space. The end of the chunk gives zero.
func (c *chunk) peek() byte {
	for b := c.data[c.pos]; b <= ' ' && (b == ' ' || b == '\t' || isLineEnd(b) && c.file.layout != jsonLines); b = c.data[c.pos] {
		c.pos++
	}
	return c.data[c.pos]
}

func (s *jsonSplitter) object(c *chunk, t *table) *sqlerr.Error {
	if c.data[c.pos] != '{' {
		return errJSON("Expected an object").WithHint("Each record must be a JSON object. read_lines reads any text.")
	}
	row := t.addRow(c.pos)
	c.pos++
	for place := 0; c.peek() != '}'; place++ {
		field, err := s.key(c, t, place)
		if err != nil {
			return err
		}
		if c.peek() != ':' {
			return errJSON(`Expected ":"`)
		}
		c.pos++
		value, err := jsonValue(c)
		if err != nil {
			return err
		}
		if field >= 0 && t.columns[field] != nil {
			t.columns[field][row] = value
		}
		if next := c.peek(); next == ',' {
			c.pos++
		} else if next != '}' {
			return errJSON(`Expected "," or "}"`)
		}
	}
	c.pos++
	return nil
}

// key reads a member's name and returns its field, or -1.
func (s *jsonSplitter) key(c *chunk, t *table, place int) (int, *sqlerr.Error) {
	if c.peek() != '"' {
		return 0, errJSON("Expected a key in double quotes")
	}
	name, err := jsonString(c)
	if err != nil {
		return 0, err
	}
	key := name.Text(c.data)
	if place < len(s.guesses) && s.guesses[place].key == string(key) {
		return s.guesses[place].field, nil
	}
	field, known := t.places[string(key)]
	switch {
	case known:
	case t.discover:
		if field, err = t.addColumn(string(key)); err != nil {
			return 0, err
		}
	case s.options.Columns != nil:
		field = findName(t.names, string(key))
	default:
		field = -1
	}
	s.matched = s.matched || field >= 0
	if field < 0 {
		s.stranger = string(key)
	}
	s.guesses = slices.Grow(s.guesses, 1)[:max(len(s.guesses), place+1)]
	s.guesses[place] = guess{string(key), field}
	return field, nil
}

func jsonValue(c *chunk) (cell.Cell, *sqlerr.Error) {
	first := c.peek()
	from := c.pos
	switch first {
	case '"':
		return jsonString(c)
	case '{', '[':
		return jsonNested(c)
	}
	end := jsontext.EndOfWord(c.data, from)
	form := cell.Bare
	switch token := c.data[from:end]; string(token) {
	case "null":
		form = cell.Null
	case "true", "false", "NaN", "Infinity", "-Infinity": // Python writes the last three
	default:
		if !jsontext.IsNumber(token) {
			return 0, errJSON("Expected a value")
		}
	}
	c.pos = end
	return cell.New(from, end, form), nil
}

// jsonNested keeps an object or an array as written, but for the indentation of one that spans lines.
func jsonNested(c *chunk) (cell.Cell, *sqlerr.Error) {
	from, end := c.pos, jsontext.EndOfNested(c.data[:c.end], c.pos)
	text := c.data[from:max(from, end)]
	spansLines := bytes.IndexByte(text, c.file.newline) >= 0
	if spansLines && c.file.layout == jsonLines || !json.Valid(text) {
		return 0, errJSON("Expected a valid object or array")
	}
	c.pos = end
	if !spansLines {
		return cell.New(from, end, cell.Nested), nil
	}
	start, compact := len(c.data), bytes.NewBuffer(c.data)
	_ = json.Compact(compact, text) // the text is valid
	c.data = compact.Bytes()
	return c.unescapedCell(start, cell.Nested), nil
}

func jsonString(c *chunk) (cell.Cell, *sqlerr.Error) {
	from := c.pos
	end, plain := jsontext.EndOfString(c.data[:c.end], from)
	if plain {
		c.pos = end
		return cell.New(from+1, end-1, cell.Quoted), nil
	}
	var text string
	if end < 0 || json.Unmarshal(c.data[from:end], &text) != nil {
		return 0, errJSON("Expected a valid string")
	}
	if strings.IndexByte(text, 0) >= 0 {
		return 0, sqlerr.New(sqlerr.CharacterNotInRepertoire, `\u0000 cannot be converted to text`)
	}
	start := len(c.data)
	c.pos, c.data = end, append(c.data, text...)
	return c.unescapedCell(start, cell.Quoted), nil
}
