//go:build cgo && !darwin

package differential

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/backend/rawgl"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// TestLayoutMatchesOpenGL compares every offset and stride of random blocks with what the driver reports.
func TestLayoutMatchesOpenGL(t *testing.T) {
	const perShader = 8
	gl := openMesa(t)
	for seeds := range batches(t, 400, perShader) {
		source, uses := "#version 450\nlayout(local_size_x = 1) in;\nbuffer Out { bool used; };\n", "false"
		for i, seed := range seeds {
			shape := randomBlock(seed, tree.Float, tree.Float, tree.Int, tree.Uint, tree.Bool, tree.Double)
			order := [...]string{"", ", row_major"}[seed/3%2]
			form := [...]string{"std140%s) uniform", "std140%s) buffer", "std430%s) buffer"}[seed%3]
			source += fmt.Sprintf("%s\nlayout(%s B%d { %s} b%[3]d;\n", shape.structs, fmt.Sprintf(form, order), i, shape.members)
			for _, f := range shape.fields {
				uses += fmt.Sprintf(" || bool(%s)", scalars(fmt.Sprintf("b%d.%s", i, f.Name), f.Type)[0])
			}
		}
		source += "void main() { used = " + uses + "; }"
		if err := compareLayouts(gl, source); err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
}

func compareLayouts(gl *rawgl.Context, source string) error {
	ours, err := shaders.Parse("blocks.comp", source, shaders.Options{})
	if err != nil {
		return err
	}
	want := map[string]rawgl.Member{}
	for _, r := range ours.Resources {
		listMembers(want, strings.TrimPrefix(r.Name, "Out"), r.Layout, 0, 0)
	}
	theirs, err := gl.Compile(source)
	if err != nil {
		return err
	}
	blocks, err := theirs.Blocks()
	if err != nil || len(blocks) != len(ours.Resources) {
		return fmt.Errorf("OpenGL lists %d blocks, we list %d: %w", len(blocks), len(ours.Resources), err)
	}
	for _, block := range blocks {
		for _, m := range block.Members {
			got := rawgl.Member{Offset: m.Offset, ArrayStride: m.ArrayStride, MatrixStride: m.MatrixStride, RowMajor: m.RowMajor}
			if member, ok := want[m.Name]; !ok || member != got {
				return fmt.Errorf("%s: OpenGL has %+v, we have %+v", m.Name, got, member)
			}
		}
	}
	return theirs.Close()
}

// listMembers names the parts of a block as OpenGL 4.6 section 7.3.1.1 does.
func listMembers(list map[string]rawgl.Member, name string, t *layout.Type, offset, arrayStride int) {
	switch t.Class {
	case tree.Struct:
		for _, m := range t.Members {
			listMembers(list, strings.TrimPrefix(name+"."+m.Name, "."), m.Type, offset+m.Offset, 0)
		}
	case tree.Array:
		for i := range t.Len {
			listMembers(list, fmt.Sprintf("%s[%d]", name, i), t.Element, offset+i*t.Stride, t.Stride)
		}
	default:
		list[name] = rawgl.Member{Offset: offset, ArrayStride: arrayStride, MatrixStride: t.Stride, RowMajor: t.RowMajor}
	}
}
