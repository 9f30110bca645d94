package fileformat

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/textio"
)

func appendTo(t testing.TB, name, text string) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	require.NoError(t, err)
	_, err = file.WriteString(text)
	require.NoError(t, err)
	require.NoError(t, file.Close())
}

// follower reads a followed file in step with a test that writes it.
type follower struct {
	t      *testing.T
	cursor rowsource.Cursor
}

func follow(t *testing.T, function, path string, pairs ...string) *follower {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	relation, err := Open(ctx, env, function, []string{path}, options(append(pairs, "follow=true")...))
	require.NoError(t, err)
	pass, err := relation.Open(ctx, everyField(relation))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, pass.Close()) })
	return &follower{t, pass.NewCursor()}
}

// morsel returns the rows of the next morsel.
func (f *follower) morsel() (lines []string, more bool, err error) {
	_, more, err = f.cursor.Claim()
	for more {
		batch, err := f.cursor.Next()
		if batch == nil {
			return lines, true, err
		}
		for row := range batch.Len {
			var values []string
			for _, column := range batch.Cols {
				values = append(values, textio.Format(column.Value(row), time.UTC))
			}
			lines = append(lines, strings.Join(values, "|"))
		}
	}
	return nil, false, err
}

// expect reads until it has as many rows as are wanted.
func (f *follower) expect(want ...string) {
	f.t.Helper()
	var got []string
	for len(got) < len(want) {
		lines, more, err := f.morsel()
		require.NoError(f.t, err)
		require.True(f.t, more)
		got = append(got, lines...)
	}
	require.Equal(f.t, want, got)
}

func (f *follower) expectNothing() {
	f.t.Helper()
	for range 2 {
		lines, _, err := f.morsel()
		require.NoError(f.t, err)
		require.Empty(f.t, lines)
	}
}

func TestFollowWaitsForWholeRecords(t *testing.T) {
	t.Chdir(t.TempDir())
	f := follow(t, "read_csv", save(t, "x.csv", "\uFEFFn;s\r\n1,5;a\r\n2"))
	f.expect("1.5|a")
	appendTo(t, "x.csv", "2,5;\"b\r\n")
	f.expectNothing()
	appendTo(t, "x.csv", "c\"\r\n3;d\r\n")
	f.expect("22.5|b\r\nc", "3.0|d")
	appendTo(t, "x.csv", "oops;e\r\n")
	_, _, err := f.morsel()
	assert.ErrorContains(t, err, `"oops" (file "x.csv", line 6, column "n")`)

	f = follow(t, "read_json", save(t, "x.json", ""), "columns=n int")
	appendTo(t, "x.json", "{\n\"n\": 1\n")
	f.expectNothing()
	appendTo(t, "x.json", "}\n")
	f.expect("1")
}

func TestFollowAcrossRotation(t *testing.T) {
	t.Chdir(t.TempDir())
	f := follow(t, "read_csv", save(t, "x.log", "a,b\n1,x\n"))
	f.expect("1|x")

	require.NoError(t, os.Rename("x.log", "x.log.1"))
	save(t, "x.log", "")
	f.expectNothing()
	appendTo(t, "x.log.1", "2,late\n3,unended")
	appendTo(t, "x.log", "b,a\ny,4\n")
	f.expect("2|late", "3|unended", "4|y")

	// A copy and a truncation, after which the file outgrows the reader's place at once.
	require.NoError(t, os.Rename("x.log.1", "x.log.2"))
	save(t, "x.log.1", "b,a\ny,4\ncopied,5\n")
	save(t, "x.log", "a,b\n6,a longer line than before\n")
	f.expect("5|copied", "6|a longer line than before")

	save(t, "x.log", "a,b\n7,z\n")
	f.expect("7|z")
}

func TestFollowLosesNoLineOfAnyWriter(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 20 {
		t.Chdir(t.TempDir())
		f := follow(t, "read_json", save(t, "x.log", ""), "columns=n int")
		written, rotations := 0, 0
		for range 5 {
			var want []string
			for range 1 + random.IntN(4) {
				line := fmt.Sprintf("{\"n\":%d,\"pad\":%q}\n", written, strings.Repeat("x", random.IntN(1500)))
				want, written = append(want, fmt.Sprint(written)), written+1
				appendTo(t, "x.log", line)
				if random.IntN(3) == 0 {
					for n := rotations; n > 0; n-- {
						require.NoError(t, os.Rename(fmt.Sprint("x.log.", n), fmt.Sprint("x.log.", n+1)))
					}
					require.NoError(t, os.Rename("x.log", "x.log.1"))
					rotations++
				}
			}
			f.expect(want...)
		}
	}
}

func TestWhatCannotBeFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Contains(t, read("read_json", save(t, "x.json", "[{},\n"), "follow=true"), "following a JSON array")
	assert.Contains(t, read("read_lines", save(t, "x.gz", "\x1f\x8b\n"), "follow=true"), "compressed")
	assert.Contains(t, read("read_json", "*.json", "follow=true"), "following a pattern")
	assert.Contains(t, read("read_json", "none", "follow=true"), "no such file")
	assert.Contains(t, read("read_json", "x.json", "lateness=1"), "need follow")
}

func TestFollowedFileHasNoSilentTotals(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "x.csv", "item,city,n\nlamp,Oslo,1\nsum,-,2\nTotal,Rome,3\n")
	refusing, skipping := follow(t, "read_csv", "x.csv"), follow(t, "read_csv", "x.csv", "skip_totals=true")
	refusing.expect("lamp|Oslo|1", "sum|-|2", "Total|Rome|3")
	var err error
	appendTo(t, "x.csv", "Total,,6\nchair,Oslo,7\n")
	for err == nil {
		_, _, err = refusing.morsel()
	}
	assert.ErrorContains(t, err, `a row looks like totals, not data (file "x.csv", line 5)`)
	skipping.expect("lamp|Oslo|1", "chair|Oslo|7")
}

func TestCopyTakesALogAsLines(t *testing.T) {
	t.Chdir(t.TempDir())
	const log = "CORP\\ann\tin\n\xff\n\\.\n"
	load := func(name, columns string, pairs ...string) string {
		return show(OpenCopy(t.Context(), env, save(t, name, log), fields(t, columns), options(pairs...)))
	}
	assert.Equal(t, "m text\nCORP\\ann\tin\n\uFFFD\n\\.", load("auth.log.1", "m text"))
	assert.Equal(t, "line bigint, text text\n1|CORP\\ann\tin\n2|\uFFFD\n3|\\.", load("messages", "line bigint, text text", "format=lines"))
	assert.Contains(t, load("auth.log", "m text", "format=text"), "extra data")
	assert.Contains(t, load("auth.log", "a text, b text", "format=lines"), "fills one column of type text")
}
