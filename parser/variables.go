package parser

import "strings"

// Variable is a place in a script that stands for one of the client's variables, as in psql: :name, :'name' or :"name".
type Variable struct {
	Name       string
	Quote      byte // ' for a string, " for a name, and 0 for the value as it is
	Start, End int  // in bytes
}

// Variables returns those of a statement, in order. There are none in strings, quoted names and comments.
func Variables(sql string) []Variable {
	var found []Variable
	var s Splitter
	for i := 0; i < len(sql); i = s.skipQuoted(sql, i) {
		v, isVariable := VariableAt(sql, i)
		switch {
		case isVariable:
			found, i = append(found, v), v.End
		case strings.HasPrefix(sql[i:], "::"):
			i += 2
		case strings.HasPrefix(sql[i:], "--"):
			i = lineEnd(sql, i)
		case strings.HasPrefix(sql[i:], "/*"):
			s.comments, i = 1, i+2
		default:
			i = s.skipToken(sql, i)
		}
	}
	return found
}

// VariableAt returns the variable that begins at a byte, if one does.
func VariableAt(text string, start int) (Variable, bool) {
	if text[start] != ':' || start+1 == len(text) {
		return Variable{}, false
	}
	v, from := Variable{Start: start}, start+1
	if text[from] == '\'' || text[from] == '"' {
		v.Quote = text[from]
		from++
	}
	v.End = from + variableNameLength(text[from:])
	v.Name = text[from:v.End]
	if v.Quote == 0 {
		return v, v.Name != ""
	}
	v.End++
	return v, v.Name != "" && v.End <= len(text) && text[v.End-1] == v.Quote
}

// IsVariableName reports whether a name is all letters, digits and underscores.
func IsVariableName(name string) bool { return name != "" && variableNameLength(name) == len(name) }

func variableNameLength(text string) (length int) {
	for length < len(text) && isWordPart(text[length]) {
		length++
	}
	return length
}
