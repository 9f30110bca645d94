package regex

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
)

func never() error { return nil }

func compile(t testing.TB, pattern string) *Regexp {
	re, err := Compile(pattern, Options{}, never)
	require.NoError(t, err, pattern)
	return re
}

// firstMatch returns the first match and its groups between bars, with - for a group that took no part.
func firstMatch(re *Regexp, text string) string {
	for start, end := range re.All(text, 0) {
		var parts []string
		for bounds := re.Captures(start, end); len(bounds) > 0; bounds = bounds[2:] {
			if bounds[0] < 0 {
				parts = append(parts, "-")
			} else {
				parts = append(parts, text[bounds[0]:bounds[1]])
			}
		}
		return strings.Join(parts, "|")
	}
	return "none"
}

// The answers are those of PostgreSQL 18.
func TestMatchesAndGroups(t *testing.T) {
	for _, c := range [][3]string{
		{`\mcaf\M`, "café", "none"},
		{`\mcafé\M`, "un café!", "café"},
		{`\Mb|a\m`, "a b", "none"},
		{`.\y.`, "éa b", "a "},
		{`o*?b.*`, "foobar", "oob"},
		{`a.*?b|x`, "abab", "abab"},
		{`(.*?)(\d+)(.*)`, "abc01234xyz", "abc0|abc|0|"},
		{`(?:(.*?)(\d+)(.*)){1,1}`, "abc01234xyz", "abc01234xyz|abc|01234|xyz"},
		{`(a|ab)(c|bcd)?(.*)`, "abcd", "abcd|ab|c|d"},
		{`(week|wee)(night|knights)`, "weeknights", "weeknights|wee|knights"},
		{`(a*)*`, "bc", "|"},
		{`(a*)+`, "aa", "aa|"},
		{`(a|(b))*`, "ba", "ba|a|-"},
		{`(a+?){0,2}`, "aaaa", "aaaa|aaa"},
		{`(a){0}b`, "ab", "b|-"},
		{`(?i)É[[:lower:]]`, "éA", "éA"},
		{`(?n)^b.*$`, "a\nbc\nd", "bc"},
		{`(?x) a \ b # comment`, "a b", "a b"},
		{`***=a.(`, "ab(a.(", "a.("},
		{`[]a-]+[^\W\d]\101\u00e9a{,`, "]-xAéa{,", "]-xAéa{,"},
	} {
		re := compile(t, c[0])
		assert.Equal(t, c[2], firstMatch(re, c[1]), c[0])
		assert.Equal(t, c[2] != "none", re.Matches(c[1]), c[0])
	}
}

func TestSpellingsOfGoMeanTheSameAsThere(t *testing.T) {
	for _, pattern := range []string{
		`\pL+\z`, `\p{Lu}\PL`, `[\p{Greek}\d]+`, `\p{^Ll}+`, `(?i)\p{Lu}+`, `(?P<word>[a-z]+) (?<digit>\d)`, `\x{3b2}`, `[[:^digit:]]+`,
		`a(?i)B`, `(a(?i)B)C`, `(?i:a)B`, `(?i)a(?-i:B)C?`, `(?i:A)+b`, `(?m:^)c.`, `b(?-s).`, `\Qa.\E+`, `\Q (`, `a\Q\E`,
	} {
		for _, text := range []string{"abc", "aBC", "ABc", "Abc 1", "a..", "ab\ncd", "αβ9 (É!"} {
			want := "none"
			if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
				want = strings.Join(match, "|")
			}
			assert.Equal(t, want, firstMatch(compile(t, pattern), text), "%s in %q", pattern, text)
		}
	}
}

