package sources

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestARecordNoticesWhatWouldChangeItsReads(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	r := Recorder{Files: fstest.MapFS{"a": file("1"), "unread": file("2")}}
	for _, files := range []func() fs.FS{func() fs.FS { return &r }, func() fs.FS { return r.Texts() }} {
		text, err := Read(files(), "a")
		if _, missing := Read(files(), "b"); text != "1" || err != nil || !errors.Is(missing, fs.ErrNotExist) {
			t.Errorf("read %q (%v), and %v for a missing file", text, err, missing)
		}
	}
	for name, files := range map[string]fstest.MapFS{
		"the same": {"a": file("1"), "unread": file("3")}, "edited": {"a": file("2")}, "removed": {}, "added": {"a": file("1"), "b": file("")},
	} {
		if got := r.Texts().Match(files); got != (name == "the same") {
			t.Errorf("%s: Match is %v", name, got)
		}
	}
}
