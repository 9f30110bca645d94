package function

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// dictionaryKernel computes a strict function of one dictionary-coded text and constants once for each entry.
type dictionaryKernel struct {
	direct Kernel

	dict      *vector.Dictionary
	constants []*vector.Vector // one row of each argument, and nil for the coded one
	rowsSeen  int              // with this dictionary and these constants
	results   *vector.Vector   // a row for each code, once computed
	failed    bool             // some entry gives an error, which only a row that holds it may raise
	codes     []int32
}

func overDictionary(direct Kernel) Kernel { return (&dictionaryKernel{direct: direct}).run }

func (k *dictionaryKernel) run(args []*vector.Vector, n int, out *vector.Vector) error {
	coded := codedArgument(args)
	if coded == nil || n == 0 {
		return k.direct(args, n, out)
	}
	if !k.serves(args, coded) {
		k.start(args, coded)
	}
	// Computing all entries pays only once as many rows have been seen.
	k.rowsSeen += n
	if k.results == nil && !k.failed && k.rowsSeen >= k.dict.Len() {
		k.computeEntries(coded.Type, out.Type)
	}
	if k.results == nil {
		return k.direct(args, n, out)
	}
	k.codes = vector.Sized(k.codes, n)
	for row, code := range coded.Data[:n] {
		k.codes[row] = int32(code)
	}
	out.Gather(k.results, k.codes)
	out.MergeNulls(coded)
	return nil
}

// codedArgument returns the one argument that is not constant, if it has a dictionary.
func codedArgument(args []*vector.Vector) (coded *vector.Vector) {
	for _, arg := range args {
		if arg.Const {
			continue
		}
		if coded != nil || arg.Dict == nil {
			return nil
		}
		coded = arg
	}
	return coded
}

func (k *dictionaryKernel) serves(args []*vector.Vector, coded *vector.Vector) bool {
	if coded.Dict != k.dict {
		return false
	}
	for i, arg := range args {
		kept := k.constants[i]
		if (kept == nil) != (arg == coded) || kept != nil && !sameConstant(kept, arg) {
			return false
		}
	}
	return true
}

// sameConstant tells apart values that are equal but spelt differently, such as JSON's 1 and 1.0.
func sameConstant(a, b *vector.Vector) bool {
	return vector.Compare(a, 0, b, 0) == 0 && (!a.Type.OrdersByKey() || a.IsNull(0) || a.BorrowString(0) == b.BorrowString(0))
}

// entriesOf returns a dictionary's entries as values. Where no value is empty, an empty entry is what a NULL left there.
func entriesOf(dict *vector.Dictionary, t types.Type) *vector.Vector {
	entries := dict.Entries()
	entries.Type = t
	if t.IsString() || t == types.Bytea {
		return entries
	}
	for code := range entries.Len() {
		if len(entries.Text(code)) == 0 {
			entries.EnsureNulls()[code] = true
		}
	}
	return entries
}

func (k *dictionaryKernel) start(args []*vector.Vector, coded *vector.Vector) {
	k.dict, k.rowsSeen, k.results, k.failed = coded.Dict, 0, nil, false
	k.constants = vector.Sized(k.constants, len(args))
	for i, arg := range args {
		k.constants[i] = nil
		if arg != coded {
			k.constants[i] = arg.Slice(0, 1).Clone()
		}
	}
}

func (k *dictionaryKernel) computeEntries(coded, result types.Type) {
	n := k.dict.Len()
	args, first := make([]*vector.Vector, len(k.constants)), make([]int32, n)
	for i, constant := range k.constants {
		if constant == nil {
			args[i] = entriesOf(k.dict, coded)
			continue
		}
		args[i] = vector.New(constant.Type)
		args[i].Gather(constant, first)
		args[i].Const = true
	}
	results := vector.New(result)
	k.failed = k.direct(args, n, results) != nil
	if k.failed {
		return
	}
	if result.Is(types.TextKind) {
		encode(results)
	}
	k.results = results
}

// encode gives a vector a dictionary, so that what is done with a function's results stays cheap too.
func encode(v *vector.Vector) {
	var distinct []string
	codes := map[string]int64{}
	for row := range v.Len() {
		text := v.BorrowString(row)
		code, known := codes[text]
		if !known {
			code = int64(len(distinct))
			codes[text], distinct = code, append(distinct, text)
		}
		v.Data[row] = code
	}
	v.Dict, v.Bytes = vector.NewDictionary(distinct), nil
}
