package executor

import (
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// spilledJoin joins inputs whose build side does not fit in memory. Both are partitioned by key. A partition that
// still does not fit, as when one key holds it all, is loaded a piece at a time, with a pass over its probe rows for each.
type spilledJoin struct {
	*joinPlan
	run          *run
	account      *memory.Account
	file         *spill.File
	builds       []*spill.Batches
	probes       []*spill.Batches
	pendingBuild *spill.Reader // of the first of builds; nil before it is begun
	history      *probeHistory
}

// spillJoin takes the build rows that were read so far, and closes the stream of the rest.
func (r *run) spillJoin(p *joinPlan, read *vector.Batch, rest *stream, account *memory.Account) (source, error) {
	file, err := spill.Create(r.TempDir)
	if err != nil {
		return nil, closeAfter(err, rest.close)
	}
	j := &spilledJoin{joinPlan: p, run: r, account: account, file: file}
	j.builds, err = j.partition(p.build, func(add func(*vector.Batch) error) error {
		if err := r.eachView(read, add); err != nil {
			return err
		}
		*read = vector.Batch{}
		account.Release()
		return rest.each(add)
	})
	err = closeAfter(err, rest.close)
	if err == nil {
		j.probes, err = j.partition(p.probe, func(add func(*vector.Batch) error) error { return r.readAll(p.probe, add) })
	}
	if err != nil {
		return nil, closeAfter(err, file.Close)
	}
	r.count(p.node, "Spilled Bytes", file.Size())
	return r.chain(j.nextPass, file.Close), nil
}

func (j *spilledJoin) partition(side *plan.Project, produce func(add func(*vector.Batch) error) error) ([]*spill.Batches, error) {
	partitions := mostPartitions
	if len(j.keys.strict) == 0 {
		partitions = 1
	}
	p := j.run.newPartitioner(j.file, columnTypes(side.Output), len(j.keys.strict), partitions, 0)
	if err := produce(p.add); err != nil {
		return nil, err
	}
	return p.finish()
}

func (j *spilledJoin) nextPass() (source, error) {
	j.account.Release()
	if len(j.builds) == 0 {
		return nil, nil
	}
	if j.pendingBuild == nil {
		j.pendingBuild, j.history = j.builds[0].NewReader(), &probeHistory{}
	}
	rows := vector.NewBatch(columnTypes(j.build.Output))
	complete, err := j.run.load(rows, &j.keys, j.pendingBuild.Next, j.account)
	if err != nil {
		return nil, err
	}
	table, err := j.run.newJoinTable(&j.keys, rows)
	if err != nil {
		return nil, err
	}
	j.history.next = 0
	pass := &joinPass{joinPlan: j.joinPlan, table: table, run: j.run, history: j.history, isLast: complete}
	probe := j.run.spilledSource(j.probes[0])
	if complete {
		j.builds, j.probes, j.pendingBuild = j.builds[1:], j.probes[1:], nil
	}
	src, err := j.run.joinSource(pass, probe)
	if err != nil {
		return nil, err
	}
	return &closing{src, table.release}, nil
}
