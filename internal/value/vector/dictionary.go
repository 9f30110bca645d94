package vector

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
)

// Dictionary is a list of at least one distinct text, which codes index from zero.
// It never changes and lives on the Go heap, so anyone may keep it, and cache what they derive from it by its address.
type Dictionary struct {
	Spans  []int64
	Bytes  []byte
	Sorted bool // codes compare as their bytes do; see Vector.CodesOrder
}

// NewDictionary returns the dictionary of the given distinct texts.
func NewDictionary(texts []string) *Dictionary {
	d := &Dictionary{Sorted: slices.IsSorted(texts)}
	for _, text := range texts {
		d.Spans = append(d.Spans, Span(len(d.Bytes), len(text)))
		d.Bytes = append(d.Bytes, text...)
	}
	return d
}

// Len returns the number of codes.
func (d *Dictionary) Len() int { return len(d.Spans) }

// Text returns the text of a code.
func (d *Dictionary) Text(code int64) []byte {
	from, to := SpanBounds(d.Spans[code])
	return d.Bytes[from:to:to]
}

// Entries returns a read-only vector with a row for each code, so that work can be done once for each text.
func (d *Dictionary) Entries() *Vector {
	return &Vector{
		Type: types.Text, Data: slices.Clip(d.Spans), Bytes: slices.Clip(d.Bytes),
		lanesBorrowed: true, heapBorrowed: true,
	}
}

// maxMergedCodes is where a column stops counting as one of few distinct values.
const maxMergedCodes = 1 << 16

// dictionaryMerger keeps a vector coded while rows with different dictionaries are appended to it.
// Its storage only grows, so each dictionary that it has published stays valid and unchanged.
type dictionaryMerger struct {
	merged *Dictionary
	spans  []int64
	bytes  []byte
	codes  map[string]int32

	// translated maps the codes of source. An entry counts only if it is of the current epoch,
	// so that a change of source costs nothing.
	source     *Dictionary
	epoch      uint32
	translated []translatedCode
}

type translatedCode struct {
	epoch uint32
	code  int32
}

// translate rewrites codes of source as codes of the merged dictionary.
func (m *dictionaryMerger) translate(codes []int64, source *Dictionary) {
	if source != m.source {
		m.source = source
		m.epoch++
		if m.epoch == 0 {
			m.epoch, m.translated = 1, nil
		}
		if len(m.translated) < source.Len() {
			m.translated = make([]translatedCode, source.Len())
		}
	}
	translated, epoch := m.translated, m.epoch
	for row, code := range codes {
		if translated[code].epoch != epoch {
			translated[code] = translatedCode{epoch, m.intern(source.Text(code))}
		}
		codes[row] = int64(translated[code].code)
	}
	if len(m.spans) > 0 && (m.merged == nil || m.merged.Len() != len(m.spans)) {
		m.merged = &Dictionary{Spans: slices.Clip(m.spans), Bytes: slices.Clip(m.bytes)}
	}
}

func (m *dictionaryMerger) intern(text []byte) int32 {
	code, known := m.codes[string(text)]
	if !known {
		code = int32(len(m.spans))
		m.codes[string(text)] = code
		m.spans = append(m.spans, Span(len(m.bytes), len(text)))
		m.bytes = append(m.bytes, text...)
	}
	return code
}

func (m *dictionaryMerger) footprint() int64 {
	const mapEntryBytes = 48
	if m == nil {
		return 0
	}
	return int64(2*cap(m.bytes) + (8+mapEntryBytes)*cap(m.spans) + 8*len(m.translated))
}

// mergeCodes makes one dictionary serve both the rows before first, coded by v's, and the rest, coded by source.
func (v *Vector) mergeCodes(first int, source *Dictionary) {
	if v.merger == nil {
		v.merger = &dictionaryMerger{codes: map[string]int32{}}
	}
	if v.Dict != v.merger.merged {
		v.merger.translate(v.Data[:first], v.Dict)
	}
	v.merger.translate(v.Data[first:], source)
	v.Dict = v.merger.merged
	if v.Dict.Len() > maxMergedCodes {
		v.Flatten()
		v.merger = nil
	}
}
