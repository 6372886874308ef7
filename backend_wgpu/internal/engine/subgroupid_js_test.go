package engine

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

func TestSubgroupIDsNeedNoLanguageExtension(t *testing.T) {
	const size = 7 * 10
	p, err := shaders.Parse("ids.comp", `#version 450
		#extension GL_KHR_shader_subgroup_basic : require
		layout(local_size_x = 7, local_size_y = 10) in;
		buffer Out { uvec4 seen[]; };
		uint id() { return gl_SubgroupID; }
		void main() { seen[gl_LocalInvocationIndex] = uvec4(id(), gl_SubgroupInvocationID, gl_NumSubgroups, gl_SubgroupSize); }`, shaders.Options{})
	must(t, err)
	d := open(t)
	for _, extension := range []bool{d.caps.SubgroupID, false} {
		d.caps.SubgroupID = extension
		k, err := d.NewKernel(t.Context(), driver.KernelDesc{Program: p})
		must(t, err)
		if text := k.Code().Text; strings.Contains(text, "(subgroup_id)") != (extension && d.caps.Has(binding.Subgroups)) {
			t.Errorf("with subgroup_id %v:\n%s", extension, text)
		}
		out := newBuffer(t, d, 16*size)
		results := submit(t, d, []driver.Command{
			{Kernel: k, Groups: [3]uint32{1, 1, 1}, Bindings: []driver.Binding{{Buffer: out, Size: 16 * size}}},
			{Op: driver.OpRead, Src: out, Size: 16 * size},
		})
		var seen [size]struct{ ID, Lane, Count, Size uint32 }
		_, err = binary.Decode(results[1], binary.LittleEndian, &seen)
		must(t, err)
		taken := map[[2]uint32]bool{}
		for i, s := range seen {
			if s.Count != (size+s.Size-1)/s.Size || s.ID >= s.Count || taken[[2]uint32{s.ID, s.Lane}] {
				t.Fatalf("with subgroup_id %v, invocation %d has %+v", extension, i, s)
			}
			taken[[2]uint32{s.ID, s.Lane}] = true
		}
	}
}
