package eval

import (
	"bytes"
	"sort"

	"github.com/minidb/minidb/internal/value/vector"
)

// codeComparison places a constant text among the codes of a dictionary.
type codeComparison struct {
	dict   *vector.Dictionary
	rows   int // compared under dict so far
	placed bool
	block  [blockRows]int64 // the constant's lane
	// For an ordering under an unsorted dictionary: how each text compares with the constant, whose lane is then zero.
	orders []int8
}

// textCodes returns integers that compare as the texts do, where a dictionary provides them.
func (c *comparison) textCodes() (a, b lanes, ok bool) {
	left, right := c.left.v.Dict, c.right.v.Dict
	switch {
	case left != nil && left == right:
		return c.left.lanes(), c.right.lanes(), !c.less || left.Sorted
	case left != nil && c.right.constant():
		return c.codesAndConstant(&c.left, &c.right)
	case right != nil && c.left.constant():
		b, a, ok = c.codesAndConstant(&c.right, &c.left)
	}
	return a, b, ok
}

func (c *comparison) codesAndConstant(coded, constant *side) (codes, lane lanes, ok bool) {
	if c.codes == nil {
		c.codes = &codeComparison{}
	}
	p, dict := c.codes, coded.v.Dict
	if p.dict != dict {
		p.dict, p.rows, p.placed = dict, 0, false
	}
	if !p.placed {
		// Reading an unsorted dictionary pays only once about as many rows have used it.
		p.rows += c.out.rows
		if !dict.Sorted && p.rows < dict.Len() {
			return lanes{}, lanes{}, false
		}
		p.place(constant.v.Text(0), c.less, constant == &c.left)
	}
	codes = coded.lanes()
	if c.less && !dict.Sorted {
		coded.scratch = vector.Sized(coded.scratch, len(codes.data))
		for row, code := range codes.data {
			coded.scratch[row] = int64(p.orders[code])
		}
		codes.data = coded.scratch
	}
	return codes, lanes{p.block[:], true}, true
}

func (p *codeComparison) place(text []byte, less, constantIsLeft bool) {
	const noCode = -1
	lane := noCode
	switch dict := p.dict; {
	case dict.Sorted:
		at, found := sort.Find(dict.Len(), func(code int) int { return bytes.Compare(text, dict.Text(int64(code))) })
		switch {
		case found, less && !constantIsLeft:
			lane = at
		case less:
			lane = at - 1
		}
	case less:
		lane, p.orders = 0, vector.Sized(p.orders, dict.Len())
		for code := range p.orders {
			p.orders[code] = int8(bytes.Compare(dict.Text(int64(code)), text))
		}
	default:
		for code := 0; code < dict.Len() && lane == noCode; code++ {
			if bytes.Equal(dict.Text(int64(code)), text) {
				lane = code
			}
		}
	}
	for i := range p.block {
		p.block[i] = int64(lane)
	}
	p.placed = true
}
