package lower_test

import (
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lower"
	"github.com/tandem-gpu/tandem/shaders"
)

func TestOnlyLoopsThatMayWaitKeepAGroupTogether(t *testing.T) {
	for loop, waits := range map[string]bool{
		"while (word == 0u) {}":                              true,
		"while (atomicCompSwap(word, 0u, 1u) != 0u) {}":      true,
		"while (atomicCompSwap(word, id, id - 1u) != id) {}": true,
		"uint old, seen = word; do { old = seen; seen = atomicCompSwap(word, old, old * 3u); } while (seen != old);": false,
		"for (;;) { uint old = word; if (atomicCompSwap(word, old, old * 3u) == old) break; }":                       false,
		"for (uint i = 0u; i < id; i++) word += i;":                                                                  false,
	} {
		p, err := shaders.Parse("loop.comp", `#version 460
			layout(local_size_x = 64) in; coherent buffer B { uint word; };
			void main() { uint id = gl_GlobalInvocationID.x; `+loop+"}", shaders.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := lower.New(p).Grouped; got != waits {
			t.Errorf("%s: Grouped is %t", loop, got)
		}
	}
}