func TestRefusals(t *testing.T) {
	for code, patterns := range map[sqlerr.Code][]string{
		sqlerr.FeatureNotSupported: {`(a)\1`, `a(?=b)`, `(?<!a)b`, `(?b)a`, `[[.space.]]`},
		sqlerr.InvalidRegularExpression: {
			`(`, `)`, `a**`, `^*`, `[a`, `[b-a]`, `[\w-z]`, `a{2,1}`, `a{1`, `a{1001}`, `\`, `\p`, `\1`, `[[:nothing:]]`, `(?z)`,
			`\p{Nothing}`, `\x{41`, `(?P<a`, `(?i:a`, `a(?)`, `(?i-)a`,
			`((a{1000}){1000}){1000}`, strings.Repeat("(", 100_000),
		},
	} {
		for _, pattern := range patterns {
			_, err := Compile(pattern, Options{}, never)
			require.Error(t, err, pattern)
			assert.Equal(t, code, sqlerr.From(err).Code, pattern)
		}
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	var pattern string
	for range 1 + r.IntN(3) {
		atom := []string{"a", "b", "é", ".", "[^a]"}[r.IntN(5)]
		if depth > 0 && r.IntN(3) == 0 {
			atom = "(" + randomPattern(r, depth-1) + "|" + randomPattern(r, depth-1) + ")"
		}
		pattern += atom + []string{"", "", "*", "+", "?", "{2}", "{1,3}", "$", "^"}[r.IntN(9)]
	}
	return pattern
}

func randomText(r *rand.Rand, letters []string, n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(letters[r.IntN(len(letters))])
	}
	return text.String()
}

// Without reluctant quantifiers the whole match is POSIX's, which package regexp knows too.
func TestWholeMatchesAgreeWithPOSIX(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		pattern := randomPattern(r, 2)
		re, oracle := compile(t, pattern), regexp.MustCompilePOSIX(pattern)
		for range 10 {
			text := randomText(r, []string{"a", "b", "é"}, r.IntN(10))
			var got []int
			for start, end := range re.All(text, 0) {
				got = []int{start, end}
				break
			}
			require.Equal(t, oracle.FindStringIndex(text), got, "%s in %s", pattern, text)
			require.Equal(t, got != nil, re.Matches(text), "%s in %s", pattern, text)
		}
	}
}

func TestStatesThatOutgrowTheirRoomAreBuiltAgain(t *testing.T) {
	re, text := compile(t, `a[ab]{20}[cd]`), randomText(rand.New(rand.NewPCG(3, 4)), []string{"a", "b"}, 100_000)
	assert.False(t, re.Matches(text))
	assert.True(t, re.Matches(text+"a"+strings.Repeat("b", 20)+"c"))
	assert.Less(t, re.cached, 2*maxCachedBytes)
}

func TestLongSearchIsInterrupted(t *testing.T) {
	stop := errors.New("stop")
	re, err := Compile(`a|a.*b`, Options{}, func() error { return stop })
	require.NoError(t, err)
	text, matches := strings.Repeat("a", 100_000), 0
	for range re.All(text, 0) {
		matches++
	}
	assert.ErrorIs(t, re.Err(), stop)
	assert.Less(t, matches, 10)
}

func FuzzSearch(f *testing.F) {
	f.Add(`(a|b*?)+\m[^\d]{1,2}`, "ab é1")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := Compile(pattern, Options{}, t.Context().Err)
		if err != nil || len(text) > 100 || re.root.expr.size > 1000 {
			return
		}
		text = strings.ToValidUTF8(text, "")
		found := false
		for start, end := range re.All(text, 0) {
			found = true
			for _, bound := range re.Captures(start, end) {
				require.True(t, bound == -1 || start <= bound && bound <= end)
			}
		}
		require.Equal(t, re.Matches(text), found)
	})
}

func BenchmarkLogLine(b *testing.B) {
	const line = "Dec 10 07:13:56 host sshd[24227]: Failed password for invalid user admin from 5.36.59.76 port 42393 ssh2"
	b.Run("test", func(b *testing.B) {
		re := compile(b, `(root|guest) from \d+`)
		for b.Loop() {
			re.Matches(line)
		}
	})
	b.Run("groups", func(b *testing.B) {
		re := compile(b, `for (?:invalid user )?(\S+) from ([\d.]+) port (\d+)`)
		for b.Loop() {
			for start, end := range re.All(line, 0) {
				re.Captures(start, end)
			}
		}
	})
}
