// Package crashfs is a file system in memory, for tests, that can fail any operation and show what a power cut
// would leave. It is not supported API.
package crashfs

import (
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/minidb/minidb/storage/vfs"
)

const sectorSize = 512

// Op is an operation on a file.
type Op struct {
	Kind   string // create, read, write, truncate, sync, syncdir or remove
	Path   string
	Offset int64 // of a read or a write, or the new size
	Length int
}

// FS is a vfs.FS. It is safe for concurrent use.
type FS struct {
	// Before, if set, is called ahead of each operation, and fails it by returning an error. It may call PowerCut.
	// A failed write still writes some of its start, and a failed sync leaves some changes unsaved for good.
	Before func(Op) error

	mu            sync.Mutex
	random        *rand.Rand
	names, listed map[string]*inode // now, and on disk
	open          int
}

type inode struct {
	data, saved []byte // as reads see it, and on disk
	unsaved     []change
	locks       map[*file]bool // true for an exclusive one
}

// change is a write, or if data is nil a truncation.
type change struct {
	offset int
	data   []byte
}

// New returns an empty file system whose chances follow seed.
func New(seed uint64) *FS {
	return &FS{random: rand.New(rand.NewPCG(seed, 0)), names: map[string]*inode{}, listed: map[string]*inode{}}
}

func (c change) apply(data []byte) []byte {
	end := c.offset + len(c.data)
	if c.data == nil && end < len(data) {
		return data[:end]
	}
	data = append(data, make([]byte, max(0, end-len(data)))...)
	copy(data[c.offset:], c.data)
	return data
}

// survivors returns the contents of the disk after each unsaved change was kept, dropped or torn.
func (n *inode) survivors(random *rand.Rand) []byte {
	data := slices.Clone(n.saved)
	const keep, drop, tearSectors, tearBytes, fates = 0, 1, 2, 3, 4
	common := random.IntN(fates)
	for _, c := range n.unsaved {
		fate := common
		if common > drop {
			fate = random.IntN(fates)
		}
		switch end := c.offset + len(c.data); {
		case fate == drop:
		case fate == keep || c.data == nil:
			data = c.apply(data)
		case fate == tearBytes && end <= len(data):
			copy(data[c.offset:], c.data[:random.IntN(len(c.data)+1)])
		default:
			data = change{end, []byte{}}.apply(data)
			for from := c.offset; from < end; from = (from/sectorSize + 1) * sectorSize {
				if to := min(end, (from/sectorSize+1)*sectorSize); random.IntN(2) == 0 {
					copy(data[from:to], c.data[from-c.offset:])
				}
			}
		}
	}
	return data
}

// PowerCut returns a new file system with what a power cut might leave of this one, which carries on.
func (s *FS) PowerCut() *FS {
	s.mu.Lock()
	defer s.mu.Unlock()
	after := New(s.random.Uint64())
	paths := slices.AppendSeq(slices.Collect(maps.Keys(s.names)), maps.Keys(s.listed))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if n := [2]*inode{s.names[path], s.listed[path]}[s.random.IntN(2)]; n != nil {
			after.Put(path, n.survivors(s.random))
		}
	}
	return after
}

// Kill returns a new file system as the death of the process would leave this one: what is unsaved stays so.
func (s *FS) Kill() *FS {
	s.mu.Lock()
	defer s.mu.Unlock()
	after, copies := New(s.random.Uint64()), map[*inode]*inode{}
	copyAll := func(to, from map[string]*inode) {
		for path, n := range from {
			if copies[n] == nil {
				copies[n] = &inode{data: slices.Clone(n.data), saved: slices.Clone(n.saved), unsaved: slices.Clone(n.unsaved)}
			}
			to[path] = copies[n]
		}
	}
	copyAll(after.names, s.names)
	copyAll(after.listed, s.listed)
	return after
}

// Put creates or replaces a file, durably.
func (s *FS) Put(path string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names[path] = &inode{data: slices.Clone(data), saved: slices.Clone(data)}
	s.listed[path] = s.names[path]
}

// Files returns a copy of every file.
func (s *FS) Files() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := map[string][]byte{}
	for path, n := range s.names {
		files[path] = slices.Clone(n.data)
	}
	return files
}

