package differential

import (
	_ "embed"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

//go:embed testdata/grammar.txt
var grammarText string

// rule is the ways to write one symbol.
type rule struct {
	leaves, branches []string
	isExpression     bool
}

// phrase is generated SQL, with the expressions directly inside it.
type phrase struct {
	sql      string
	operands []phrase
}

type generator struct {
	rules  map[string]*rule
	random *rand.Rand
}

var (
	heading = regexp.MustCompile(`^([(\[])(\w+)[)\]]$`)
	symbol  = regexp.MustCompile(`\$[a-z_]{2,}`)
)

func newGenerator(seed uint64) *generator {
	g := &generator{rules: map[string]*rule{}, random: rand.New(rand.NewPCG(seed, 0))}
	var current *rule
	for line := range strings.Lines(grammarText) {
		line = strings.TrimSpace(line)
		if parts := heading.FindStringSubmatch(line); parts != nil {
			current = &rule{isExpression: parts[1] == "("}
			g.rules["$"+parts[2]] = current
		} else if leaves, ok := strings.CutPrefix(line, "= "); ok {
			current.leaves = append(current.leaves, strings.Split(leaves, " ; ")...)
		} else if line != "" && line[0] != '#' {
			current.branches = append(current.branches, strings.Split(line, " ; ")...)
		}
	}
	return g
}

// expand replaces the symbols in a text, through at most depth branches.
func (g *generator) expand(text string, depth int) (p phrase) {
	p.sql = symbol.ReplaceAllStringFunc(text, func(name string) string {
		r := g.rules[name]
		choices, below := r.leaves, depth
		if len(r.leaves) == 0 || depth > 0 && len(r.branches) > 0 && g.random.IntN(4) > 0 {
			choices, below = r.branches, depth-1
		}
		inner := g.expand(choices[g.random.IntN(len(choices))], below)
		if !r.isExpression {
			p.operands = append(p.operands, inner.operands...)
			return inner.sql
		}
		inner.sql = "(" + inner.sql + ")"
		p.operands = append(p.operands, inner)
		return inner.sql
	})
	return p
}

func TestGrammarDefinesEverySymbol(t *testing.T) {
	rules := newGenerator(0).rules
	for _, name := range symbol.FindAllString(grammarText, -1) {
		require.Contains(t, rules, name)
	}
}
