package structure

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync/atomic"
	"unsafe"
)

// An index is a header, the arrays of a structure as they lie in memory, a
// table of contents, and a CRC-32C checksum for each block of all that.
// docs/index.md describes the format.

// IndexMagic is how an index begins.
const IndexMagic = "\x89FOLX\r\n\x1a"

// IndexVersion is the version of the format that WriteIndex writes.
const IndexVersion = 1

// header follows the magic. Its fields are little-endian, like all that follows.
type header struct {
	Version  uint64
	Contents uint64 // where the table of contents starts
	Blocks   uint64 // how many blocks precede the checksums
}

const headerSize = len(IndexMagic) + 24

// SmallIndex is the size up to which an index is checked whole on opening,
// and so is afterwards as fast as a structure in memory.
const SmallIndex = 1 << 20

func checkByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("indexes need a little-endian processor")
	}
	return nil
}

// WriteIndex writes s in the form that ReadIndex opens. It makes no copy of
// the arrays. What a view hides is left out.
func (s *Structure) WriteIndex(w io.Writer) error {
	if err := errors.Join(checkByteOrder(), s.Verify()); err != nil {
		return err
	}
	flat := *s
	flat.reads, flat.profiles = nil, nil
	flat.link(s.relations, s.attributes)
	if len(flat.relations) > fewRelations {
		flat.profiles = &profiles{relations: flat.relations, size: s.size}
		flat.profiles.build()
	}
	c := &codec{offset: headerSize}
	c.structure(&flat)
	h := header{IndexVersion, uint64(c.offset), uint64((c.offset + len(c.contents) + blockSize - 1) / blockSize)}
	start, _ := binary.Append([]byte(IndexMagic), binary.LittleEndian, h) // h has a fixed size
	padding := make([]byte, int(h.Blocks)*blockSize-c.offset-len(c.contents))

	table, sums, written := crc32.MakeTable(crc32.Castagnoli), make([]uint32, h.Blocks), 0
	for _, part := range append(append([][]byte{start}, c.arrays...), c.contents, padding) {
		if _, err := w.Write(part); err != nil {
			return err
		}
		for len(part) > 0 {
			n := min(len(part), blockSize-written%blockSize)
			sums[written/blockSize] = crc32.Update(sums[written/blockSize], table, part[:n])
			part, written = part[n:], written+n
		}
	}
	_, err := w.Write(reinterpret[byte](sums))
	return err
}

// ReadIndex returns the structure in data, which is typically a mapped file
// and must stay as it is while the structure is in use. It reads only the
// table of contents. Any other part is checked when it is first read; if it is
// damaged, onDamage is called, unless nil, and Err reports it. Errors begin
// with name.
func ReadIndex(data []byte, name string, onDamage func(error)) (*Structure, error) {
	return readIndex(data, name, onDamage, len(data) <= SmallIndex)
}

func readIndex(data []byte, name string, onDamage func(error), checkAll bool) (*Structure, error) {
	h, err := readHeader(data)
	if err = errors.Join(err, checkByteOrder()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if uintptr(unsafe.Pointer(unsafe.SliceData(data)))%8 != 0 {
		data = bytes.Clone(data)
	}
	end := h.Blocks * blockSize
	g := &guard{
		path: name, data: data[:end], sums: reinterpret[uint32](data[end:]),
		checked: make([]atomic.Uint64, h.Blocks/64+1), table: crc32.MakeTable(crc32.Castagnoli),
	}
	c := &codec{reading: true, data: data[:h.Contents], contents: data[h.Contents:end], guard: g}
	if !intact(g, data[:headerSize]) || !intact(g, c.contents) {
		return nil, *g.damage.Load()
	}
	if checkAll {
		c.guard = nil
	}
	s, b := &Structure{guard: c.guard, sections: map[string]section{}}, &boundsCheck{data: data}
	c.structure(s)
	if !c.failed {
		b.structure(s)
	}
	if c.failed || b.failed {
		return nil, fmt.Errorf("%s: the index has a malformed table of contents; %s", name, rebuild)
	}
	// The header and the contents share blocks with arrays, whose bounds are only now known.
	g.bounds = b.bounds
	isSound := g.checkBlock(0) && g.checkBlock(int(h.Contents/blockSize))
	if !isSound || checkAll && !intact(g, g.data) {
		return nil, *g.damage.Load()
	}
	g.onDamage = onDamage
	if s.profiles != nil {
		s.assignSlots(s.relations)
	}
	return s.link(s.relations, s.attributes), nil
}

const rebuild = "build it again with `folearn index`"

func readHeader(data []byte) (h header, err error) {
	if len(data) == 0 || !bytes.HasPrefix([]byte(IndexMagic), data[:min(len(data), len(IndexMagic))]) {
		return h, errors.New("the file is not a folearn index")
	}
	if len(data) < headerSize {
		return h, errors.New("the index is truncated; " + rebuild)
	}
	_, err = binary.Decode(data[len(IndexMagic):], binary.LittleEndian, &h)
	switch size := h.Blocks * (blockSize + 4); {
	case h.Version > IndexVersion:
		err = fmt.Errorf("the index has format %d, and this folearn reads up to format %d; use a newer folearn, or %s",
			h.Version, IndexVersion, rebuild)
	case h.Version == 0 || h.Blocks > 1<<40 || h.Contents < uint64(headerSize) || h.Contents >= h.Blocks*blockSize:
		err = errors.New("the index has a damaged header; " + rebuild)
	case uint64(len(data)) < size:
		err = fmt.Errorf("the index is truncated: it has %d of its %d bytes; %s", len(data), size, rebuild)
	case uint64(len(data)) > size:
		err = fmt.Errorf("the index is damaged: it has %d bytes, not %d; %s", len(data), size, rebuild)
	}
	return h, err
}

// Verify reads the whole of the index behind s, if there is one, and reports
// any damage.
func (s *Structure) Verify() error {
	if s.guard != nil {
		intact(s.guard, s.guard.data)
	}
	return s.Err()
}
