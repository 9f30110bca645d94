package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/minidb/minidb/format/fileformat/fileio"
)

// The data of COPY FROM STDIN is parsed as it arrives, so that a bad row is reported before the client has sent the rest.
// A Read of no bytes and no error tells that the stream has paused. The rows that are whole are then passed on at once.

// OpenStream returns the rows of a stream, which can be scanned once, in the declared columns. If the stream is short,
// or must be read twice, it returns no relation but a reader of all its bytes.
func OpenStream(ctx context.Context, name string, stream io.Reader, options Options) (*Relation, io.Reader, error) {
	if options.Format != CSV && options.Format != CopyText || options.IgnoreErrors || !isUTF8(options.Encoding) {
		return nil, stream, nil
	}
	options.chunkSize = defaultChunkSize
	var data []byte
	for len(data) < defaultChunkSize {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		more, ended, err := readUpTo(stream, data, defaultChunkSize)
		switch {
		case err != nil:
			return nil, nil, fileio.Failure("read file", name, err)
		case ended:
			return nil, bytes.NewReader(more), nil
		case len(more) == len(data):
			continue
		}
		data = more
		head, err := firstRecords(name, data, false, &options)
		if errors.Is(err, errFollowedEncoding) {
			break
		}
		if err != nil {
			return nil, nil, err
		}
		if head != nil {
			r, err := openRest(ctx, head, io.MultiReader(bytes.NewReader(data[head.Size():]), stream), options)
			return r, nil, err
		}
	}
	return nil, io.MultiReader(bytes.NewReader(data), stream), nil
}

func openRest(ctx context.Context, head *fileio.Source, rest io.Reader, options Options) (*Relation, error) {
	r, err := Open(ctx, head.Name(), []*fileio.Source{head}, options)
	if err != nil {
		return nil, err
	}
	// A stream that has not ended by now is worth all workers.
	r.files[0].rest, r.rows = rest, math.MaxInt32
	return r, nil
}

// passOnWhole makes a chunk of the records that have arrived, which may be none.
func (k *chunker) passOnWhole(c *chunk) {
	// The marker of the end waits for the end.
	end := c.file.wholeRecords(k.options, trimEndMarker(c.data))
	k.carry = slices.Clone(c.data[end:])
	c.seal(end)
	k.line, k.started = c.lineAt(end), k.started || end > 0
}
