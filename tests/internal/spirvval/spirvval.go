// Package spirvval has Khronos's spirv-val judge the SPIR-V that Tandem writes.
package spirvval

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// Variable names another spirv-val, which is new enough for cooperative matrices.
const Variable = "TANDEM_SPIRV_VAL"

// unemulated is what a shader can need that nothing stands in for.
const unemulated = vulkan.ShaderStorageImageExtendedFormats | vulkan.ShaderStorageImageMultisample | vulkan.ShaderImageGatherExtended | vulkan.ImageCubeArray

// Check writes a program for a device with every feature, as a backend would, and
// for one with the fewest, as another host would. Both modules must be valid.
func Check(t *testing.T, p *shaders.Program) {
	t.Helper()
	prereq.Tool(t, "spirv-val")
	full := shaders.SPIRVOptions{Features: vulkan.All, DenseBindings: true, PlainImages: true, RobustAccess: true, RobustImages: true, Push: []int{}}
	for i := range p.Resources {
		full.Push = append(full.Push, i)
	}
	code, err := p.SPIRV(full)
	if err != nil {
		t.Fatal(err)
	}
	Validate(t, code)

	least := shaders.SPIRVOptions{Features: unemulated}
	if code.Requires&(vulkan.ShaderBufferInt64Atomics|vulkan.ShaderSharedInt64Atomics|vulkan.ShaderBufferFloat64AtomicAdd|vulkan.ShaderSharedFloat64AtomicAdd) != 0 {
		least.Features |= vulkan.ShaderInt64 | vulkan.ShaderFloat64 | vulkan.ShaderBufferInt64Atomics | vulkan.ShaderSharedInt64Atomics
	}
	if code, err = p.SPIRV(least); err != nil {
		t.Fatal(err)
	}
	Validate(t, code)
}

// Validate checks one module, under the rules of layout that it says it needs.
func Validate(t *testing.T, code *shaders.Code) {
	t.Helper()
	args := []string{"--target-env", "vulkan1.1", "-"}
	if code.Requires.Has(vulkan.ScalarBlockLayout) {
		args = slices.Insert(args, 0, "--scalar-block-layout")
	}
	cmd := exec.CommandContext(t.Context(), cmp.Or(os.Getenv(Variable), "spirv-val"), args...)
	cmd.Stdin = bytes.NewReader(code.Bytes())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("spirv-val, with [%s]: %v\n%s", strings.Join(code.Requires.Names(), " "), err, out)
	}
}
