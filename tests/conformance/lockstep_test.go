package conformance

import (
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// In a launch this large a thread runs five invocations, and four of them in
// lockstep if the shader allows. Each must still have its effects exactly once.
func TestInvocationsInLockstep(t *testing.T) {
	const n = 5*2048*256 + 777
	const prelude = `
layout(local_size_x = 64) in;
buffer Data { uint data[]; };
uint id() { return gl_GlobalInvocationID.x; }
void twice(inout uint v) { v *= 2u; }
uint bump() { return ++data[id()]; }
void main() { const uint three = 3u; uint i = gl_GlobalInvocationID.x; `
	choose := func(first bool, a, b uint32) uint32 {
		if first {
			return a
		}
		return b
	}
	each(t, func(t *testing.T, dev *compute.Device) {
		if dev.Info().Interprets {
			return // nothing is reshaped
		}
		for _, c := range []struct {
			body     string
			together bool
			want     func(i uint32) uint32
		}{
			{"uint v = data[id()]; twice(v); data[i] = v + three; data[id()] *= i;", true, func(i uint32) uint32 { return (2*i + 3) * i }},
			{"if (i % 1021u == 0u) return; if (data[i] % 509u != 0u) { data[i] += three; }", true,
				func(i uint32) uint32 { return choose(i%1021 == 0 || i%509 == 0, i, i+3) }},
			{"data[i] += 1u; if (i % 1021u == 0u) return; data[i] += 1u;", false, func(i uint32) uint32 { return choose(i%1021 == 0, i+1, i+2) }},
			{"if (bump() % 1021u == 0u) return; data[i] += 1u;", false, func(i uint32) uint32 { return choose((i+1)%1021 == 0, i+1, i+2) }},
			{"uint j = i; data[j++] += 1u;", false, func(i uint32) uint32 { return i + 1 }},
		} {
			k, data := compile(t, dev, prelude+c.body+"}"), upload(t, dev, counting(n+1))
			if together := strings.Count(k.Code(), "for (")+strings.Count(k.Code(), "while (") == 2; together != c.together {
				t.Errorf("%s\nin lockstep: %v", c.body, together)
			}
			check(t, k.Run(n, compute.Args{"data": data}))
			holds(t, data, append(sequence(n, func(i int) uint32 { return c.want(uint32(i)) }), n))
			check(t, data.Close())
		}
	})
}
