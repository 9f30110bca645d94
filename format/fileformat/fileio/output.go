package fileio

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Compression is how an output is compressed as a whole.
type Compression uint8

// The compressions.
const (
	Plain Compression = iota
	Gzip
	Zstd
	Xz
)

// Output is a file that appears whole, at Commit, or not at all. A pipe or a device is written directly.
type Output struct {
	access     Access
	name       string // as the user gave it
	target     string // name, with symbolic links followed
	temporary  string // empty for a pipe or a device
	file       *os.File
	buffer     *bufio.Writer
	compressor io.WriteCloser
}

// Create starts an output.
func Create(access Access, name string, compression Compression) (*Output, error) {
	o := &Output{access: access, name: name}
	if err := o.open(); err != nil {
		return nil, Failure("create file", name, err)
	}
	var sink io.Writer = o.file
	switch compression {
	case Gzip:
		o.compressor = gzip.NewWriter(sink)
		sink = o.compressor
	case Zstd:
		o.compressor, _ = zstd.NewWriter(sink, zstd.WithEncoderConcurrency(1)) // fails only on a bad option
		sink = o.compressor
	case Xz:
		compressor, err := xz.NewWriter(sink)
		if err != nil {
			o.Abort()
			return nil, Failure("write file", name, err)
		}
		o.compressor, sink = compressor, compressor
	}
	o.buffer = bufio.NewWriterSize(sink, 256<<10)
	return o, nil
}

func (o *Output) open() error {
	if err := SpareDatabase(o.access, o.name); err != nil {
		return err
	}
	existing, err := o.access.Stat(o.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !existing.Mode().IsRegular() || isDescriptor(o.name):
		o.file, err = o.access.OpenFile(o.name, os.O_WRONLY|os.O_APPEND, 0)
		return err
	case existing.Mode()&0o222 == 0:
		return syscall.EACCES
	}
	o.target = followLinks(o.access, o.name)
	dir, _ := filepath.Split(o.target)
	o.temporary = dir + ".minidb-" + rand.Text() + ".tmp"
	perm := fs.FileMode(0o666)
	if existing != nil {
		perm = existing.Mode().Perm()
	}
	o.file, err = o.access.OpenFile(o.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err == nil && existing != nil {
		_ = o.file.Chmod(perm) // undoes the umask, on file systems that have modes
	}
	return err
}

// isDescriptor reports whether name stands for a file that the process has open, which must not be replaced.
func isDescriptor(name string) bool {
	return name == "/dev/stdout" || name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

func followLinks(access Access, name string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := access.Readlink(name)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = dir + target
		}
		name = target
	}
	return name
}

func (o *Output) Write(p []byte) (int, error) {
	n, err := o.buffer.Write(p)
	if err != nil {
		return n, Failure("write file", o.name, err)
	}
	return n, nil
}

// Commit makes the file durable and gives it its name.
func (o *Output) Commit() error {
	if err := o.finish(); err != nil {
		o.Abort()
		return Failure("write file", o.name, err)
	}
	return nil
}

func (o *Output) finish() error {
	err := o.buffer.Flush()
	if err == nil && o.compressor != nil {
		err = o.compressor.Close()
	}
	if err == nil && o.temporary != "" {
		err = o.file.Sync()
	}
	err = errors.Join(err, o.file.Close())
	if err != nil || o.temporary == "" {
		return err
	}
	if err := o.access.Rename(o.temporary, o.target); err != nil {
		return err
	}
	o.temporary = ""
	parent, _ := filepath.Split(o.target)
	syncDirectory(o.access, parent)
	return nil
}

// syncDirectory makes the names in dir durable, where the file system can. The files are whole either way.
// The name is empty or ends in a slash.
func syncDirectory(access Access, dir string) {
	file, err := access.OpenFile(dir+".", os.O_RDONLY, 0)
	if err == nil {
		_ = file.Sync()
		release(file)
	}
}

// Abort removes what was written. After Commit it does nothing.
func (o *Output) Abort() {
	release(o.file)
	if o.temporary != "" {
		_ = o.access.Remove(o.temporary) // the failure that led here is the one to report
		o.temporary = ""
	}
}
