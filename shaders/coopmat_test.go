package shaders_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

const matrixProduct = `
	#define MAT(T, use) coopmat<T, SCOPE, 16, 16, use>
	layout(local_size_x = SIZE) in;
	buffer B { float16_t x[256]; float y[]; };
	void main() {
		MAT(float16_t, gl_MatrixUseA) a; MAT(float16_t, gl_MatrixUseB) b;
		coopMatLoad(a, x, 0, 16, 0); coopMatLoad(b, x, 0, 16, 1);
		MAT(float, gl_MatrixUseAccumulator) c = coopMatMulAdd(a, b, MAT(float, gl_MatrixUseAccumulator)(0));
		MORE;
		coopMatStore(c, y, 0, 16, 0);
	}`

var tensorCores = []shaders.MatrixShape{
	{M: 16, N: 16, K: 16, A: "float16_t", B: "float16_t", C: "float"}, {M: 16, N: 16, K: 16, A: "int8_t", B: "int8_t", C: "int"},
}

func parseProduct(options shaders.Options, macro, value string) (*shaders.Program, error) {
	options.Defines = map[string]string{"SIZE": "64", "SCOPE": "gl_ScopeSubgroup", "MORE": ""}
	options.Defines[macro] = value
	return shaders.Parse("test.comp", matrixProduct, options)
}

func TestMatricesAreNativeOnlyIfTheDeviceHasAllThatTheyNeed(t *testing.T) {
	device := shaders.Options{SubgroupSize: 32, Matrices: tensorCores}
	for _, c := range []struct {
		options               shaders.Options
		macro, value, warning string
	}{
		{device, "MORE", "", ""},
		{shaders.Options{AnyMatrix: true}, "MORE", "coopmat<double, 3, 4, 4, 0> other", ""},
		{device, "MORE", "coopmat<float, 3, 4, 4, 2> other", "no coopmat<float, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator>"},
		{device, "MORE", "coopMatMulAdd(MAT(int8_t, 0)(1), MAT(int8_t, 1)(1), MAT(int, 2)(1), 16)", "no product 16x16x16 int8_t*int8_t+int saturating"},
		{device, "MORE", "MAT(int, 2) whole = MAT(int, 2)(c)", "the range of integers"},
		{device, "SCOPE", "gl_ScopeWorkgroup", "no coopmat<float16_t, gl_ScopeWorkgroup"},
		{device, "SIZE", "8, local_size_y = 8", "local_size_x is no multiple"},
		{shaders.Options{SubgroupSize: 32, Matrices: tensorCores, Features: new(^tree.FeatureHalf)}, "MORE", "", "lacks a type"},
		{shaders.Options{SubgroupSize: 64, Features: new(tree.FeatureSubgroups)}, "SIZE", "96", "no matrix units"},
	} {
		p, err := parseProduct(c.options, c.macro, c.value)
		if err != nil {
			t.Fatal(err)
		}
		code, err := p.SPIRV(shaders.SPIRVOptions{Features: vulkan.All})
		if err != nil {
			t.Fatal(err)
		}
		native := code.Requires.Has(vulkan.CooperativeMatrix | vulkan.VulkanMemoryModel)
		if native != (c.warning == "") || native != (len(p.Warnings) == 0) || !strings.Contains(fmt.Sprint(p.Warnings), c.warning) {
			t.Errorf("with %s, the code requires %v, and warns: %v", c.value, code.Requires.Names(), p.Warnings)
		}
	}
}

func TestNativeMatricesAreOnlyForADeviceThatHasThem(t *testing.T) {
	p, err := parseProduct(shaders.Options{SubgroupSize: 64, Matrices: tensorCores}, "MORE", "")
	if err != nil {
		t.Fatal(err)
	}
	plain, err := p.Plain()
	if err != nil {
		t.Fatal(err)
	}
	for language, write := range map[string]func(*shaders.Program) (*shaders.Code, error){
		"WGSL":   func(p *shaders.Program) (*shaders.Code, error) { return p.WGSL(shaders.WGSLOptions{}) },
		"GLSL":   func(p *shaders.Program) (*shaders.Code, error) { return p.GLSL(shaders.GLSLOptions{}) },
		"SPIR-V": func(p *shaders.Program) (*shaders.Code, error) { return p.SPIRV(shaders.SPIRVOptions{}) },
	} {
		if _, err := write(p); !strings.Contains(fmt.Sprint(err), "without Options.Matrices") {
			t.Errorf("%s: got %v", language, err)
		}
		if _, err := write(plain); err != nil {
			t.Errorf("%s: %v", language, err)
		}
	}
}

func TestMatricesThatCannotBeSharedOutAreRefused(t *testing.T) {
	for want, macro := range map[string][2]string{
		"test.comp:6:33: cooperative matrices need whole subgroups": {"SIZE", "48"},
		"would hold 32768 components":                               {"MORE", "coopmat<float, 3, 1024, 1024, 0> huge"},
	} {
		if _, err := parseProduct(shaders.Options{}, macro[0], macro[1]); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheExtensionsNamesAreFreeForOtherUses(t *testing.T) {
	p, err := shaders.Parse("test.comp", `buffer B { int coopmat, n; };
		int coopMatLoad(int x) { return x; }
		void main() { coopmat < n ? n++ : n--; n = coopMatLoad(int(coopmat < 3)); }`, shaders.Options{})
	if err != nil || slices.Contains(p.Features().Names(), "subgroups") {
		t.Errorf("got %v", err)
	}
}
