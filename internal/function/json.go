package function

import "strings"

func trimJSON(text string) string { return strings.Trim(text, " \t\r\n") }

// jsonKind names the type of a valid value without spaces round it.
func jsonKind(value string) string {
	switch value[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}
