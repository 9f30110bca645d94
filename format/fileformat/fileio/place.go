package fileio

import (
	"cmp"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// markSize is how many bytes at the start of a file, and before a place in it, tell it from other files.
const markSize = 1024

// Place is a point in a followed file. It knows the file by its contents, as rotation changes names and copying changes all else.
// The zero Place is the start of any file.
type Place struct {
	Offset int64
	Lines  int64  // that end before the offset
	Mark   uint64 // a checksum of the file's first bytes and of those before the offset
}

var markTable = crc64.MakeTable(crc64.ECMA)

func mark(first, last []byte) uint64 {
	return crc64.Update(crc64.Checksum(first, markTable), markTable, last)
}

// readMarks returns the bytes of a file that make the mark of a place, and whether they are the right ones.
func (p Place) readMarks(file io.ReaderAt) (first, last []byte, matches bool) {
	size := min(p.Offset, markSize)
	first, last = make([]byte, size), make([]byte, size)
	n, _ := file.ReadAt(first, 0) // a file that cannot be read is not the one
	m, _ := file.ReadAt(last, p.Offset-size)
	return first, last, int64(n+m) == 2*size && mark(first, last) == p.Mark
}

// IsHeld reports whether the file of that name, or a rotated one beside it, holds the place.
func (p Place) IsHeld(access Access, name string) bool {
	file := p.find(access, name)
	if file != nil {
		release(file)
	}
	return file != nil
}

// find opens the newest file of a log that holds the place, or returns nil. It looks again before it gives up, as names shift during a rotation.
func (p Place) find(access Access, name string) *os.File {
	const looks = 3
	for range looks {
		names := []string{name}
		for _, rotated := range slices.Backward(rotatedFiles(access, name)) {
			names = append(names, rotated.name)
		}
		for _, name := range names {
			file, err := access.OpenFile(name, os.O_RDONLY, 0)
			if err != nil {
				continue
			}
			if _, _, matches := p.readMarks(file); matches {
				return file
			}
			release(file)
		}
		time.Sleep(pollInterval)
	}
	return nil
}

// rotatedFile is an earlier file of a log, such as app.log.1 or app-2025-03-01.log beside app.log.
type rotatedFile struct {
	name string
	info fs.FileInfo
}

// rotatedFiles returns those that are not compressed, the oldest first.
func rotatedFiles(access Access, name string) []rotatedFile {
	dir, base := path.Split(name)
	extension := path.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	const stamp = `[._-]\d[\dT._-]*`
	pattern, err := regexp.Compile(`^` + regexp.QuoteMeta(stem) + `(` + regexp.QuoteMeta(extension) + stamp + `|[._-]\d{4}-\d\d-\d\d[\dT._-]*` +
		regexp.QuoteMeta(extension) + `)$`)
	if err != nil { // the name is not UTF-8
		return nil
	}
	entries, _ := list(access, dir) // where the folder cannot be listed, none are found
	var files []rotatedFile
	for _, entry := range entries {
		if !pattern.MatchString(entry.Name()) {
			continue
		}
		info, err := access.Stat(dir + entry.Name())
		if err == nil && info.Mode().IsRegular() {
			files = append(files, rotatedFile{dir + entry.Name(), info})
		}
	}
	slices.SortFunc(files, compareAges)
	return files
}

// compareAges puts the older file first. Where the clock cannot tell, a higher number is older and a later date newer.
func compareAges(a, b rotatedFile) int {
	const longestNumber = len(".999")
	byName := cmp.Or(len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	if len(path.Ext(a.name)) <= longestNumber && strings.Trim(path.Ext(a.name), ".0123456789") == "" {
		byName = -byName
	}
	return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), byName)
}
