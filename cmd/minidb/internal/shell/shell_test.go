//go:build unix

package shell_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/cmd/minidb/internal/cli"
)

const (
	up, ctrlC, ctrlD, ctrlG, ctrlR = "\x1b[A", "\x03", "\x04", "\x07", "\x12"
	// editing is what the shell prints once it takes keys, just before its prompt.
	editing = "\x1b[?2004h"
	endless = "SELECT count(*) FROM generate_series(1, 1000000000000000);\r"
)

// TestMain lets the test binary stand in for minidb.
func TestMain(m *testing.M) {
	if os.Getenv("MINIDB_TEST_SHELL") != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// user sits at a pseudo-terminal on which the shell runs.
type user struct {
	t        *testing.T
	process  *exec.Cmd
	terminal *os.File

	mutex  sync.Mutex
	unseen []byte
}

func startIn(t *testing.T, home string, environment ...string) *user {
	u := &user{t: t, process: exec.Command(os.Args[0])}
	u.process.Dir = home
	u.process.Env = append([]string{"MINIDB_TEST_SHELL=1", "HOME=" + home, "PATH=" + os.Getenv("PATH"), "TERM=xterm", "NO_COLOR=1", "PAGER="}, environment...)
	var err error
	u.terminal, err = pty.StartWithSize(u.process, &pty.Winsize{Rows: 24, Cols: 100})
	require.NoError(t, err)
	t.Cleanup(func() { _, _, _ = u.process.Process.Kill(), u.process.Wait(), u.terminal.Close() })
	go u.watch()
	u.awaitPrompt("minidb=> ")
	return u
}

func start(t *testing.T, environment ...string) *user { return startIn(t, t.TempDir(), environment...) }

func (u *user) watch() {
	buffer := make([]byte, 1<<16)
	for {
		n, err := u.terminal.Read(buffer)
		u.mutex.Lock()
		u.unseen = append(u.unseen, bytes.ReplaceAll(buffer[:n], []byte("\r"), nil)...)
		u.mutex.Unlock()
		if err != nil {
			return
		}
	}
}

// await waits for text to appear, and returns all that appeared since the last wait.
func (u *user) await(text string) string {
	u.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(2 * time.Millisecond) {
		u.mutex.Lock()
		before, after, found := bytes.Cut(u.unseen, []byte(text))
		if found {
			u.unseen = after
		}
		u.mutex.Unlock()
		if found {
			return string(before) + text
		}
		if time.Now().After(deadline) {
			u.t.Fatalf("waited for %q, but the terminal shows %q", text, before)
		}
	}
}

func (u *user) awaitPrompt(prompt string) string {
	u.t.Helper()
	return u.await(editing) + u.await(prompt)
}

func (u *user) press(keys string) {
	_, err := u.terminal.WriteString(keys)
	require.NoError(u.t, err)
}

// enter types a line and returns what appears up to the next prompt.
func (u *user) enter(line, prompt string) string {
	u.t.Helper()
	u.press(line + "\r")
	return u.awaitPrompt(prompt)
}

func (u *user) run(line string) string {
	u.t.Helper()
	return u.enter(line, "minidb=> ")
}

func (u *user) quit(keys string) {
	u.press(keys)
	require.NoError(u.t, u.process.Wait())
}

func TestStatementOverSeveralLines(t *testing.T) {
	u := start(t)
	u.enter("SELECT", "minidb-> ")
	u.enter("upper(", "minidb(> ")
	u.enter("'a;", "minidb'> ")
	assert.Contains(t, u.run("b') AS text;"), " text \n------\n A;  +\n B\n(1 row)\n")
	u.quit(ctrlD)
}

func TestEditingKeys(t *testing.T) {
	const left, del, ctrlZ = "\x1b[D", "\x1b[3~", "\x1a"
	u := start(t)
	u.press(ctrlZ) // with no job control, the shell carries on
	u.awaitPrompt("minidb=> ")
	assert.Contains(t, u.run(del+"SELECT 1000 + 123;"+left+left+left+del), " 1013\n")
}

func TestHomeAndEndOfEveryTerminal(t *testing.T) {
	u := start(t)
	for _, keys := range [][2]string{{"\x1b[H", "\x1b[F"}, {"\x1bOH", "\x1bOF"}, {"\x1b[1~", "\x1b[4~"}, {"\x1b[7~", "\x1b[8~"}} {
		assert.Contains(t, u.run("6 *"+keys[0]+"SELECT "+keys[1]+" 7;"), " 42\n")
	}
}

func TestTranspose(t *testing.T) {
	const ctrlT = "\x14"
	assert.Contains(t, start(t).run(ctrlT+"S"+ctrlT+"ELECT 24"+ctrlT+";"), " 42\n")
}

var keySeeds = flag.Int("seeds", 3, "how many shells to press random keys in")

// randomKey returns any key but the slash, without which nothing that is typed can name a file outside the test's folder.
func randomKey(r *rand.Rand) string {
	const ctrlZ = 0x1a
	switch r.IntN(10) {
	case 0, 1, 2:
		control := r.IntN(' ')
		if control == ctrlZ && r.IntN(20) > 0 { // which takes a tenth of a second
			control = '\t'
		}
		if string(rune(control)) == ctrlD {
			return "x\x02" + ctrlD // on an empty line it would quit
		}
		return string(rune(control))
	case 3:
		return "\x1b" + strings.Fields("[A [B [C [D [H [F OA OH [1~ [3~ [4~ [5~ [1;5C [1;2D [15~ [Z [200~ [201~ [12;40R [ O b f d \x7f \x14")[r.IntN(26)]
	case 4:
		return []string{"\x7f", "\t", "\t\t", " ", "se", "\\", "é", "日本", "e\u0301", "\xff", "\xe6", "\ufdd0", "\ufdd1", strings.Repeat("long ", 30)}[r.IntN(14)]
	}
	return strings.ReplaceAll(string(rune(' '+r.IntN('~'-' '+1))), "/", "a")
}

func TestRandomKeysNeverBreakTheShell(t *testing.T) {
	for seed := range uint64(*keySeeds) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			// With no PATH, neither \! nor \e can start a program.
			u, r := start(t, "PATH="), rand.New(rand.NewPCG(seed, 0))
			for range 1500 {
				if r.IntN(200) == 0 {
					require.NoError(t, pty.Setsize(u.terminal, &pty.Winsize{Rows: uint16(r.IntN(30)), Cols: uint16(r.IntN(120))}))
				}
				// A lone q would make \q.
				_, _ = u.terminal.WriteString(strings.ReplaceAll(randomKey(r), "q", "qq")) // if the shell has died, the end tells how
				if r.IntN(3) == 0 {
					time.Sleep(100 * time.Microsecond) // so that the keys are not all taken for a paste
				}
			}
			u.awaitAnswer()
		})
	}
}

