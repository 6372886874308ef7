package runner

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A fileSystem answers the calls that Go's syscall package makes on the page's
// `fs` object; page/files.js is the other half. A call's arguments are JSON in
// the query. Bytes to write are the request's body, and bytes read the reply's.
type fileSystem struct {
	access
	stdin io.Reader

	mu     sync.Mutex // guards the fields below
	open   map[int]*os.File
	nextFD int
}

// A call holds the arguments of any operation.
type call struct {
	Op       string
	Path, To string // absolute
	FD       int
	Flags    int
	Mode     fs.FileMode
	Length   int64
	Position *int64 // nil for the file's own position
	Times    [2]int64
}

// maxRead bounds one read's memory. Go's callers expect short reads.
const maxRead = 64 << 20

// openFlags maps Linux's flags, which the page announces, to the host's.
var openFlags = map[int]int{
	0o1: os.O_WRONLY, 0o2: os.O_RDWR, 0o100: os.O_CREATE, 0o200: os.O_EXCL, 0o1000: os.O_TRUNC, 0o2000: os.O_APPEND,
}

const openDirectory = 0o200000

func newFileSystem(p *Program, scratch string) (*fileSystem, error) {
	granted, err := newAccess(p, scratch)
	f := &fileSystem{access: granted, stdin: p.Stdin, open: map[int]*os.File{}, nextFD: 3}
	if f.stdin == nil {
		f.stdin = strings.NewReader("")
	}
	return f, err
}

func (f *fileSystem) closeAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, file := range f.open {
		_ = file.Close() // As for any process that exits with files open.
	}
}

func (f *fileSystem) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var c call
	var result any
	err := json.Unmarshal([]byte(r.URL.Query().Get("call")), &c)
	if err == nil && c.Path != "" {
		result, err = f.onPath(c)
	} else if err == nil {
		result, err = f.onFile(c, r.Body)
	}
	// A reply can only fail to arrive if the page is gone.
	if err != nil {
		w.Header().Set("Errno", errorCode(err))
	} else if data, ok := result.([]byte); ok {
		_, _ = w.Write(data)
	} else {
		_ = json.NewEncoder(w).Encode(result)
	}
}

func (f *fileSystem) onPath(c call) (any, error) {
	folders := f.writable
	switch c.Op {
	case "stat", "lstat", "readdir", "readlink":
		folders = f.readable
	case "open":
		if c.Flags&^openDirectory == 0 {
			folders = f.readable
		}
	}
	path, err := allow(folders, c.Path)
	if err != nil {
		return nil, err
	}
	switch c.Op {
	case "open":
		return f.openFile(path, c)
	case "stat":
		return describe(os.Stat(path))
	case "lstat":
		return describe(os.Lstat(path))
	case "readdir":
		return listFolder(path)
	case "readlink":
		return os.Readlink(path)
	}
	return nil, f.change(path, c)
}

func (f *fileSystem) change(path string, c call) error {
	switch c.Op {
	case "mkdir":
		return os.Mkdir(path, c.Mode.Perm())
	case "unlink":
		return syscall.Unlink(path)
	case "rmdir":
		return syscall.Rmdir(path)
	case "chmod":
		return os.Chmod(path, c.Mode.Perm())
	case "truncate":
		return os.Truncate(path, c.Length)
	case "utimes":
		return os.Chtimes(path, time.Unix(c.Times[0], 0), time.Unix(c.Times[1], 0))
	case "rename":
		to, err := allow(f.writable, c.To)
		if err != nil {
			return err
		}
		return os.Rename(path, to)
	}
	return syscall.ENOSYS
}

func (f *fileSystem) openFile(path string, c call) (int, error) {
	flags := 0
	for guest, host := range openFlags {
		if c.Flags&guest != 0 {
			flags |= host
		}
	}
	if info, err := os.Stat(path); err == nil && c.Flags&openDirectory != 0 && !info.IsDir() {
		return 0, syscall.ENOTDIR
	}
	file, err := os.OpenFile(path, flags, c.Mode.Perm())
	if err != nil {
		return 0, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nextFD++
	f.open[f.nextFD] = file
	return f.nextFD, nil
}

func (f *fileSystem) onFile(c call, body io.Reader) (any, error) {
	if c.FD == 0 && c.Op == "read" {
		return read(c.Length, f.stdin.Read)
	}
	f.mu.Lock()
	file := f.open[c.FD]
	if c.Op == "close" {
		delete(f.open, c.FD)
	}
	f.mu.Unlock()
	if file == nil {
		return nil, syscall.EBADF
	}
	switch c.Op {
	case "read":
		if c.Position != nil {
			return read(c.Length, io.NewSectionReader(file, *c.Position, maxRead).Read)
		}
		return read(c.Length, file.Read)
	case "write":
		if c.Position != nil {
			return io.Copy(io.NewOffsetWriter(file, *c.Position), body)
		}
		return io.Copy(file, body)
	case "fstat":
		return describe(file.Stat())
	case "close":
		return nil, file.Close()
	case "fsync":
		return nil, file.Sync()
	case "ftruncate":
		return nil, file.Truncate(c.Length)
	case "fchmod":
		return nil, f.chmodFile(file, c.Mode)
	}
	return nil, syscall.ENOSYS
}

// chmodFile checks access itself, as a mode can be changed through a read-only descriptor.
func (f *fileSystem) chmodFile(file *os.File, mode fs.FileMode) error {
	if _, err := allow(f.writable, guestPath(file.Name())); err != nil {
		return err
	}
	return file.Chmod(mode.Perm())
}

func read(length int64, from func([]byte) (int, error)) ([]byte, error) {
	data := make([]byte, min(max(length, 0), maxRead))
	n, err := from(data)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

func listFolder(path string) ([]string, error) {
	entries, err := os.ReadDir(path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// describe returns the parts of a Node.js fs.Stats that every host can give.
func describe(info fs.FileInfo, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	kind := int64(0o100000)
	switch {
	case info.IsDir():
		kind = 0o040000
	case info.Mode()&fs.ModeSymlink != 0:
		kind = 0o120000
	}
	return map[string]int64{
		"mode": kind | int64(info.Mode().Perm()), "size": info.Size(), "mtimeMs": info.ModTime().UnixMilli(),
	}, nil
}

// errorCodes is ordered: ENOTEMPTY also counts as fs.ErrExist.
var errorCodes = []struct {
	err  error
	code string
}{
	{syscall.ENOTEMPTY, "ENOTEMPTY"}, {syscall.ENOTDIR, "ENOTDIR"}, {syscall.EISDIR, "EISDIR"},
	{syscall.EBADF, "EBADF"}, {syscall.EINVAL, "EINVAL"}, {syscall.ENOSPC, "ENOSPC"}, {syscall.ENOSYS, "ENOSYS"},
	{fs.ErrNotExist, "ENOENT"}, {fs.ErrExist, "EEXIST"}, {fs.ErrPermission, "EACCES"},
}

// errorCode names an error as Node.js does. Go panics on a name it does not know.
func errorCode(err error) string {
	for _, known := range errorCodes {
		if errors.Is(err, known.err) {
			return known.code
		}
	}
	return "EIO"
}
