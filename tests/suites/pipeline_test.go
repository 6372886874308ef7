package suites

import (
	"errors"
	"os"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestSPIRVCross(t *testing.T) { testPipelines(t, spirvCross(t)) }

func TestApplications(t *testing.T) { testPipelines(t, applications(t)) }

// testPipelines has every device make a pipeline of each shader. A device may
// instead name a limit, if the shader is past what WebGPU promises everywhere.
func testPipelines(t *testing.T, suite []shader) {
	t.Helper()
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		limited := 0
		for _, s := range suite {
			k, err := dev.CompileFS(t.Context(), os.DirFS(s.root), s.path, compute.SearchPath("."))
			if err == nil {
				err = k.Close()
			}
			switch {
			case errors.Is(err, compute.ErrLimit) && pastCommonLimits(s.parse(t)):
				limited++
				t.Logf("%s: %v", s.name, err)
			case err != nil:
				t.Errorf("%s: %v", s.name, err)
			}
		}
		t.Logf("%d of %d shaders are past a limit", limited, len(suite))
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

// pastCommonLimits compares a shader with WebGPU's default limits.
func pastCommonLimits(p *shaders.Program) bool {
	return storageBuffers(p) > 8
}

func storageBuffers(p *shaders.Program) (n int) {
	for _, r := range p.Resources {
		if r.Used && r.Kind == resource.Storage {
			n++
		}
	}
	return n
}

// TestTranslation checks the code as "tandem translate" writes it, in the author's
// shape; testPipelines sees it rewritten for a launch, and not at all past a limit.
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
