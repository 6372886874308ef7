//go:build !js

package suites

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
	"github.com/tandem-gpu/tandem/tests/internal/spirvval"
)

// checkSPIRV validates what is written for a shader.
func checkSPIRV(t *testing.T, name string, parse func(*testing.T) *shaders.Program) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		spirvval.Check(t, parse(t))
	})
}

func TestSPIRVOfSuites(t *testing.T) {
	for name, suite := range suites {
		t.Run(name, func(t *testing.T) {
			for _, s := range suite(t) {
				checkSPIRV(t, s.name, s.parse)
			}
		})
	}
}

func TestSPIRVOfOwnShaders(t *testing.T) {
	for _, pattern := range []string{"../conformance/testdata/*/*.comp", "../../shaders/testdata/*/*.comp"} {
		paths := expect.Must(filepath.Glob(pattern))
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			checkSPIRV(t, filepath.Base(path), shader{root: filepath.Dir(path), path: filepath.Base(path)}.parse)
		}
	}
}

// Unless TANDEM_LONG is set, this takes every eighth of piglit's tests of built-in functions.
func TestSPIRVOfPiglit(t *testing.T) {
	paths := expect.Must(filepath.Glob(filepath.Join(folder(t, "TANDEM_SHARED"), "suites", "piglit", "*", "*.shader_test")))
	if len(paths) == 0 {
		t.Fatal("piglit has no tests")
	}
	for i, path := range paths {
		if i%8 != 0 && filepath.Base(filepath.Dir(path)) == "built-ins" && os.Getenv("TANDEM_LONG") == "" {
			continue
		}
		for _, section := range strings.Split("\n"+string(expect.Must(os.ReadFile(path))), "\n[") {
			if source, ok := strings.CutPrefix(section, "compute shader]"); ok {
				checkSPIRV(t, filepath.Base(path), func(t *testing.T) *shaders.Program {
					p, err := shaders.Parse(path, source, shaders.Options{})
					expect.OK(t, err)
					return p
				})
			}
		}
	}
}

func TestSPIRVOfGGML(t *testing.T) {
	files := ggml(t)
	for _, path := range expect.Must(fs.Glob(files, "*.comp")) {
		if name := strings.TrimSuffix(path, ".comp"); !strings.Contains(name, "_cm") {
			checkSPIRV(t, name, func(t *testing.T) *shaders.Program {
				p, err := shaders.Parse(path, string(expect.Must(fs.ReadFile(files, path))), shaders.Options{FS: files, Defines: ggmlDefines(name)})
				expect.OK(t, err)
				return p
			})
		}
	}
}
