package function

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
)

// regex is one of PostgreSQL's regular expressions, run by package regexp in time linear in the text.
type regex struct {
	*regexp.Regexp
	// inContext, which is set if the expression looks at the character before it, consumes that character
	// and captures the expression as its first group.
	inContext *regexp.Regexp
	global    bool
}

type regexOptions struct{ ignoreCase, dotStopsAtLine, anchorsAtLines, literal, expanded, global bool }

func (o *regexOptions) set(flags string) error {
	for _, flag := range flags {
		switch flag {
		case 'g':
			o.global = true
		case 'i', 'c':
			o.ignoreCase = flag == 'i'
		case 'x', 't':
			o.expanded = flag == 'x'
		case 'q':
			o.literal = true
		case 'n', 'm', 'p', 'w', 's':
			o.dotStopsAtLine, o.anchorsAtLines = flag != 'w' && flag != 's', flag != 'p' && flag != 's'
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}

func (o *regexOptions) prefix() string {
	var flags string
	if o.ignoreCase {
		flags += "i"
	}
	if o.anchorsAtLines {
		flags += "m"
	}
	if !o.dotStopsAtLine {
		flags += "s"
	}
	return "(?" + flags + ":"
}

var embeddedOptions = regexp.MustCompile(`^\(\?([cimnpqstwx]+)\)`)

func compileRegex(pattern, flags string) (*regex, error) {
	var options regexOptions
	if err := options.set(flags); err != nil {
		return nil, err
	}
	if embedded := embeddedOptions.FindStringSubmatch(pattern); embedded != nil && !options.literal {
		pattern = pattern[len(embedded[0]):]
		_ = options.set(embedded[1]) // the expression admits only valid flags
	}
	body, err := translateRegex(pattern, options)
	if err != nil {
		return nil, err
	}
	// Parsing the body alone catches a parenthesis that would close the group put round it.
	tree, err := syntax.Parse(body, syntax.Perl)
	if err != nil {
		return nil, invalidRegex(err)
	}
	re := &regex{global: options.global}
	compile := func(expression string) *regexp.Regexp {
		compiled, compileErr := regexp.Compile(expression)
		if err = errors.Join(err, compileErr); compileErr == nil && !anyNode(tree, isReluctant) {
			compiled.Longest()
		}
		return compiled
	}
	re.Regexp = compile(options.prefix() + body + ")")
	if anyNode(tree, looksBehind) {
		re.inContext = compile("(?s:.)(" + options.prefix() + body + "))")
	}
	if err != nil {
		return nil, invalidRegex(err)
	}
	return re, nil
}

func invalidRegex(err error) error {
	reason := err.Error()
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		reason = problem.Code.String()
	}
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

// anyNode recurses no deeper than package syntax lets an expression nest.
func anyNode(tree *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(tree) || slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return anyNode(sub, test) })
}

func isReluctant(node *syntax.Regexp) bool { return node.Flags&syntax.NonGreedy != 0 }

func looksBehind(node *syntax.Regexp) bool {
	return slices.Contains([]syntax.Op{syntax.OpBeginLine, syntax.OpBeginText, syntax.OpWordBoundary, syntax.OpNoWordBoundary}, node.Op)
}

// What differs between the two syntaxes, inside and outside brackets. Go's own classes know only ASCII.
var (
	bracketTranslations = [][2]string{
		{`\w`, `\pL\d_`}, {`\s`, `\s\v`}, {`\b`, `\x08`}, {`\B`, `\\`}, {`\e`, `\x1b`},
		{"[:alpha:]", `\pL`}, {"[:alnum:]", `\pL\d`}, {"[:word:]", `\pL\d_`}, {"[:upper:]", `\p{Lu}`}, {"[:lower:]", `\p{Ll}`},
	}
	plainTranslations = [][2]string{
		{`\w`, `[\pL\d_]`}, {`\W`, `[^\pL\d_]`}, {`\s`, `[\s\v]`}, {`\S`, `[^\s\v]`}, {`\b`, `\x08`}, {`\B`, `\\`}, {`\e`, `\x1b`},
		{`\y`, `\b`}, {`\Y`, `\B`}, {`\m`, `\b`}, {`\M`, `\b`}, {`\Z`, `\z`}, {"[[:<:]]", `\b`}, {"[[:>:]]", `\b`},
	}
	codePointEscape = regexp.MustCompile(`^\\(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|x([[:xdigit:]]+))`)
	bracketOpening  = regexp.MustCompile(`^\[\^?\]?`)
	namedClass      = regexp.MustCompile(`^\[:\w+:\]`)
	lookaround      = regexp.MustCompile(`^\(\?<?[=!]`)
)

