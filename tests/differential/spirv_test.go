//go:build !js

package differential

import (
	"fmt"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/tests/internal/spirvval"
)

func TestSPIRVOfRandomProgramsIsValid(t *testing.T) {
	t.Parallel()
	for _, wild := range []bool{false, true} {
		for seeds := range batches(t, 40, perShader) {
			t.Run(fmt.Sprint(seeds, wild), func(t *testing.T) {
				p, err := shaders.Parse("random.comp", shader(seeds, wild), shaders.Options{})
				if err != nil {
					t.Fatal(err)
				}
				spirvval.Check(t, p)
			})
		}
	}
}
