// Package atomicfile writes files that appear whole or not at all. Everything
// that Tandem saves for a user goes through it.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces the file at path with what fill writes. If fill or the disk
// fails, an older file stays as it was. A symbolic link is followed, a file that
// may not be written is refused, and a stream is written directly.
func Write(path string, fill func(io.Writer) error) error {
	t, err := find(path)
	switch {
	case err != nil:
	case t.stream:
		err = t.append(fill)
	default:
		err = t.replace(fill)
	}
	return about(path, err)
}

// Check returns the error that [Write] would meet before it has written anything,
// and changes nothing. It does not open a stream, since a pipe's reader would
// take that for the whole of its input.
func Check(path string) error {
	t, err := find(path)
	if err == nil && !t.stream {
		temporary := t.temporary()
		err = create(temporary, nil, func(io.Writer) error { return nil })
		_ = os.Remove(temporary) // It may never have been made.
	}
	return about(path, err)
}

// IsStream reports whether path is a device, a pipe or an open descriptor such as
// /dev/stdout. These cannot be replaced, and writing them may block for ever.
func IsStream(path string) bool {
	t, err := find(path)
	return err == nil && t.stream
}

// Same reports whether writing one path would replace what was written to the other.
func Same(a, b string) bool {
	x, errX := find(a)
	y, errY := find(b)
	return errX == nil && errY == nil && !x.stream && x.path == y.path
}

// A target is where a path leads.
type target struct {
	path   string      // absolute, with no links
	old    fs.FileInfo // nil if there is no such file yet
	stream bool
}

// find follows links one by one, since the last may lead to a file that is yet to
// be made, or to a descriptor, whose file is not ours to replace.
func find(path string) (target, error) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err == nil {
			folder, err = filepath.Abs(folder)
		}
		if err != nil {
			return target{}, err
		}
		path = filepath.Join(folder, name)
		old, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && !holdsDescriptors(folder):
			return target{path: path}, nil
		case err != nil:
			return target{}, err
		case old.IsDir():
			return target{}, errors.New("is a folder")
		case old.Mode().IsRegular() && !holdsDescriptors(folder):
			return target{path: path, old: old}, mayWrite(path)
		case old.Mode()&fs.ModeSymlink == 0 || holdsDescriptors(folder):
			return target{path: path, stream: true}, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return target{}, err
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would cancel a link against "..".
		}
	}
	return target{}, errors.New("too many levels of symbolic links")
}

func holdsDescriptors(folder string) bool {
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}

// mayWrite is needed because renaming asks only for the folder's permission.
func mayWrite(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil // A running program, for one, can be replaced.
}

func (t target) append(fill func(io.Writer) error) error {
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(buffered(file, fill), file.Close())
}

func (t target) replace(fill func(io.Writer) error) error {
	temporary := t.temporary()
	err := create(temporary, t.old, fill)
	if err == nil {
		err = os.Rename(temporary, t.path)
	}
	if err != nil {
		_ = os.Remove(temporary) // It may never have been made.
	}
	return err
}

// temporary returns a short name, so that it fits wherever the target's does.
func (t target) temporary() string {
	return filepath.Join(filepath.Dir(t.path), fmt.Sprintf(".tandem-%016x", rand.Uint64()))
}

// WriteBytes is [Write] for data that is at hand.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// create makes a file with the owner and permissions of old, or the umask's if old is nil.
func create(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	permissions := fs.FileMode(0o666)
	if old != nil {
		permissions = old.Mode().Perm()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	if old != nil {
		keepOwner(file, old)
		_ = file.Chmod(permissions) // Some file systems have no permissions.
	}
	if err = buffered(file, fill); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

func buffered(file io.Writer, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 64<<10)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// about names the user's path in place of the temporary one.
func about(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