// OpenFiles returns the number of files that have not been closed.
func (s *FS) OpenFiles() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

// do runs an operation under the lock, and tells it whether it is to fail.
func (s *FS) do(op Op, run func(failure error) error) error {
	var failure error
	if s.Before != nil {
		failure = s.Before(op)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return run(failure)
}

// Open opens a file.
func (s *FS) Open(path string, mode vfs.Mode) (vfs.File, error) {
	s.mu.Lock()
	n := s.names[path]
	s.mu.Unlock()
	switch {
	case n == nil && mode < vfs.Create:
		return nil, fs.ErrNotExist
	case n != nil && mode == vfs.CreateNew:
		return nil, fs.ErrExist
	case n == nil:
		n = &inode{}
		err := s.do(Op{Kind: "create", Path: path}, func(failure error) error {
			if failure == nil {
				s.names[path] = n
			}
			return failure
		})
		if err != nil {
			return nil, err
		}
	}
	return s.handle(path, n, mode == vfs.ReadOnly), nil
}

func (s *FS) handle(path string, n *inode, readOnly bool) *file {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open++
	return &file{fs: s, path: path, inode: n, readOnly: readOnly}
}

// Temp returns a file without a name.
func (s *FS) Temp() (vfs.File, error) { return s.handle("", &inode{}, false), nil }

// Remove removes a file.
func (s *FS) Remove(path string) error {
	return s.do(Op{Kind: "remove", Path: path}, func(failure error) error {
		if failure == nil {
			delete(s.names, path)
		}
		return failure
	})
}

// SyncDir saves every name: there is one directory.
func (s *FS) SyncDir(path string) error {
	return s.do(Op{Kind: "syncdir", Path: path}, func(failure error) error {
		if failure == nil {
			s.listed = maps.Clone(s.names)
		}
		return failure
	})
}

// Resolve returns path.
func (s *FS) Resolve(path string) (string, error) { return path, nil }

type file struct {
	*inode
	fs               *FS
	path             string
	readOnly, closed bool
}

func (f *file) do(kind string, offset int64, length int, run func(failure error) error) error {
	return f.fs.do(Op{kind, f.path, offset, length}, func(failure error) error {
		switch {
		case f.closed:
			return fs.ErrClosed
		case f.readOnly && kind != "read":
			return fs.ErrPermission
		}
		return run(failure)
	})
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.do("read", offset, len(p), func(failure error) error {
		if failure != nil {
			return failure
		}
		n = copy(p, f.data[min(int(offset), len(f.data)):])
		if n < len(p) {
			return io.EOF
		}
		return nil
	})
	return n, err
}

func (f *file) record(c change) { f.data, f.unsaved = c.apply(f.data), append(f.unsaved, c) }

func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.do("write", offset, len(p), func(failure error) error {
		n = len(p)
		if failure != nil {
			n = f.fs.random.IntN(len(p) + 1)
		}
		if n > 0 {
			f.record(change{int(offset), slices.Clone(p[:n])})
		}
		return failure
	})
	return n, err
}

func (f *file) Truncate(size int64) error {
	return f.do("truncate", size, 0, func(failure error) error {
		if failure == nil {
			f.record(change{offset: int(size)})
		}
		return failure
	})
}

func (f *file) Sync() error {
	return f.do("sync", 0, 0, func(failure error) error {
		if failure != nil {
			f.saved, f.unsaved = f.survivors(f.fs.random), nil
		}
		for _, c := range f.unsaved {
			f.saved = c.apply(f.saved)
		}
		f.unsaved = nil
		return failure
	})
}

func (f *file) Size() (int64, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return int64(len(f.data)), nil
}

func (f *file) Lock(exclusive bool) error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	for _, theirs := range f.locks {
		if exclusive || theirs {
			return vfs.ErrLocked
		}
	}
	if f.locks == nil {
		f.locks = map[*file]bool{}
	}
	f.locks[f] = exclusive
	return nil
}

func (f *file) Locate(path string) (vfs.Place, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.fs.names[path] != f.inode {
		return vfs.Removed, nil // there is no renaming
	}
	return vfs.InPlace, nil
}

func (f *file) Close() error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	f.closed = true
	f.fs.open--
	delete(f.locks, f)
	return nil
}