// awaitAnswer gets back to an empty prompt from any state, and has a query answered there.
func (u *user) awaitAnswer() {
	// readline is slow on the long lines that Ctrl-Y builds up, so many keys may still be waiting.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		_, _ = u.terminal.WriteString(ctrlC + ctrlC + "\\o\rSELECT 'ali' || 've';\r")
		time.Sleep(100 * time.Millisecond)
		u.mutex.Lock()
		shown := string(u.unseen)
		u.mutex.Unlock()
		if _, crash, crashed := strings.Cut(shown, "panic: "); crashed {
			u.t.Fatal(crash)
		}
		if strings.Contains(shown, "alive") {
			return
		}
	}
	require.NoError(u.t, u.process.Process.Signal(syscall.SIGABRT))
	u.await("SIGABRT")
	_ = u.process.Wait() // it prints its stacks and fails
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.t.Fatalf("the shell no longer answers:%s", u.unseen)
}

func TestWideResultTurnsToRecords(t *testing.T) {
	const wide = "SELECT repeat('a', 60) AS first, repeat('b', 60) AS second;"
	u := start(t)
	assert.Contains(t, u.run(wide), "-[ RECORD 1 ]")
	assert.NotContains(t, u.run("SELECT 1, 2;"), "RECORD")
	u.run(`\x off`)
	assert.NotContains(t, u.run(wide), "RECORD")
}

func TestWatchRunsUntilCtrlC(t *testing.T) {
	u := start(t)
	u.press("SELECT 6 * 7 \\watch 0.05\r")
	u.await(" 42\n")
	u.await(" 42\n")
	u.press(ctrlC)
	u.awaitPrompt("minidb=> ")
	assert.NotContains(t, u.run("SELECT 1;"), "every")
}

func TestProgramReadsTheTerminal(t *testing.T) {
	u := start(t)
	u.press("\\! echo rea''dy; read word; echo got $word\r")
	u.await("ready")
	u.press("this\r")
	assert.Contains(t, u.awaitPrompt("minidb=> "), "got this")
}

func TestPromptShowsTheTransaction(t *testing.T) {
	u := start(t)
	u.enter("BEGIN;", "minidb=*> ")
	assert.Contains(t, u.enter("SELECT 1 / 0;", "minidb=!> "), "division by zero")
	u.run("ROLLBACK;")
	u.quit("exit\r")
}

