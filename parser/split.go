package parser

import "strings"

// Piece is one statement of a script, or one backslash command.
type Piece struct {
	// Text runs from a statement's first token through its semicolon, if it has one,
	// or from a command's backslash to the end of its line.
	Text    string
	Command bool
	Offset  int // of Text in the script, in bytes
	Line    int // on which Text begins, counted from 1
}

// Split cuts a whole script into its statements, leaving out empty ones. It knows no backslash commands.
func Split(script string) []Piece {
	var s Splitter
	pieces := s.Feed(script)
	if last, ok := s.Flush(); ok {
		pieces = append(pieces, last)
	}
	return pieces
}

// Splitter cuts a script into statements as its lines arrive, in linear time. The zero Splitter is ready for use.
//
// A semicolon ends a statement even inside parentheses, where no statement of minidb has one,
// so that one parenthesis too few does not swallow the rest of a script.
type Splitter struct {
	// Commands makes a backslash outside quotes and comments begin a command, as in psql.
	// A statement that the command interrupts stays pending.
	Commands bool

	offset, lines int // bytes and line breaks before the text in hand

	started bool // a statement has begun
	begun   Piece
	pending strings.Builder // its text from earlier calls

	parentheses      int
	comments         int    // open block comments
	closer           string // ends the open string or quoted name
	backslashEscapes bool
}

// Feed reads more of the script and returns the pieces that it completes.
// Unless it is the script's last, text must end with a line break.
func (s *Splitter) Feed(text string) []Piece {
	var pieces []Piece
	counted := 0 // s.lines includes the line breaks of text[:counted]
	pieceAt := func(offset int) Piece {
		s.lines, counted = s.lines+strings.Count(text[counted:offset], "\n"), offset
		return Piece{Offset: s.offset + offset, Line: s.lines + 1}
	}
	from := 0 // where the current statement's part of text begins
	for i := s.skipQuoted(text, 0); i < len(text); i = s.skipQuoted(text, i) {
		switch c := text[i]; {
		case isSpace(c), c == ';' && !s.started:
			i++
		case strings.HasPrefix(text[i:], "--"):
			i = lineEnd(text, i)
		case strings.HasPrefix(text[i:], "/*"):
			if !s.started {
				s.begun = pieceAt(i)
			}
			s.comments, i = 1, i+2
		case c == ';':
			i++
			pieces = append(pieces, s.finish(text[from:i]))
		case c == '\\' && s.Commands:
			if s.started {
				s.pending.WriteString(text[from:i])
			}
			command := pieceAt(i)
			from = lineEnd(text, i)
			command.Text, command.Command = text[i:from], true
			pieces, i = append(pieces, command), from
		default:
			if !s.started {
				s.started, s.begun, from = true, pieceAt(i), i
			}
			i = s.skipToken(text, i)
		}
	}
	if s.started {
		s.pending.WriteString(text[from:])
	}
	s.lines += strings.Count(text[counted:], "\n")
	s.offset += len(text)
	return pieces
}

// skipToken passes the word or character at offset, and notes what it opens or closes.
func (s *Splitter) skipToken(text string, offset int) int {
	switch c := text[offset]; {
	case lower(c) == 'e' && strings.HasPrefix(text[offset+1:], "'"):
		s.closer, s.backslashEscapes = "'", true
		return offset + 2
	case isWordStart(c):
		return wordEnd(text, offset)
	case c == '\'' || c == '"':
		s.closer, s.backslashEscapes = text[offset:offset+1], false
	case c == '$':
		s.closer = dollarTag(text[offset:])
		return offset + max(1, len(s.closer))
	case c == '(':
		s.parentheses++
	case c == ')':
		s.parentheses--
	}
	return offset + 1
}

// skipQuoted passes what is left of an open comment, string or quoted name.
func (s *Splitter) skipQuoted(text string, offset int) int {
	closed := false
	switch {
	case s.comments > 0:
		offset, s.comments = commentEnd(text, offset, s.comments)
	case len(s.closer) == 1:
		offset, closed = quoteEnd(text, offset, s.closer[0], s.backslashEscapes)
	case s.closer != "":
		var after string
		_, after, closed = strings.Cut(text[offset:], s.closer)
		offset = len(text) - len(after)
	}
	if closed {
		s.closer = ""
	}
	return offset
}

// finish ends the current statement, whose last part is given.
func (s *Splitter) finish(last string) Piece {
	piece := s.begun
	piece.Text = last
	if s.pending.Len() > 0 {
		s.pending.WriteString(last)
		piece.Text = s.pending.String()
	}
	*s = Splitter{Commands: s.Commands, offset: s.offset, lines: s.lines}
	return piece
}

// Flush ends the pending statement, which has no semicolon, and returns it if there is one.
// A comment that is never closed counts as a statement, so that parsing it reports the mistake.
func (s *Splitter) Flush() (Piece, bool) {
	if !s.started && s.comments > 0 {
		return s.finish("/*"), true
	}
	started := s.started
	piece := s.finish("")
	piece.Text = strings.TrimRight(piece.Text, " \t\r\n")
	return piece, started
}

// Pending returns the text so far of a statement that has not ended.
func (s *Splitter) Pending() string { return s.pending.String() }

// State tells what is open, by the character that psql's prompt has for it: = for nothing, - for a statement,
// ( for a parenthesis, * for a comment, and ', " or $ for that kind of quotes.
func (s *Splitter) State() byte {
	switch {
	case s.comments > 0:
		return '*'
	case s.closer != "":
		return s.closer[0]
	case s.parentheses > 0:
		return '('
	case s.started:
		return '-'
	}
	return '='
}
