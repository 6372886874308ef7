// Package sources reads shaders' files, and remembers what was read, so that a
// cache or a watcher can tell when they change and a saved kernel can hold them.
package sources

import (
	"io"
	"io/fs"
	"maps"
	"strings"
	"sync"
)

// maxBytes is more than the compiler accepts, and stops an endless file.
const maxBytes = 64 << 20

// Read returns the text of a file.
func Read(files fs.FS, name string) (string, error) {
	f, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var text strings.Builder
	_, err = io.Copy(&text, io.LimitReader(f, maxBytes))
	return text.String(), err
}

// Texts is a file system of texts by path. A nil one stands for a file that could
// not be read, which matters since a new file may hide another.
type Texts map[string]*string

// TextsOf returns the files that have these texts.
func TextsOf(files map[string]string) Texts {
	texts := Texts{}
	for name, text := range files {
		texts[name] = &text
	}
	return texts
}

// Open implements fs.FS, though a file has no Stat.
func (t Texts) Open(name string) (fs.File, error) {
	if t[name] == nil {
		return nil, fs.ErrNotExist
	}
	return file{strings.NewReader(*t[name])}, nil
}

type file struct{ io.Reader }

func (file) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
func (file) Close() error               { return nil }

// Match reports whether files would give the same texts now.
func (t Texts) Match(files fs.FS) bool {
	for name, was := range t {
		if text, err := Read(files, name); (err == nil) != (was != nil) || was != nil && text != *was {
			return false
		}
	}
	return true
}

// Recorder is a file system that remembers what Files gave.
type Recorder struct {
	Files fs.FS
	mu    sync.Mutex
	texts Texts
}

// Open implements fs.FS.
func (r *Recorder) Open(name string) (fs.File, error) {
	text, err := Read(r.Files, name)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.texts == nil {
		r.texts = Texts{}
	}
	if r.texts[name] = nil; err != nil {
		return nil, err
	}
	r.texts[name] = &text
	return r.texts.Open(name)
}

// Texts returns what has been read so far.
func (r *Recorder) Texts() Texts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.texts)
}