func TestHistoryKeepsWholeStatementsInPrivate(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, ".minidb_history")
	require.NoError(t, os.WriteFile(path, []byte("SELECT 500 + 55 AS earlier;\n"), 0o644))
	u := startIn(t, home)
	u.enter("SELECT 40 -- a comment", "minidb-> ")
	u.run("+ 2;")
	assert.Contains(t, u.run(up), " 42\n")
	u.quit("\\q\r")

	u = startIn(t, home)
	assert.Contains(t, u.run(up), " 42\n")
	assert.Contains(t, u.run(ctrlR+"earl"), " 555\n")
	assert.Contains(t, u.run(up+up), " 42\n")
	assert.Contains(t, u.run(ctrlR+"select"+ctrlR), " 555\n")
	assert.Contains(t, u.run("SELECT 7;"+ctrlR+"earl"+ctrlG), " 7\n")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestCompletion(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "readings.csv"), []byte("n\n123\n"), 0o666))
	u := startIn(t, home)
	u.run(`CREATE TABLE weather AS SELECT 456 AS precipitation, 1 AS "Wind Speed";`)
	complete := func(typed, shown string) {
		t.Helper()
		u.press(typed + "\t")
		u.await(shown)
	}
	complete("SEL", "SELECT ")
	complete("prec", "SELECT precipitation")
	complete(`, "Wi`, `"Wind Speed"`)
	complete(" fro", " from ")
	complete("we", "from weather ")
	assert.Contains(t, u.run(";"), " 456 |")
	complete("SELECT * FROM 'rea", "'readings.csv'")
	assert.Contains(t, u.run(";"), " 123\n")
	complete(`\d 'rea`, `\d 'readings.csv'`)
	assert.Contains(t, u.run(""), "bigint")
	u.run(`\set threshold 789`)
	complete("SELECT :'thr", ":'threshold'")
	assert.Contains(t, u.run(";"), " 789\n")
	complete(`\ti`, `\timing `)
	u.press("\x15")
	complete(`\d`, `\dt`) // one of those listed
	u.press("\x15")
	complete(`\tim`, `\timing `)
	assert.Contains(t, u.run(""), "Timing is on.")
}

func TestPasteRunsAsWritten(t *testing.T) {
	long := strings.Repeat("é", 20_000)
	pasted := "SELECT\t'a\tb' = E'a\\tb' AS tab,\r\n\tlength('" + long + "\n') AS length;\rSELECT\t2 AS\tsecond;"
	for _, text := range []string{"\x1b[200~" + pasted + "\x1b[201~", strings.ReplaceAll(pasted, "é", "e")} {
		u := start(t)
		u.press(text + "\r")
		u.await(" t   |  20001\n")
		u.await(" second \n--------\n      2\n")
	}
}

func TestCtrlCCancelsAndKeepsTheShell(t *testing.T) {
	u := start(t)
	u.press(endless + "SELECT 'typed' || ' ahead';\r")
	u.await("Ctrl-C cancels") // the progress bar
	u.press(ctrlC)
	assert.Contains(t, u.awaitPrompt("minidb=> "), "\x1b[KERROR:  canceling statement due to user request")

	u.enter("SELECT 'never closed", "minidb'> ")
	u.press(ctrlC)
	u.awaitPrompt("minidb=> ")
	shown := u.run("SELECT 6 * 7;")
	assert.Contains(t, shown, " 42\n")
	assert.NotContains(t, shown, "typed ahead")
}

func TestLongResults(t *testing.T) {
	const query = "SELECT * FROM generate_series(1, 200000);"
	shown := start(t).run(query)
	assert.Contains(t, shown, " 998\n(cut after 1000 lines")

	u := start(t, "PAGER=head -n 3 | sed s/^/paged:/")
	assert.NotContains(t, u.run("SELECT 1;"), "paged:")
	shown = u.run(query)
	assert.Equal(t, 3, strings.Count(shown, "paged:"))
	assert.NotContains(t, shown, "ERROR")
	assert.Contains(t, u.run(`\plot 1 1`), "200000")

	assert.Contains(t, start(t, "PAGER=no-such-pager").run(query), `could not run the pager "no-such-pager"`)
}

func TestEditor(t *testing.T) {
	u := start(t, "EDITOR=sed -i.old s/40/50/", "TMPDIR="+t.TempDir())
	u.run("SELECT 40 + 2;")
	assert.Contains(t, u.run(`\e`), " 52\n")
}

func TestCopyFromTheKeyboard(t *testing.T) {
	u := start(t)
	u.enter("CREATE TABLE t (n int); COPY t FROM STDIN;", ">> ")
	u.enter("7", ">> ")
	assert.Contains(t, u.run(`\.`), "COPY 1\n")
}

func TestColour(t *testing.T) {
	assert.Contains(t, start(t, "NO_COLOR=").run("nope;"), "\x1b[1;31mERROR:")
	assert.NotRegexp(t, "\x1b\\[[0-9;]*m", start(t).run("SELECT 1; nope;"))
}

func TestTerminationEndsTheShellInGoodOrder(t *testing.T) {
	u := start(t)
	require.NoError(t, u.process.Process.Signal(syscall.SIGTERM))
	u.await("\x1b[?2004l")
	require.NoError(t, u.process.Wait())
}
