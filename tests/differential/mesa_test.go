//go:build cgo && !darwin

package differential

import (
	"errors"
	"testing"

	"github.com/tandem-gpu/tandem/internal/backend/rawgl"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

func openMesa(t *testing.T) *rawgl.Context {
	gl, err := rawgl.Open(t.Context(), 0)
	prereq.Met(t, err)
	t.Cleanup(func() { _ = gl.Close() })
	return gl
}

// reference returns an executor that hands the untouched text to OpenGL.
func reference(t *testing.T) executor {
	gl := openMesa(t)
	return func(source string, buffers [][]byte) error {
		program, err := gl.Compile(source)
		if err != nil {
			return err
		}
		launch := rawgl.Launch{Groups: [3]uint32{1, 1, 1}, Storage: map[int][]byte{}}
		for binding, data := range buffers {
			launch.Storage[binding] = data
		}
		return errors.Join(program.Run(launch), program.Close())
	}
}
