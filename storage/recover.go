package storage

import (
	"cmp"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/vfs"
	"github.com/minidb/minidb/storage/wal"
)

const salvageHint = "open the database with the setting salvage=on"

// readLog applies the log's records. If commits are lost, of this database or of the one whose log lies in its place,
// it applies those before the loss, and returns the loss.
func (j *journal) readLog(mode vfs.Mode, headers pager.Headers, apply func([]byte) error) (loss *sqlerr.Error, err error) {
	contents, err := j.log.Open(mode)
	if err != nil {
		return nil, err
	}
	header := j.saved.header
	expected := wal.Expected{Salt: header.Salt, RecordsAt: wal.RecordsAt}
	expected.Acknowledged, err = j.pages.ReadReceipt(header.Salt)
	if err != nil {
		return nil, err
	}
	salt, hasHeader := contents.Salt()
	// A switch of headers that was cut short leaves the log before it, a torn one, or none.
	switching := headers.Differ() && expected.Acknowledged == 0 && (!hasHeader || salt == headers[1-headers.Newest()].Salt)
	j.log.Restart(header.Salt)
	switch {
	case header.Format == 1 && (!hasHeader || contents.Blank()): // such a file does not know whether it has a log
		expected.RecordsAt = 0
	case header.Salt == noLog && contents.Blank(), switching:
		return nil, nil
	case !j.log.Exists():
		return j.errMissingLog(), nil
	case !hasHeader && header.Salt != noLog:
		loss = j.log.ErrDamaged("Its header is not valid.")
	case !hasHeader || salt != header.Salt:
		return j.log.ErrForeign().WithHint("Put it beside the file that it was written for, and this database's own log, if any, in its place. "+
			"Or %s, which sets it aside.", salvageHint), nil
	}
	damage, err := j.log.Replay(contents, expected, apply)
	loss = cmp.Or(loss, damage)
	if loss != nil {
		loss = loss.WithHint("To go on with the commits that can be read, %s, which sets the log aside.", salvageHint)
	}
	return loss, err
}

func (j *journal) errMissingLog() *sqlerr.Error {
	return sqlerr.New(sqlerr.DataCorrupted, `log file "%s" is missing`, j.log.Path()).
		WithDetail("The database was not closed, and its last commits are in its log. "+
			"It may have been moved or copied without the log, or last opened by another name, such as a hard link.").
		WithHint("Put the log back under this name. To go on without those commits, %s.", salvageHint)
}

// hasDamagedCopy reports whether one copy of the header is not valid, though no crash can have torn it.
func (j *journal) hasDamagedCopy(headers pager.Headers) bool {
	return headers[1-headers.Newest()] == pager.Header{} && j.saved.header.Root.Size > 0 && !j.log.Exists()
}

func (j *journal) errDamagedCopy() *sqlerr.Error {
	return j.pages.Damaged("One of the two copies of its header is not valid.")
}

// noteFlaws keeps what a check of a read-only database is to report.
func (j *journal) noteFlaws(headers pager.Headers, loss *sqlerr.Error) {
	if j.hasDamagedCopy(headers) {
		j.flaws = append(j.flaws, j.errDamagedCopy())
	}
	if loss != nil {
		j.flaws = append(j.flaws, loss)
	}
}

// resume makes what was read durable, since its writer may have been killed before a sync or after one that failed.
// It mends a torn header, and completes a switch of headers.
func (j *journal) resume(headers pager.Headers) error {
	newest, other := headers.Newest(), 1-headers.Newest()
	switch {
	case headers == pager.Headers{}: // the name becomes durable with the log's, before the first commit
		return j.pages.Format(j.saved.header)
	case headers.Differ() && j.saved.header.Format == 1:
		j.unfinished = []func() error{j.writingCopy(newest), j.writingCopy(other)}
	case headers.Differ():
		j.unfinished = []func() error{j.writingCopy(newest), j.log.WriteHeader, j.writingCopy(other)}
	case headers[other] == pager.Header{} || j.log.Exists():
		j.unfinished = []func() error{j.writingCopy(other)}
	}
	if j.saved.header.Root.Size == 0 { // its creator may have been killed before the sync
		if err := j.pages.Sync(); err != nil {
			return err
		}
	}
	if err := j.log.Confirm(); err != nil {
		return err
	}
	return j.finish()
}

// salvage keeps a copy of a log that could not be applied whole, and makes the file hold what was read.
func (s *store) salvage(headers pager.Headers) error {
	j := s.journal
	if j.log.Exists() {
		if _, err := j.log.SetAside(); err != nil {
			return err
		}
	}
	if j.log.Records() == 0 { // it may be another's, also by another name, so it must not be written to
		if err := j.log.Remove(); err != nil {
			return err
		}
	}
	if err := j.resume(headers); err != nil {
		return err
	}
	return s.detachLog()
}
