package jsmodule

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tandem-gpu/tandem/internal/atomicfile"
)

// A cached engine is one zip file, so that its two parts are replaced together and
// damage shows in their checksums. The file's comment is the source's stamp.

// cacheFile returns "" where nothing is to be cached.
func cacheFile(slot string) string {
	dir := os.Getenv("TANDEM_CACHE")
	if user, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(user, "tandem")
	}
	if dir == "" || dir == "off" {
		return ""
	}
	name := sha256.Sum256([]byte(slot))
	return filepath.Join(dir, "js", fmt.Sprintf("%x.zip", name[:12]))
}

func loadEngine(file, stamp string) (engine, bool) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return engine{}, false
	}
	defer archive.Close()
	if archive.Comment != stamp {
		return engine{}, false
	}
	wasm, wasmErr := fs.ReadFile(archive, wasmName)
	exec, execErr := fs.ReadFile(archive, execName)
	return engine{wasm, exec}, wasmErr == nil && execErr == nil
}

func saveEngine(file, stamp string, e engine) error {
	if file == "" {
		return nil
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, contents := range map[string][]byte{wasmName: e.wasm, execName: e.exec} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = w.Write(contents)
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(archive.SetComment(stamp), archive.Close(), os.MkdirAll(filepath.Dir(file), 0o700)); err != nil {
		return err
	}
	return atomicfile.WriteBytes(file, data.Bytes())
}
