package console

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/sqlerr"
)

// helpText holds the topics of \h. Each begins with a line "== name, other names: summary",
// and ends with an example that a test runs.
//
//go:embed help.txt
var helpText string

type topic struct {
	names   []string
	summary string
	text    string
}

func topics() []topic {
	var all []topic
	for _, section := range strings.Split("\n"+helpText, "\n== ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		names, summary, _ := strings.Cut(heading, ": ")
		all = append(all, topic{names: strings.Split(names, ", "), summary: summary, text: text})
	}
	return all
}

// HelpTopics returns every name that \h knows.
func HelpTopics() []string {
	var names []string
	for _, t := range topics() {
		names = append(names, t.names...)
	}
	for _, r := range recipes() {
		// The short words of a title, such as "the", are not what anyone looks for.
		const shortest = 5
		words := strings.FieldsFunc(r.headings, isBetweenWords)
		names = append(names, slices.DeleteFunc(words, func(word string) bool { return len(word) < shortest })...)
	}
	return names
}

func (c *Console) help(in invocation) error {
	wanted := strings.Join(strings.Fields(strings.ToLower(strings.TrimRight(in.rest, ";"))), " ")
	var text strings.Builder
	if wanted == "" {
		text.WriteString("\\h TOPIC shows its syntax and an example. \\? lists the backslash commands.\n\n")
		for _, t := range topics() {
			fmt.Fprintf(&text, "  %-16s %s\n", t.names[0], t.summary)
		}
		text.WriteString("\nFor a recipe, give a word of its title, as in \\h funnel.\n\n")
		for _, r := range recipes() {
			fmt.Fprintf(&text, "  %s\n", r.title)
		}
		return c.pageText(text.String())
	}
	found := findTopics(func(name string) bool { return name == wanted })
	if found == nil && slices.Contains(analyze.FunctionNames(), wanted) {
		return c.listFunctions(invocation{args: []string{wanted}})
	}
	var cooked []recipe
	if found == nil {
		cooked = findRecipes(wanted)
		found = findTopics(func(name string) bool { return strings.HasPrefix(name, wanted) || strings.HasPrefix(wanted, name+" ") })
	}
	if len(found)+len(cooked) == 0 {
		return sqlerr.New(sqlerr.UndefinedObject, `there is no help for "%s"`, wanted).
			WithHint(`\h lists the topics, and \df the functions.`).Suggest(wanted, HelpTopics())
	}
	for _, t := range found {
		fmt.Fprintf(&text, "%s: %s\n\n%s\n\n", strings.ToUpper(t.names[0]), t.summary, strings.TrimRight(t.text, "\n"))
	}
	for _, r := range cooked {
		fmt.Fprintf(&text, "RECIPE: %s\n\n%s\n\n", r.title, r.text)
	}
	return c.pageText(text.String())
}

func findTopics(matches func(name string) bool) []topic {
	var found []topic
	for _, t := range topics() {
		if slices.ContainsFunc(t.names, matches) {
			found = append(found, t)
		}
	}
	return found
}