func translateRegex(pattern string, options regexOptions) (string, error) {
	if options.literal {
		return regexp.QuoteMeta(pattern), nil
	}
	var out strings.Builder
	for inBrackets := false; pattern != ""; {
		length, translation := 1, pattern[:1]
		translations := plainTranslations
		if inBrackets {
			translations = bracketTranslations
		}
		known := slices.IndexFunc(translations, func(pair [2]string) bool { return strings.HasPrefix(pattern, pair[0]) })
		switch c := pattern[0]; {
		case known >= 0:
			length, translation = len(translations[known][0]), translations[known][1]
			if options.ignoreCase && strings.HasPrefix(translation, `\p{L`) {
				translation = `\pL` // letters without case too
			}
		case c == '\\':
			var err error
			if length, translation, err = translateEscape(pattern); err != nil {
				return "", err
			}
		case inBrackets && c == '[' && namedClass.MatchString(pattern):
			translation = namedClass.FindString(pattern)
			length = len(translation)
		case inBrackets:
			inBrackets = c != ']'
		case c == '[':
			translation, inBrackets = bracketOpening.FindString(pattern), true
			if length = len(translation); options.dotStopsAtLine && translation == "[^" {
				translation += `\n`
			}
		case c == '(' && lookaround.MatchString(pattern):
			return "", sqlerr.Unsupported("lookahead or lookbehind in a regular expression")
		case options.expanded && c == '#':
			comment, _, _ := strings.Cut(pattern, "\n")
			length, translation = len(comment), ""
		case options.expanded && strings.IndexByte(" \t\r\n", c) >= 0:
			translation = ""
		}
		out.WriteString(translation)
		pattern = pattern[length:]
	}
	return out.String(), nil
}

func translateEscape(pattern string) (length int, translation string, err error) {
	if parts := codePointEscape.FindStringSubmatch(pattern); parts != nil {
		return len(parts[0]), `\x{` + strings.Join(parts[1:], "") + "}", nil
	}
	switch c, size := utf8.DecodeRuneInString(pattern[1:]); {
	case c >= '1' && c <= '9':
		return 0, "", sqlerr.Unsupported("a back reference in a regular expression")
	case size > 1:
		return 1 + size, string(c), nil
	default:
		return 1 + size, pattern[:1+size], nil
	}
}

// findFrom returns the bounds of the first match, and of its groups, that starts at or after a byte.
func (re *regex) findFrom(text string, start int) []int {
	var match []int
	if start == 0 || re.inContext == nil {
		match = re.FindStringSubmatchIndex(text[start:])
	} else {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
		if match = re.inContext.FindStringSubmatchIndex(text[start:]); match != nil {
			match = match[2:]
		}
	}
	for i, bound := range match {
		if bound >= 0 {
			match[i] += start
		}
	}
	return match
}

// matches yields the successive matches. Unlike package regexp's, an empty one may follow another directly.
func (re *regex) matches(text string, start int) func(yield func(match []int) bool) {
	return func(yield func([]int) bool) {
		for start <= len(text) {
			match := re.findFrom(text, start)
			if match == nil || !yield(match) {
				return
			}
			if start = match[1]; match[0] == start {
				_, size := utf8.DecodeRuneInString(text[start:])
				start += max(size, 1)
			}
		}
	}
}
