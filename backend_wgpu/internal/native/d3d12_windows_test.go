//go:build cgo && amd64

package native

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// Wine's stand-in for FXC knows too little HLSL for any kernel, so its own refusal also shows that it was called soundly.
func TestDirect3DCompilesWithoutACrash(t *testing.T) {
	adapters, err := Adapters(t.Context())
	i := slices.IndexFunc(adapters, func(a binding.Adapter) bool { return a.Caps().Hardware.API.Text == "D3D12" })
	if i < 0 {
		t.Fatal("there is no Direct3D 12 adapter: ", err)
	}
	if !adapters[i].Caps().Hardware.Quirks.Has(quirk.IntegerSign) {
		t.Error("the adapter lacks the quirks of Direct3D 12")
	}
	d, err := adapters[i].Open(t.Context(), binding.Events{})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	err = d.NewPipeline(t.Context(), 1, "@group(0) @binding(0) var<storage, read_write> x: u32; @compute @workgroup_size(1) fn main() { x = 1u; }", "main", 0)
	t.Log(err)
	if e, ok := errors.AsType[*binding.Error](err); err != nil && !(ok && e.Fault == binding.Invalid && strings.Contains(e.Message, "D3DCompile")) {
		t.Error(err)
	}
}
