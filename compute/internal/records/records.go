// Package records reads and writes what Tandem's binary files have in common: a
// signature, a version, tagged records and a checksum. docs/formats.md describes it.
package records

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// Format is one kind of file.
type Format struct {
	Name    string // as in "the saved kernel"
	Magic   string
	Version uint32 // that is written, and the newest that is read
	MaxSize int64
	// Stranger and Damage are the remedies for another kind of file, and for a broken one.
	Stranger, Damage string
}

// Record is one part of a file. Its Tag has four letters.
type Record struct {
	Tag, Key string
	Value    []byte
}

var order = binary.LittleEndian

// Size returns the bytes that Write would write.
func (f *Format) Size(list []Record) int64 {
	size := int64(len(f.Magic) + 8)
	for _, r := range list {
		size += int64(12 + len(r.Key) + len(r.Value))
	}
	return size
}

// Write writes a file.
func (f *Format) Write(w io.Writer, list []Record) error {
	pieces := [][]byte{order.AppendUint32([]byte(f.Magic), f.Version)}
	for _, r := range list {
		head := append(order.AppendUint32([]byte(r.Tag), uint32(len(r.Key))), r.Key...)
		pieces = append(pieces, order.AppendUint32(head, uint32(len(r.Value))), r.Value)
	}
	var sum uint32
	for _, piece := range pieces {
		sum = crc32.Update(sum, crc32.IEEETable, piece)
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	_, err := w.Write(order.AppendUint32(nil, sum))
	return err
}

// Damaged returns the error for a file that is not as it was written.
func (f *Format) Damaged() error {
	return fmt.Errorf("the %s is damaged or cut short; %s", f.Name, f.Damage)
}

// TooLarge returns the error for a file past MaxSize.
func (f *Format) TooLarge() error {
	return fmt.Errorf("a %s has at most %d MiB", f.Name, f.MaxSize>>20)
}

// Read calls take with each record, whose Value is a part of data. A record that take does
// not know is passed over if its tag starts with a lower-case letter, and else is an error.
func (f *Format) Read(data []byte, take func(Record) (known bool)) error {
	head, tail := len(f.Magic)+4, len(data)-4
	switch {
	case !strings.HasPrefix(f.Magic, string(data[:min(len(data), len(f.Magic))])) || len(data) == 0:
		return fmt.Errorf("this is not a %s; %s", f.Name, f.Stranger)
	case int64(len(data)) > f.MaxSize:
		return f.TooLarge()
	case tail < head || crc32.ChecksumIEEE(data[:tail]) != order.Uint32(data[tail:]):
		return f.Damaged()
	}
	if version := order.Uint32(data[len(f.Magic):]); version < 1 || version > f.Version {
		return fmt.Errorf("the %s has format version %d, and this Tandem reads up to %d; update Tandem", f.Name, version, f.Version)
	}
	for rest := data[head:tail]; len(rest) > 0; {
		tag := string(rest[:min(len(rest), 4)])
		key, afterKey, ok1 := cut(rest[len(tag):])
		value, afterValue, ok2 := cut(afterKey)
		if rest = afterValue; !ok1 || !ok2 {
			return f.Damaged()
		}
		if !take(Record{tag, string(key), value}) && (tag[0] < 'a' || tag[0] > 'z') {
			return fmt.Errorf("the %s needs a part, %q, that this Tandem does not know; update Tandem", f.Name, tag)
		}
	}
	return nil
}

// cut takes a length and that many bytes from the start of data.
func cut(data []byte) (piece, rest []byte, ok bool) {
	if len(data) < 4 || int64(order.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, false
	}
	end := 4 + int(order.Uint32(data))
	return data[4:end:end], data[end:], true
}
