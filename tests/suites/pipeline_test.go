package suites

import (
	"os"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestSPIRVCross(t *testing.T) { testPipelines(t, spirvCross(t)) }

func TestApplications(t *testing.T) { testPipelines(t, applications(t)) }

// testPipelines has every device make a pipeline of each shader, whatever its own limits.
func testPipelines(t *testing.T, suite []shader) {
	t.Helper()
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, s := range suite {
			k, err := dev.CompileFS(t.Context(), os.DirFS(s.root), s.path, compute.SearchPath("."))
			if err == nil {
				err = k.Close()
			}
			if err != nil {
				t.Errorf("%s: %v", s.name, err)
			}
		}
	})
}

func (s shader) parse(t *testing.T) *shaders.Program {
	t.Helper()
	p, err := shaders.Parse(s.path, s.source(t), shaders.Options{FS: os.DirFS(s.root), IncludeDirs: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// TestTranslation checks the code as "tandem translate" writes it, in the author's
// shape; testPipelines sees it rewritten for a launch.
func TestTranslation(t *testing.T) {
	for name, suite := range suites {
		t.Run(name, func(t *testing.T) {
			list := suite(t)
			backends.Each(t, func(t *testing.T, dev *compute.Device) {
				for _, s := range list {
					if err := validate(t.Context(), dev, s.parse(t)); err != nil {
						t.Errorf("%s: %v", s.name, err)
					}
				}
			})
		})
	}
}
