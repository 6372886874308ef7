// Package kernelfile reads and writes saved kernels, in the format that
// docs/formats.md describes.
package kernelfile

import (
	"bytes"
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/compute/internal/records"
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

var format = records.Format{
	Name: "saved kernel", Magic: Magic, Version: Version, MaxSize: MaxSize, Stranger: "GLSL source goes to Compile", Damage: "save it again",
}

func (f *File) tables() map[string]*map[string]string {
	return map[string]*map[string]string{"DEFN": &f.Defines, "SPEC": &f.Constants, "INCL": &f.Includes, "drvr": &f.Binaries}
}

// Encode returns the file's bytes. Equal files give equal bytes.
func (f *File) Encode() []byte {
	var list []records.Record
	add := func(tag, key, value string) {
		list = append(list, records.Record{Tag: tag, Key: key, Value: []byte(value)})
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
	var data bytes.Buffer
	_ = format.Write(&data, list) // A bytes.Buffer does not fail.
	return data.Bytes()
}

// Decode reads a file.
func Decode(data []byte) (*File, error) {
	f, hasMain := &File{}, false
	tables := f.tables()
	for _, table := range tables {
		*table = map[string]string{}
	}
	err := format.Read(data, func(r records.Record) bool {
		switch {
		case r.Tag == "MAIN":
			f.Name, f.Source, hasMain = r.Key, string(r.Value), true
		case r.Tag == "ENTR":
			f.Entry = r.Key
		case r.Tag == "KEEP":
			f.KeepShape = true
		case r.Tag == "bare":
			f.NoGuards = true
		case r.Tag == "PATH":
			f.Dirs = append(f.Dirs, r.Key)
		case tables[r.Tag] != nil:
			(*tables[r.Tag])[r.Key] = string(r.Value)
		default:
			return false
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	if !hasMain {
		return nil, format.Damaged()
	}
	return f, nil
}
