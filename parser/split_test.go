package parser

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func splitByLine(script string, commands bool) []Piece {
	s := Splitter{Commands: commands}
	var pieces []Piece
	for line := range strings.Lines(script) {
		pieces = append(pieces, s.Feed(line)...)
	}
	if last, ok := s.Flush(); ok {
		pieces = append(pieces, last)
	}
	return pieces
}

func TestSplit(t *testing.T) {
	statements := []string{
		"SELECT ';\n''; ', \"a;\" -- ;\n;",
		`SELECT E'\';', date'\';`,
		"SELECT $$;$$, $a$\n$$;$a$, a$b$ /* ; /* ; */\n; */;",
		"SELECT (1;",
		"PATTERN (a $);",
		"SELECT 2",
	}
	script := "-- first\n;; /* ; */ " + strings.Join(statements, "\n") + "\n"
	pieces := Split(script)
	assert.Equal(t, pieces, splitByLine(script, false))
	var texts []string
	for _, piece := range pieces {
		texts = append(texts, piece.Text)
		assert.True(t, strings.HasPrefix(script[piece.Offset:], piece.Text))
		assert.Equal(t, 1+strings.Count(script[:piece.Offset], "\n"), piece.Line)
	}
	assert.Equal(t, statements, texts)
}

func TestCommandsLeaveTheStatementPending(t *testing.T) {
	assert.Equal(t, []Piece{
		{Text: `\echo it's; fine`, Command: true, Offset: 11, Line: 1},
		{Text: "SELECT '\\' \r\n, 2;", Line: 1},
	}, splitByLine("SELECT '\\' \\echo it's; fine\r\n, 2;", true))
}

func TestUnclosedCommentIsReported(t *testing.T) {
	assert.Equal(t, []Piece{{Text: "/*", Offset: 1, Line: 2}}, Split("\n/* SELECT 1;"))
}

func TestSplitterState(t *testing.T) {
	for text, want := range map[string]byte{"a;": '=', "a": '-', "a(": '(', "a('": '\'', `"`: '"', "$x$": '$', "/*": '*', "-- '": '='} {
		var s Splitter
		s.Feed(text + "\n")
		assert.Equal(t, string(want), string(s.State()), text)
	}
}
