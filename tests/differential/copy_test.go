package differential

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// blockForms are the ways to declare a block that is read and one that is written.
var blockForms = [][2]string{
	{"std140, binding = 0) uniform", "std430"},
	{"std430, binding = 0) uniform", "std140"},
	{"scalar, binding = 0) uniform", "scalar"},
	{"push_constant) uniform", "std140, row_major"},
	{"scalar, row_major, binding = 0) readonly buffer", "std430, row_major"},
	{"std140, row_major, binding = 0) buffer", "scalar, row_major"},
	{"std430, binding = 0) buffer", "scalar"},
}

// TestRandomBlocks copies a random block to one with another layout, and checks
// that every scalar is where package layout says, and that no padding changes.
func TestRandomBlocks(t *testing.T) {
	t.Parallel()
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		t.Parallel()
		for seeds := range batches(t, 42, 1) {
			source := copyShader(seeds[0])
			run := func(source string, buffers [][]byte) error { return execute(t.Context(), dev, source, buffers) }
			if err := checkCopy(run, source); err != nil {
				t.Fatalf("seed %d: %v\n%s", seeds[0], err, source)
			}
		}
	})
}

func copyShader(seed uint64) string {
	shape, form := randomBlock(seed, tree.Float, tree.Float, tree.Int, tree.Uint, tree.Bool), blockForms[seed%uint64(len(blockForms))]
	var body []string
	for i, f := range shape.fields {
		paths := []string{f.Name}
		switch (seed + uint64(i)) % 3 {
		case 1:
			paths = scalars(f.Name, f.Type)
		case 2: // by an index that no compiler knows
			if f.Type.Item() != nil {
				body = append(body, fmt.Sprintf("for (uint i = gl_WorkGroupID.x; i < %du; i++)", f.Type.Items()))
				paths[0] += "[i]"
			}
		}
		for _, path := range paths {
			body = append(body, fmt.Sprintf("to.%s = from.%[1]s;", path))
		}
	}
	return fmt.Sprintf(`#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
%s
layout(%s From { %s} from;
layout(%s, binding = 1) buffer To { %[3]s} to;
void main() {
%[5]s
}`, shape.structs, form[0], shape.members, form[1], strings.Join(body, "\n"))
}

func checkCopy(run executor, source string) error {
	p, err := shaders.Parse("copy.comp", source, shaders.Options{})
	if err != nil {
		return err
	}
	// Each block's padding has its own pattern, which shows if it is read or written.
	filled := func(block int, padding byte) []byte {
		data, n := slices.Repeat([]byte{padding}, p.Resources[block].MinBinding()), 0
		p.Resources[block].Layout.Scalars(0, func(k tree.Kind, offset int) {
			n++
			bits := math.Float32bits(float32(n))
			if k == tree.Bool {
				bits = uint32(n % 2)
			}
			binary.LittleEndian.PutUint32(data[offset:], bits)
		})
		return data
	}
	want := filled(1, 0x55)
	got := slices.Repeat([]byte{0x55}, len(want))
	if err := run(source, [][]byte{filled(0, 0x33), got}); err != nil {
		return err
	}
	for at := 0; at < len(want); at += 4 {
		if !slices.Equal(got[at:at+4], want[at:at+4]) {
			return fmt.Errorf("at offset %d: got % x, want % x", at, got[at:at+4], want[at:at+4])
		}
	}
	return nil
}
