package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqltext"
	_ "github.com/trinodb/trino-go-client/trino"
)

const trinoVersion = "434"

// trinoServer is a single Trino node on loopback, started when it is first needed. Queries read its memory catalog.
type trinoServer struct {
	process *exec.Cmd
	exited  chan struct{}
	db      *sql.DB
	err     error // of the start
	loaded  list
	warmed  list
}

func (b *bench) performOnTrino(t trial) (outcome, error) {
	s := b.trino
	if s.process == nil && s.err == nil {
		s.err = s.start(b.ctx, filepath.Join(b.dir, "trino"))
	}
	if s.err != nil {
		return outcome{}, s.err
	}
	for _, table := range tablesIn(t.sql) {
		if err := b.loadIntoTrino(table); err != nil {
			return outcome{}, err
		}
	}
	query := strings.TrimRight(t.sql, ";\n")
	o, err := timeRuns(b.trinoRuns, !s.warmed.has(t.name), func() (string, error) { return queryRow(b.ctx, s.db, query) })
	s.warmed, o.Version, o.Peak = append(s.warmed, t.name), trinoVersion, peakMemory(s.process.Process.Pid)
	return o, err
}

// loadIntoTrino copies a table by way of Parquet, with one writer, so that its rows stay in their order.
func (b *bench) loadIntoTrino(table string) error {
	s := b.trino
	if s.loaded.has(table) {
		return nil
	}
	dir := filepath.Join(b.dir, fmt.Sprintf("parquet%d", b.rows), table)
	if err := b.export(table, filepath.Join(dir, "rows.parquet")); err != nil {
		return err
	}
	columns := "sym varchar, ts bigint, price bigint, vol bigint"
	if strings.HasPrefix(table, "events") {
		columns = "uid bigint, ts bigint, kind varchar"
	}
	oneWriter := sql.Named("X-Trino-Session", "task_concurrency=1,task_max_writer_count=1,redistribute_writes=false,scale_writers=false")
	for _, statement := range []string{
		"CREATE SCHEMA IF NOT EXISTS hive.files",
		fmt.Sprintf("CREATE TABLE hive.files.%s (%s) WITH (format = 'PARQUET', external_location = %s)",
			table, columns, sqltext.QuoteString("file://"+dir)),
		fmt.Sprintf("CREATE TABLE %[1]s AS SELECT * FROM hive.files.%[1]s", table),
	} {
		if _, err := s.db.ExecContext(b.ctx, statement, oneWriter); err != nil {
			return err
		}
	}
	s.loaded = append(s.loaded, table)
	return nil
}

// installTrino returns the directory of a conda environment with Trino and Java, which it makes if need be.
func installTrino(ctx context.Context) (string, error) {
	home := os.Getenv("TRINO_HOME")
	if home == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		home = filepath.Join(cache, "minidb-peers", "trino")
	}
	if _, err := os.Stat(filepath.Join(home, "opt", "trino-server", "lib")); err == nil {
		return home, nil
	}
	install := exec.CommandContext(ctx, "micromamba", "create", "-y", "-q", "-p", home, "-c", "conda-forge", "trino-server="+trinoVersion)
	install.Stdout, install.Stderr = os.Stderr, os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("could not install Trino (-peers duckdb,loop does without it): %w", err)
	}
	return home, nil
}

func configureTrino(dir, server string, port int) error {
	err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "etc", "catalog"), 0o700), os.Mkdir(filepath.Join(dir, "plugin"), 0o700))
	for _, plugin := range []string{"memory", "hive"} {
		err = errors.Join(err, os.Symlink(filepath.Join(server, "plugin", plugin), filepath.Join(dir, "plugin", plugin)))
	}
	for name, lines := range map[string][]string{
		"config.properties": {
			"node.environment=bench", "node.id=bench", "node.bind-ip=127.0.0.1", "node.internal-address=127.0.0.1",
			"coordinator=true", "node-scheduler.include-coordinator=true", "web-ui.enabled=false", "http-server.log.enabled=false",
			fmt.Sprint("http-server.http.port=", port), fmt.Sprint("discovery.uri=http://127.0.0.1:", port),
			"plugin.dir=" + filepath.Join(dir, "plugin"), "query.max-memory-per-node=3GB",
		},
		"etc/catalog/memory.properties": {"connector.name=memory", "memory.max-data-per-node=2GB"},
		"etc/catalog/hive.properties": {
			"connector.name=hive", "hive.metastore=file", "hive.security=allow-all",
			"hive.metastore.catalog.dir=file://" + filepath.Join(dir, "metastore"),
		},
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(lines, "\n")), 0o600))
	}
	return err
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (s *trinoServer) start(ctx context.Context, dir string) error {
	home, err := installTrino(ctx)
	if err != nil {
		return err
	}
	server := filepath.Join(home, "opt", "trino-server")
	port, err := freePort()
	if err == nil {
		err = configureTrino(dir, server, port)
	}
	if err != nil {
		return err
	}
	java := exec.CommandContext(ctx, filepath.Join(home, "bin", "java"), "-Xmx6G", "-XX:+UseG1GC", "-XX:G1HeapRegionSize=32M",
		"-XX:+ExitOnOutOfMemoryError", "-XX:ReservedCodeCacheSize=512M", "-XX:PerMethodRecompilationCutoff=10000",
		"-XX:PerBytecodeRecompilationCutoff=10000", "-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC",
		"-Dconfig=config.properties", "-cp", filepath.Join(server, "lib", "*"), "io.trino.server.TrinoServer")
	log, err := os.Create(filepath.Join(dir, "server.log"))
	if err != nil {
		return err
	}
	java.Dir, java.Stdout, java.Stderr = dir, log, log
	if err := errors.Join(java.Start(), log.Close()); err != nil {
		return err
	}
	s.process, s.exited = java, make(chan struct{})
	go func() {
		_ = java.Wait() // it ends only by being killed or by failing, and then its log says why
		close(s.exited)
	}()
	if s.db, err = sql.Open("trino", fmt.Sprintf("http://bench@127.0.0.1:%d?catalog=memory&schema=default", port)); err != nil {
		return err
	}
	return s.awaitReady(ctx, log.Name())
}

// awaitReady asks for a write, since Trino reports that it has started, and even answers queries, before it has a node for one.
func (s *trinoServer) awaitReady(ctx context.Context, logPath string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for {
		if _, err := s.db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS ready AS SELECT count(*) AS n FROM system.runtime.nodes"); err == nil {
			return nil
		}
		select {
		case <-time.After(time.Second):
			continue
		case <-s.exited:
		case <-ctx.Done():
		}
		log, err := os.ReadFile(logPath)
		return errors.Join(err, fmt.Errorf("could not start Trino, whose log ends:\n%s", log[max(len(log)-2000, 0):]))
	}
}

// stop ends the server, if it runs, so that it takes no processor from the others.
func (s *trinoServer) stop() {
	if s.process != nil {
		_ = s.process.Process.Kill() // fails only if it has ended already
		<-s.exited
	}
	*s = trinoServer{}
}
