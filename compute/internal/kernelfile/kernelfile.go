// Package kernelfile reads and writes saved kernels, in the format that
// docs/formats.md describes.
package kernelfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// Magic starts every file. Its first byte is in no text, and its line ends show
// up a transfer that changed them.
const Magic = "\x89TANDEM\r\n\x1a\n\x00"

// Version is the format that Encode writes, and the newest that Decode reads.
const Version = 1

// MaxSize is the most bytes in a file.
const MaxSize = 256 << 20

// File is all that it takes to compile a kernel again.
type File struct {
	Name, Source, Entry string
	KeepShape, NoGuards bool
	Dirs                []string
	// These are by macro, by constant, by path and by the hash of a driver's key.
	Defines, Constants, Includes, Binaries map[string]string
}

var order = binary.LittleEndian

func (f *File) tables() map[string]*map[string]string {
	return map[string]*map[string]string{"DEFN": &f.Defines, "SPEC": &f.Constants, "INCL": &f.Includes, "drvr": &f.Binaries}
}

// Encode returns the file's bytes. Equal files give equal bytes.
func (f *File) Encode() []byte {
	data := order.AppendUint32([]byte(Magic), Version)
	add := func(tag, key, value string) {
		data = append(order.AppendUint32(append(data, tag...), uint32(len(key))), key...)
		data = append(order.AppendUint32(data, uint32(len(value))), value...)
	}
	add("MAIN", f.Name, f.Source)
	if f.Entry != "" {
		add("ENTR", f.Entry, "")
	}
	if f.KeepShape {
		add("KEEP", "", "")
	}
	if f.NoGuards {
		add("bare", "", "")
	}
	for _, dir := range f.Dirs {
		add("PATH", dir, "")
	}
	tables := f.tables()
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		for _, key := range slices.Sorted(maps.Keys(*tables[tag])) {
			add(tag, key, (*tables[tag])[key])
		}
	}
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}

var errDamaged = errors.New("the saved kernel is damaged or cut short; save it again")

// Decode reads a file.
func Decode(data []byte) (*File, error) {
	const head, tail = len(Magic) + 4, 4
	switch {
	case !strings.HasPrefix(Magic, string(data[:min(len(data), len(Magic))])) || len(data) == 0:
		return nil, errors.New("this is not a saved kernel; GLSL source goes to Compile")
	case len(data) > MaxSize:
		return nil, fmt.Errorf("a saved kernel has at most %d MiB", MaxSize>>20)
	case len(data) < head+tail || crc32.ChecksumIEEE(data[:len(data)-tail]) != order.Uint32(data[len(data)-tail:]):
		return nil, errDamaged
	}
	if version := order.Uint32(data[len(Magic):]); version < 1 || version > Version {
		return nil, fmt.Errorf("the saved kernel has format version %d, and this Tandem reads up to %d; update Tandem", version, Version)
	}
	f, hasMain := &File{}, false
	tables := f.tables()
	for _, table := range tables {
		*table = map[string]string{}
	}
	for rest := data[head : len(data)-tail]; len(rest) > 0; {
		tag := string(rest[:min(len(rest), 4)])
		key, afterKey, ok1 := cut(rest[len(tag):])
		value, afterValue, ok2 := cut(afterKey)
		switch rest = afterValue; {
		case !ok1 || !ok2:
			return nil, errDamaged
		case tag == "MAIN":
			f.Name, f.Source, hasMain = key, value, true
		case tag == "ENTR":
			f.Entry = key
		case tag == "KEEP":
			f.KeepShape = true
		case tag == "bare":
			f.NoGuards = true
		case tag == "PATH":
			f.Dirs = append(f.Dirs, key)
		case tables[tag] != nil:
			(*tables[tag])[key] = value
		case tag[0] < 'a' || tag[0] > 'z':
			return nil, fmt.Errorf("the saved kernel needs a part, %q, that this Tandem does not know; update Tandem", tag)
		}
	}
	if !hasMain {
		return nil, errDamaged
	}
	return f, nil
}

// cut takes a length and that many bytes from the start of data.
func cut(data []byte) (text string, rest []byte, ok bool) {
	if len(data) < 4 || int64(order.Uint32(data)) > int64(len(data)-4) {
		return "", nil, false
	}
	end := 4 + int(order.Uint32(data))
	return string(data[4:end]), data[end:], true
}
