package tests

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"math/rand/v2"
	"net"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/server"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/tests/dbtest"
)

var (
	strainFor  = flag.Duration("strain", 2*time.Second, "how long TestUnderStrain keeps up its load")
	strainSeed = flag.Uint64("strain-seed", 1, "the seed of its choices")
)

const strainSettings = "?shared_buffers=2MB&memory_limit=16MB&threads=3&lock_timeout=0"

// TestUnderStrain reads, writes and subscribes from several connections, through the driver and the server,
// with a small pool and little memory, and cancels at random moments. It reopens the database in the middle of each round,
// while the live views have open attempts, and checks the answers and the file at its end.
func TestUnderStrain(t *testing.T) {
	before, heapBefore := held(t), heapMB()
	s := strain{path: filepath.Join(t.TempDir(), "strain.db"), random: rand.New(rand.NewPCG(*strainSeed, 0))}
	s.withDatabase(t, func(db *sql.DB) {
		dbtest.Run(t, db, strainSetup)
		createFeed(t, db)
		for _, query := range strainQueries {
			s.load.answers = append(s.load.answers, dbtest.One[string](t, db, query))
		}
	})
	halfRound := min(*strainFor/2, 30*time.Second)
	for end := time.Now().Add(*strainFor); time.Now().Before(end); {
		s.withDatabase(t, func(db *sql.DB) { s.apply(t, db, halfRound) })
		s.withDatabase(t, func(db *sql.DB) {
			s.apply(t, db, halfRound)
			s.load.feed.endRound(t, db, &s.subscriber)
			t.Logf("%d steps done, %d stopped, %d matches heard; heap %d MB, %+v",
				s.load.done.Load(), s.load.stopped.Load(), s.subscriber.last, heapMB(), held(t))
			require.Less(t, heapMB(), heapBefore+200)
		})
		awaitRelease(t, before, func(now resources) bool { return now.goroutines <= before.goroutines && now.files <= before.files })
		require.Less(t, heapMB(), heapBefore+50)
	}
	require.Positive(t, s.load.done.Load())
}

type strain struct {
	path       string
	random     *rand.Rand
	load       strainLoad
	subscriber strainSubscriber
}

// withDatabase opens the database for a piece of work, and then checks its file.
func (s *strain) withDatabase(t *testing.T, work func(*sql.DB)) {
	db, err := sql.Open("minidb", s.path+strainSettings)
	require.NoError(t, err)
	work(db)
	require.NoError(t, db.Close())

	file, err := storage.Open(s.path, storage.Options{ReadOnly: true})
	require.NoError(t, err)
	report, err := file.Check(t.Context())
	require.NoError(t, errors.Join(err, file.Close()))
	require.Empty(t, report.Problems)
}

// apply runs the clients for a while. When it returns, the server has ended the statements of those that left.
func (s *strain) apply(t *testing.T, db *sql.DB, duration time.Duration) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	remote, err := sql.Open("pgx", "postgres://test:secret@"+listener.Addr().String()+"/test?sslmode=disable")
	require.NoError(t, err)
	serving, stopServing := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- server.Serve(serving, listener, db, server.Options{Password: "secret", StartupTimeout: time.Hour})
	}()

	doors := []*sql.DB{db, db, db, remote, remote}
	errs := make([]error, len(doors))
	var clients sync.WaitGroup
	for i, door := range doors {
		random := s.fork()
		clients.Go(func() { errs[i] = s.load.run(door, random, duration) })
	}
	listening, stopListening := context.WithTimeout(t.Context(), duration)
	defer stopListening()
	subscriberErr := s.subscriber.run(listening, s.fork(), doors)
	clients.Wait()
	closeErr := remote.Close()
	stopServing()
	require.NoError(t, errors.Join(append(errs, subscriberErr, closeErr, <-served)...))
}

func (s *strain) fork() *rand.Rand { return rand.New(rand.NewPCG(s.random.Uint64(), 0)) }

func heapMB() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc >> 20
}
