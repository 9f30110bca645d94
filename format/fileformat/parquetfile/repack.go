package parquetfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// needsRepacking reports whether parquet-go cannot be given a column chunk as it is. It lacks Hadoop's LZ4, doubles its
// buffer for ever on damaged raw LZ4, and tries to decompress the nothing that Spark writes for a page of only NULLs.
func needsRepacking(chunk *format.ColumnMetaData, pages pageSummary) bool {
	return chunk.Codec == format.Lz4 || chunk.Codec == format.Lz4Raw || chunk.Codec != format.Uncompressed && pages.hasEmpty
}

// repack decompresses a chunk that checkPages has passed into a Parquet file of its own, in memory, and returns its pages from there.
func repack(stored *io.SectionReader, group rowGroup, column int) (parquet.Pages, error) {
	chunks := slices.Clone(group.chunks)
	chunk := &chunks[column].MetaData
	packed := make([]byte, chunk.TotalCompressedSize)
	if _, err := stored.ReadAt(packed, firstPageOffset(chunk)); err != nil {
		return nil, err
	}
	file := []byte(Magic)
	for len(packed) > 0 {
		var err error
		if file, packed, err = appendPlainPage(file, packed, chunk.Codec); err != nil {
			return nil, err
		}
	}
	chunk.Codec, chunk.TotalCompressedSize = format.Uncompressed, int64(len(file)-len(Magic))
	chunk.DataPageOffset, chunk.DictionaryPageOffset = int64(len(Magic)), 0
	original := group.file.parquet.Metadata()
	file, err := appendFooter(file, &format.FileMetaData{
		Version: original.Version, Schema: original.Schema, NumRows: group.NumRows(),
		RowGroups: []format.RowGroup{{Columns: chunks, NumRows: group.NumRows()}},
	})
	if err != nil {
		return nil, err
	}
	repacked, err := openFile(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	return repacked.RowGroups()[0].ColumnChunks()[column].Pages(), nil
}

// appendPlainPage appends the first of the packed pages without its compression, and returns the rest of them.
func appendPlainPage(file, packed []byte, codec format.CompressionCodec) (_, rest []byte, err error) {
	protocol, walker := new(thrift.CompactProtocol), thriftWalker{rest: packed}
	walker.value(thriftStruct, 0)
	var header format.PageHeader
	if err := thrift.Unmarshal(protocol, packed[:len(packed)-len(walker.rest)], &header); err != nil {
		return nil, nil, err
	}
	page, rest := walker.rest[:header.CompressedPageSize], walker.rest[header.CompressedPageSize:]
	// In the second version of a page, the levels come first and are never compressed.
	v2 := header.DataPageHeaderV2.V
	levels := v2.DefinitionLevelsByteLength + v2.RepetitionLevelsByteLength
	values := page[levels:]
	if len(values) > 0 && (!v2.IsCompressed.Valid || v2.IsCompressed.V) {
		if values, err = decompress(codec, values, int(header.UncompressedPageSize-levels)); err != nil {
			return nil, nil, err
		}
	}
	header.CompressedPageSize, header.CRC = levels+int32(len(values)), 0
	encoded, err := thrift.Marshal(protocol, &header)
	return append(append(append(file, encoded...), page[:levels]...), values...), rest, err
}

func decompress(codec format.CompressionCodec, packed []byte, size int) ([]byte, error) {
	plain := make([]byte, size)
	if codec != format.Lz4 && codec != format.Lz4Raw {
		return parquet.LookupCompressionCodec(codec).Decode(plain[:0], packed)
	}
	if codec == format.Lz4 && unframeHadoop(plain, packed) {
		return plain, nil
	}
	// Old versions of Arrow wrote raw blocks under the name of Hadoop's codec too.
	n, err := lz4.UncompressBlock(packed, plain)
	if err != nil || n != size {
		return nil, errors.New("a page's LZ4 is damaged")
	}
	return plain, nil
}

// unframeHadoop fills plain from LZ4 blocks, each after its plain and its packed size, and reports whether packed was such blocks.
func unframeHadoop(plain, packed []byte) bool {
	const sizesLength = 8
	for len(packed) > sizesLength {
		plainSize, packedSize := int64(binary.BigEndian.Uint32(packed)), int64(binary.BigEndian.Uint32(packed[4:]))
		packed = packed[sizesLength:]
		if plainSize > int64(len(plain)) || packedSize > int64(len(packed)) {
			return false
		}
		n, err := lz4.UncompressBlock(packed[:packedSize], plain[:plainSize])
		if err != nil || int64(n) != plainSize {
			return false
		}
		plain, packed = plain[plainSize:], packed[packedSize:]
	}
	return len(plain) == 0 && len(packed) == 0
}
