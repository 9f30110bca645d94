package storage

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var kills = flag.Int("kills", 10, "how many times TestKilledProcess kills its writer")

const (
	victimPath = "MINIDB_TEST_VICTIM_PATH"
	victimLife = "MINIDB_TEST_VICTIM_LIFE"
)

// lifeOf returns the workload of one run of the victim, and its first step, which keeps the tables small.
func lifeOf(life int) (*workload, step) {
	w := newWorkload(uint64(life))
	w.nextID = int64(life) << 24
	older := func(r row) bool { return r.id < int64(life-2)<<24 }
	if life%8 == 0 {
		return w, commit(creating("a"), creating("b"))
	}
	return w, commit(deleting("a", older), deleting("b", older))
}

// runVictim runs steps until it is killed, and prints a line after each.
func runVictim(t *testing.T, path string) {
	life, err := strconv.Atoi(os.Getenv(victimLife))
	require.NoError(t, err)
	fmt.Println("started")
	db := openAt(t, path, Options{Pool: smallPool})
	for w, s := lifeOf(life); ; s = w.step() {
		require.NoError(t, s.run(db))
		fmt.Println("acknowledged") // if the test has died, this ends the process
	}
}

// killVictim starts the victim, kills it at a random moment, and returns how many steps it had acknowledged.
func killVictim(t *testing.T, path string, life int) (acknowledged int) {
	victim := exec.Command(os.Args[0], "-test.run=^TestKilledProcess$")
	victim.Env = append(os.Environ(), victimPath+"="+path, fmt.Sprint(victimLife, "=", life))
	output, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	defer func() { _ = victim.Process.Kill() }()
	// Counting steps, and then waiting about as long as a few take, suits a machine of any speed.
	lines, patience := bufio.NewScanner(output), rand.N(12)
	require.True(t, lines.Scan())
	for ; ; acknowledged++ {
		if acknowledged == patience {
			time.AfterFunc(rand.N(10*time.Millisecond), func() { _ = victim.Process.Kill() })
		}
		if !lines.Scan() {
			break
		}
		if lines.Text() != "acknowledged" {
			for lines.Scan() {
				t.Log(lines.Text())
			}
			t.Fatalf("victim %d failed at step %d", life, acknowledged)
		}
	}
	require.EqualError(t, victim.Wait(), cmp.Or(map[string]string{"windows": "exit status 1"}[runtime.GOOS], "signal: killed"))
	return acknowledged
}

func TestKilledProcess(t *testing.T) {
	if path := os.Getenv(victimPath); path != "" {
		runVictim(t, path)
	}
	path, m := filepath.Join(t.TempDir(), "killed.db"), model{}
	require.NoError(t, openAt(t, path, Options{}).Close())
	for life := range *kills {
		w, s := lifeOf(life)
		for range killVictim(t, path, life) {
			m, s = s.after(m), w.step()
		}
		// Reading only leaves the recovery to the next victim, which may die in it.
		db := openAt(t, path, Options{Pool: smallPool, ReadOnly: true})
		m = requireContents(t, db, m, s.after(m))
		requireSound(t, db)
		require.NoError(t, db.Close())
	}
}
