package console

import (
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/docs"
)

// recipe is a section of the cookbook, with its subsections.
type recipe struct {
	title, text string
	headings    string // its own and its subsections', in lower case
}

var markdownLink = regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`)

// recipes returns the cookbook as plain text, where what Markdown fences is indented.
func recipes() []recipe {
	var all []recipe
	for _, section := range strings.Split(docs.Cookbook, "\n## ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		r, fenced := recipe{title: title, headings: title}, false
		for line := range strings.Lines(body) {
			switch {
			case strings.HasPrefix(line, "```"):
				fenced = !fenced
				if !strings.HasSuffix(r.text, "\n\n") {
					r.text += "\n"
				}
			case fenced:
				r.text += "  " + line
			case strings.HasPrefix(line, "### "):
				r.headings += " " + line
				r.text += strings.TrimPrefix(line, "### ")
			case strings.HasPrefix(line, "!["), line == "\n" && strings.HasSuffix(r.text, "\n\n"):
			default:
				r.text += markdownLink.ReplaceAllString(line, "$1")
			}
		}
		r.text, r.headings = strings.Trim(r.text, "\n"), strings.ToLower(r.headings)
		all = append(all, r)
	}
	return all
}

// findRecipes returns those whose headings have each wanted word, in the singular or the plural.
func findRecipes(wanted string) []recipe {
	return slices.DeleteFunc(recipes(), func(r recipe) bool {
		words := strings.FieldsFunc(r.headings, isBetweenWords)
		return strings.Trim(wanted, ", ") == "" || slices.ContainsFunc(strings.FieldsFunc(wanted, isBetweenWords), func(word string) bool {
			return !slices.Contains(words, word) && !slices.Contains(words, word+"s") && !slices.Contains(words, strings.TrimSuffix(word, "s"))
		})
	})
}

func isBetweenWords(c rune) bool { return c == ' ' || c == ',' || c == '\n' }
