//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"
)

func TestALinkToNothingYetIsFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Symlink("target", "link"), WriteBytes("link", []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile("target"); string(data) != "new" || !Same("link", "./target") {
		t.Errorf("the target holds %q", data)
	}
}

// This is what "--out y=csv:/dev/stdout >> log" comes to.
func TestADescriptorsFileIsNotReplaced(t *testing.T) {
	file, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, err = file.WriteString("old ")
	err = errors.Join(err, WriteBytes(fmt.Sprint("/dev/fd/", file.Fd()), []byte("new")))
	if data, _ := os.ReadFile(file.Name()); string(data) != "old new" {
		t.Errorf("the file holds %q, %v", data, err)
	}
}

func TestCheckFindsWhatWriteWould(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Symlink("loop", "loop"), os.Mkdir("folder", 0o555), os.WriteFile("locked", nil, 0o444), Check("new")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"loop", "folder", "absent/new", "locked/new"} {
		if Check(path) == nil || WriteBytes(path, nil) == nil {
			t.Errorf("%s passed", path)
		}
	}
	for _, path := range []string{"locked", "folder/new"} {
		if os.Getuid() != 0 && (!errors.Is(Check(path), fs.ErrPermission) || WriteBytes(path, nil) == nil) {
			t.Errorf("%s passed", path)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 3 {
		t.Errorf("the folder holds %v", entries)
	}
}
