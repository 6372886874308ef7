package compute

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// maxFileBytes is more than the compiler accepts, and stops an endless file.
const maxFileBytes = 64 << 20

func readText(files fs.FS, name string) (string, error) {
	f, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var text strings.Builder
	_, err = io.Copy(&text, io.LimitReader(f, maxFileBytes))
	return text.String(), err
}

// load reads a shader's file, looking in the search path if it is not where its
// name says, and names the shader after the place where it was found.
func (c *compileConfig) load(name string) (string, error) {
	if isNil(c.files) {
		return "", errorf(ErrLoad, "cannot read %s: the file system is nil", name)
	}
	if strings.Contains(name, "\n") && strings.Contains(name, "{") {
		return "", errorf(ErrLoad, "the shader's file name looks like GLSL source; give source to Compile")
	}
	places := []string{path.Clean(name)}
	if !path.IsAbs(name) {
		for _, dir := range c.dirs {
			places = append(places, path.Join(dir, name))
		}
	}
	for _, place := range places {
		source, err := readText(c.files, place)
		if err == nil {
			c.name = place
			return source, nil
		}
		if runtime.GOOS == "js" && errors.Is(err, errors.ErrUnsupported) {
			return "", errorf(ErrLoad, "cannot read %s: a page has no files; embed the shader with //go:embed, and use Compile or CompileFS", name)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return "", errorf(ErrLoad, "cannot read the shader: %w", err)
		}
	}
	return "", errorf(ErrLoad, "shader %s: %w; tried %s", name, fs.ErrNotExist, strings.Join(places, ", "))
}

// isFileName reports whether what was given as source is rather the name of a
// file: one line that has an extension, and no function.
func isFileName(source string) bool {
	return !strings.ContainsAny(source, "\n{;#") && len(path.Ext(source)) > 1
}

// fileRecord is a file system that remembers what it was asked for and what it
// gave, the absence of a file too, since a new one may hide another.
type fileRecord struct {
	files fs.FS
	mu    sync.Mutex
	reads []fileRead
}

func (r *fileRecord) add(read fileRead) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads = append(r.reads, read)
}

// taken returns the reads so far.
func (r *fileRecord) taken() []fileRead {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.reads)
}

type fileRead struct {
	name, text string
	found      bool
}

func (r *fileRecord) Open(name string) (fs.File, error) {
	f, err := r.files.Open(name)
	if err != nil {
		r.add(fileRead{name: name})
		return nil, err
	}
	return &recordedFile{File: f, record: r, name: name}, nil
}

type recordedFile struct {
	fs.File
	record *fileRecord
	name   string
	text   strings.Builder
	failed bool
}

func (f *recordedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.text.Write(p[:n])
	f.failed = f.failed || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

func (f *recordedFile) Close() error {
	f.record.add(fileRead{f.name, f.text.String(), !f.failed})
	return f.File.Close()
}

// unchanged reports whether files would answer as they did when reads were made.
func unchanged(files fs.FS, reads []fileRead) bool {
	for _, read := range reads {
		text, err := readText(files, read.name)
		if (err == nil) != read.found || read.found && text != read.text {
			return false
		}
	}
	return true
}
