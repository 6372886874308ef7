package shaders_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

const barrierHead = `#version 450
layout(local_size_x = 8) in;
buffer Data { uint data[]; }; readonly buffer Plan { uint plan[]; }; uniform uint count; shared uint tile[8];
uint divide(uint a, uint b) { return (a + b - 1u) / b; }
void sync(uint n) { for (uint i = 0u; i < n; i++) barrier(); }
void main() { uint lane = gl_LocalInvocationID.x; tile[lane] = data[lane]++;
`

func TestUniformBarriersStayAsWritten(t *testing.T) {
	for _, body := range []string{
		"if (gl_WorkGroupID.x >= count) return; barrier();",
		"for (uint i = gl_WorkGroupID.x; i < plan[0]; i += gl_NumWorkGroups.x) { if (lane < i) tile[lane]++; barrier(); }",
		"data[0] = divide(lane, 2u); sync(divide(count, 8u));",
		"uint i; for (i = lane; i < 64u; i += 8u) { if (data[i] == 0u) break; } for (i = 0u; i < 4u; i++) barrier();",
		"for (int i = 0; i < data.length(); i++) barrier();",
		"if (count > 0u) { if (lane > 0u) return; } else { barrier(); }",
		"barrier(); if (lane > 0u) return; data[0] = tile[1];",
	} {
		p, err := shaders.Parse("test.comp", barrierHead+body+"}", shaders.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, launch := range []*shape.Options{nil, {}, {Folded: true}} {
			variant, err := p.Variant(shaders.VariantOptions{Launch: launch})
			if err != nil {
				t.Fatal(err)
			}
			code, err := variant.WGSL(shaders.WGSLOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(code.Text, "live") || len(code.Warnings) > 0 {
				t.Errorf("with launch %+v, %s became\n%s%v", launch, body, code.Text, code.Warnings)
			}
		}
	}
}

func TestBarrierWarnings(t *testing.T) {
	const diverge, order = "may not reach this barrier", "other workgroups"
	for body, want := range map[string]string{
		"if (lane > 3u) return; barrier(); barrier();":                                                    diverge,
		"for (uint i = 0u; i < data[lane]; i++) barrier();":                                               diverge,
		"uint x = lane, y = 0u; for (int i = 0; i < 2; i++) { if (x > 0u) barrier(); x = 0u; y = lane; }": diverge,
		"if (atomicAdd(data[0], 1u) == 0u) barrier();":                                                    diverge,
		"for (uint i = 0u; i < tile[0]; i++) barrier();":                                                  "",
		"if (atomicOr(data[0], 0u) == 0u) return; barrier();":                                             "",
		"if (gl_GlobalInvocationID.y >= count) return; barrier();":                                        "",
		"memoryBarrierBuffer(); barrier();":                                                               "",
		"data[9] = 1u; memoryBarrierBuffer(); atomicExchange(data[8], count);":                            order,
	} {
		got := mustWGSL(t, barrierHead+body+"}", shaders.WGSLOptions{}).Warnings
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0].Message, want) || got[0].Line != 7) {
			t.Errorf("%s: got %v, want %q", body, got, want)
		}
	}
}

func TestFencesJoinTheNextBarrier(t *testing.T) {
	for body, want := range map[string]string{
		"memoryBarrierShared(); barrier();":                                     "w",
		"if (lane == 0u) memoryBarrier(); barrier(); data[0]++; barrier();":     "sww",
		"barrier(); memoryBarrierBuffer(); data[0]++;":                          "sw",
		"for (;;) { barrier(); if (count > 0u) break; memoryBarrierBuffer(); }": "sw",
		"groupMemoryBarrier(); data[0]++;":                                      "",
	} {
		got := ""
		text := mustWGSL(t, barrierHead+body+"}", shaders.WGSLOptions{}).Text
		for _, name := range regexp.MustCompile(`\w+Barrier\(`).FindAllString(text, -1) {
			got += name[:1]
		}
		if got != want {
			t.Errorf("%s: the barriers are %q, want %q", body, got, want)
		}
	}
}

func TestVoteStaysWithinAFullSharedMemory(t *testing.T) {
	for words, want := range map[int]int{4000: 16, 4096: 0} {
		source := fmt.Sprintf("%sshared uint a[%d]; void main() { for (uint i = 0u; i < a[0]; i++) barrier(); }", wgslHead, words)
		if got := mustWGSL(t, source, shaders.WGSLOptions{}).AddedSharedBytes; got != want {
			t.Errorf("%d words: %d bytes were added, want %d", words, got, want)
		}
	}
}

// BenchmarkBarriers has loops whose every barrier follows a return that varies.
func BenchmarkBarriers(b *testing.B) {
	const step = "{ uint n = data[%d]; if (n == lane) return; for (uint i = 0u; i < n; i++) { tile[lane] += i; sync(count); } }\n"
	for _, n := range []int{20, 200, 2000} {
		var source strings.Builder
		for i := range n {
			fmt.Fprintf(&source, step, i)
		}
		benchmarkWGSL(b, fmt.Sprint(n, " loops"), barrierHead+source.String()+"}")
	}
}

func TestSubgroupBarrierWarnsBesideSharedMemory(t *testing.T) {
	const head = wgslHead + "#extension GL_KHR_shader_subgroup_basic : require\n"
	for source, want := range map[string]int{
		"shared int x; void main() { x = 1; subgroupBarrier(); }": 1,
		"int x; void main() { x = 1; subgroupBarrier(); }":        0,
	} {
		if got := mustWGSL(t, head+source, shaders.WGSLOptions{Features: tree.FeatureSubgroups}).Warnings; len(got) != want {
			t.Errorf("%s: got %v, want %d warnings", source, got, want)
		}
	}
}
