package column

import (
	"slices"
	"strings"
	"sync"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
)

const (
	// maxDictionaryBytes bounds what a scan must read before a row group's first row.
	maxDictionaryBytes = 1 << 20
	// maxCodes is more than a row group has rows.
	maxCodes = 1 << 17
	// sampleRows is after how many rows, nearly all distinct, a column is given up as unique.
	sampleRows = 2 * BlockRows
	recentBits = 13
)

// Code returns text vectors as codes of one sorted dictionary, or nil if they have more than limit distinct texts,
// or none. The results share the originals' Nulls.
func Code(texts []*vector.Vector, limit int) []*vector.Vector {
	c := coder{codes: map[string]int64{}}
	coded, rows := make([]*vector.Vector, len(texts)), 0
	for i, v := range texts {
		coded[i] = &vector.Vector{Type: v.Type, Data: c.code(v), Nulls: v.Nulls}
		rows += v.Len()
		unique := rows >= sampleRows && len(c.texts) > rows/16*15 && !c.meetsAgain(texts[i+1:])
		if unique || len(c.texts) > limit || c.bytes > maxDictionaryBytes {
			return nil
		}
	}
	if len(c.texts) == 0 {
		return nil
	}
	slices.SortFunc(c.texts, strings.Compare)
	ranks := make([]int64, len(c.texts))
	for rank, text := range c.texts {
		ranks[c.codes[text]] = int64(rank)
	}
	dict := vector.NewDictionary(c.texts)
	for _, v := range coded {
		v.Dict = dict
		for row, code := range v.Data {
			v.Data[row] = ranks[code]
		}
	}
	return coded
}

// coder numbers texts in order of appearance. Its strings are borrowed from the vectors.
type coder struct {
	codes map[string]int64
	texts []string
	bytes int
	// recent spares most look-ups in codes. It holds a code plus one, at a cheap hash of the text's last bytes.
	recent [1 << recentBits]int32

	source     *vector.Dictionary
	translated []int32 // for each code of source, ours plus one
}

func (c *coder) code(v *vector.Vector) []int64 {
	codes := make([]int64, v.Len())
	if v.Dict != nil && v.Dict.Len() <= maxCodes {
		c.translate(codes, v)
		return codes
	}
	previous, code := "", int64(-1)
	for row := range codes {
		if v.IsNull(row) {
			continue
		}
		if text := v.BorrowString(row); text != previous || code < 0 {
			previous, code = text, c.intern(text)
		}
		codes[row] = code
	}
	return codes
}

// meetsAgain reports whether many of a few later texts are known, as those of keys that take turns are.
func (c *coder) meetsAgain(later []*vector.Vector) bool {
	const probesPerVector = 16
	known := 0
	for _, v := range later {
		for row := range min(v.Len(), probesPerVector) {
			if _, ok := c.codes[v.BorrowString(row)]; ok && !v.IsNull(row) {
				known++
			}
		}
	}
	return 8*known > probesPerVector*len(later)
}

func (c *coder) translate(codes []int64, v *vector.Vector) {
	if c.source != v.Dict {
		c.source, c.translated = v.Dict, vector.Sized(c.translated, v.Dict.Len())
		clear(c.translated)
	}
	for row, theirs := range v.Data {
		if v.IsNull(row) {
			continue
		}
		if c.translated[theirs] == 0 {
			c.translated[theirs] = int32(c.intern(v.BorrowString(row))) + 1
		}
		codes[row] = int64(c.translated[theirs] - 1)
	}
}

func (c *coder) intern(text string) int64 {
	var ending uint64
	for i := max(len(text)-8, 0); i < len(text); i++ {
		ending = ending<<8 | uint64(text[i])
	}
	recent := &c.recent[ending*0x9e3779b97f4a7c15>>(64-recentBits)]
	if *recent > 0 && c.texts[*recent-1] == text {
		return int64(*recent - 1)
	}
	code, known := c.codes[text]
	if !known {
		code = int64(len(c.texts))
		c.codes[text], c.texts = code, append(c.texts, text)
		c.bytes += len(text)
	}
	*recent = int32(code + 1)
	return code
}

// Dictionary writes a sorted dictionary.
func (e *Encoder) Dictionary(w *codec.Writer, dict *vector.Dictionary) {
	w.Count(dict.Len())
	e.Plain(w, dict.Entries())
}

// cacheBytes bounds the encoded dictionaries in a cache.
const cacheBytes = 8 << 20

// DictionaryCache decodes dictionaries. It finds them by their contents, so that row groups with the same texts
// get the same *vector.Dictionary, and operators need not translate codes between them.
// It is safe for concurrent use, and its zero value is ready.
type DictionaryCache struct {
	mu      sync.Mutex
	decoded map[string]*vector.Dictionary
	bytes   int
}

// Decode returns the dictionary that Encoder.Dictionary wrote.
func (c *DictionaryCache) Decode(encoded []byte) (*vector.Dictionary, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if dict := c.decoded[string(encoded)]; dict != nil {
		return dict, nil
	}
	r, entries := codec.NewReader(encoded), vector.New(types.Text)
	new(Decoder).Block(r, entries, r.Count(maxCodes), nil)
	r.Require(entries.Len() > 0)
	if err := r.End(); err != nil {
		return nil, err
	}
	if c.decoded == nil || c.bytes > cacheBytes {
		c.decoded, c.bytes = map[string]*vector.Dictionary{}, 0
	}
	dict := &vector.Dictionary{Spans: entries.Data, Bytes: entries.Bytes, Sorted: true}
	c.decoded[string(encoded)] = dict
	c.bytes += len(encoded) + 8*dict.Len()
	return dict, nil
}
