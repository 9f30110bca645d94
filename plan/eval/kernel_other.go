//go:build !amd64 || purego

package eval

import "github.com/minidb/minidb/internal/value/vector"

func (bitKernel) runWide(vector.Bitmap, lanes, lanes) (words int) { return 0 }
