package console

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/minidb/minidb/parser"
)

// splitArguments cuts text at spaces. Single quotes group and are dropped. Double quotes group and stay,
// since they belong to a name. A variable outside quotes becomes what value gives, which is never cut.
func splitArguments(text string, value func(parser.Variable) (string, bool)) (args []string, closed bool) {
	var arg []byte
	var quote byte
	inArg := false
	for i := 0; i < len(text); i++ {
		v, isVariable := parser.VariableAt(text, i)
		var replacement string
		if isVariable && quote == 0 {
			replacement, isVariable = value(v)
		}
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			if inArg {
				args, arg, inArg = append(args, string(arg)), nil, false
			}
			continue
		case quote == 0 && isVariable:
			arg, i = append(arg, replacement...), v.End-1
		case quote == 0 && strings.HasPrefix(text[i:], "::"):
			arg, i = append(arg, "::"...), i+1
		case quote == '\'' && strings.HasPrefix(text[i:], "''"):
			arg, i = append(arg, c), i+1
		case c == quote || quote == 0 && (c == '\'' || c == '"'):
			quote ^= c
			if c == '"' {
				arg = append(arg, c)
			}
		default:
			arg = append(arg, c)
		}
		inArg = true
	}
	if inArg {
		args = append(args, string(arg))
	}
	return args, quote == 0
}

// asArgument is written for a command that takes names rather than SQL. As there single quotes only group, :'name' is the bare value.
func (vs Variables) asArgument(v parser.Variable) (string, bool) {
	if v.Quote == '\'' {
		v.Quote = 0
	}
	return vs.written(v)
}

// unquoted returns what double quotes hold, or else the argument as it is.
func unquoted(arg string) string {
	if len(arg) >= 2 && arg[0] == '"' && arg[len(arg)-1] == '"' {
		return strings.ReplaceAll(arg[1:len(arg)-1], `""`, `"`)
	}
	return arg
}

// filePath interprets an argument that names a file.
func filePath(arg string) string {
	arg = unquoted(arg)
	if rest, ok := strings.CutPrefix(arg, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return arg
}
