package pipeline

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	_ "github.com/tandem-gpu/tandem/internal/shaders/validate"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/check"
	"github.com/tandem-gpu/tandem/shaders/internal/glsl"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/internal/spirv"
	"github.com/tandem-gpu/tandem/shaders/internal/wgsl"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

var table = slices.Concat(passes, nativePasses, translatedPasses)

func unit(source string, target Target) (*Unit, error) {
	r := &diag.Reporter{Files: &diag.FileSet{}}
	tokens := preprocess.Run("test.comp", source, preprocess.Options{}, r)
	if err := r.Err(); err != nil {
		return nil, err
	}
	m := check.Module(tokens, check.Options{Entry: "main"}, r)
	if m == nil {
		return nil, r.Err()
	}
	return New(m, resource.Collect(m), target), nil
}

func mustUnit(t *testing.T, source string, target Target) *Unit {
	t.Helper()
	u, err := unit(source, target)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// golden compares text with a file. Set TANDEM_UPDATE to write the file anew.
func golden(t *testing.T, file, text string) {
	t.Helper()
	if os.Getenv("TANDEM_UPDATE") != "" {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := read(t, file); text != want {
		t.Errorf("%s differs; it would now be\n%s", file, text)
	}
}

func read(t testing.TB, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

const divider = "// ---- after the pass\n"

// small has the devices that call for some passes.
var small = map[string]Target{
	"emulate-types": {Lacks: tree.FeatureInt8},
	"move-shared":   {Limits: shape.Limits{SharedBytes: 64}},
	"subgroups":     {Lacks: tree.FeatureSubgroups},
	"narrow-groups": {Limits: shape.Limits{Invocations: 4, Size: [3]int{4, 4, 4}}},
}

// Each pass has a file with a shader, and below a divider the tree that the pass makes
// of it. No other pass runs but those that are needed. That the rewrites keep a shader's
// meaning is checked on devices, by the conformance tests and the random programs.
func TestEachPass(t *testing.T) {
	for i, p := range table {
		t.Run(p.Name, func(t *testing.T) {
			file := filepath.Join("testdata", p.Name+".glsl")
			source, _, _ := strings.Cut(read(t, file), divider)
			u := mustUnit(t, source, Target{DebugBytes: 256, Launch: &shape.Options{Exact: true, Ragged: 1, Spare: 2}})
			u.Lacks, u.Limits = u.Lacks|small[p.Name].Lacks, small[p.Name].Limits
			u.findExcess()
			if p.Name == "pool-blocks" {
				u.Launch.Ragged, u.Launch.Pooling = 0, shape.Pooling([]byte{byte(shape.Elements), 0, byte(shape.Words), 1, byte(shape.Words), 1})
			}
			u.gl = glsl.NewLowering(u.Module, u.Resources, u.First, u.Quirks)
			output := p.For & -p.For
			if err := u.run(output, slices.DeleteFunc(slices.Clone(table[:i]), func(q Pass) bool { return !q.Needed })); err != nil {
				t.Fatal(err)
			}
			before := glsl.Print(u.Module)
			p.Quirk, p.When = quirk.None, nil
			if err := u.run(output, []Pass{p}); err != nil {
				t.Fatal(err)
			}
			after := glsl.Print(u.Module)
			if after == before {
				t.Error("the pass changes nothing in its example")
			}
			golden(t, file, source+divider+after)
		})
	}
}

func TestOrder(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, p := range table {
		if seen[p.Name] || !seen[p.After] {
			t.Errorf("%s is there twice, or comes before %s", p.Name, p.After)
		}
		seen[p.Name] = true
	}
}

var drivers = []struct {
	name   string
	output Output
	quirks quirk.Set
}{
	{"NVIDIA OpenGL", GLSL, quirk.Of(quirk.OpenGL, "NVIDIA H200", "NVIDIA 580.65.06")},
	{"NVIDIA Vulkan", WGSL, quirk.Of(quirk.Vulkan, "NVIDIA H200", "NVIDIA 580.65.06")},
	{"llvmpipe", GLSL, quirk.Of(quirk.OpenGL, "llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa 22.3.6")},
	{"lavapipe", WGSL, quirk.Of(quirk.Vulkan, "llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe Mesa 22.3.6 (LLVM 15.0.6)")},
	{"current lavapipe", WGSL, quirk.Of(quirk.Vulkan, "llvmpipe (LLVM 23.1.1, 256 bits)", "llvmpipe Mesa 26.2.3 (LLVM 23.1.1)")},
	{"NVIDIA by SPIR-V", SPIRV, quirk.Of(quirk.Vulkan, "NVIDIA H200", "NVIDIA 580.65.06")},
	{"lavapipe by SPIR-V", SPIRV, quirk.Of(quirk.Vulkan, "llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe Mesa 22.3.6 (LLVM 15.0.6)")},
	{"SwiftShader", WGSL, quirk.Of(quirk.OtherAPI, "google swiftshader", "")},
	{"Metal", WGSL, quirk.Of(quirk.Metal, "Apple M2", "")},
	{"Direct3D 12", WGSL, quirk.Of(quirk.Direct3D12, "NVIDIA H200", "")},
	{"unknown OpenGL", GLSL, quirk.Of(quirk.OpenGL, "Radeon", "Mesa 24.0.1")},
	{"unknown WebGPU", WGSL, quirk.Of(quirk.OtherAPI, "Apple M2", "")},
}

// CI has no NVIDIA driver, so this list is what shows that one has lost a workaround.
func TestWorkaroundsOfEachDriver(t *testing.T) {
	var text strings.Builder
	for _, d := range drivers {
		text.WriteString(d.name + "\n")
		u := mustUnit(t, "void main() {}", Target{Quirks: d.quirks, Launch: &shape.Options{Spare: 2}})
		u.Output = d.output | Variant
		for _, p := range table {
			if p.Quirk != quirk.None && u.calledFor(&p) {
				text.WriteString("\t" + p.Name + "\n")
			}
		}
	}
	golden(t, filepath.Join("testdata", "drivers.txt"), text.String())
}

func TestSwitches(t *testing.T) {
	const source = "buffer B { int x; }; void main() { [[unroll]] for (int i = 0; i < 2; i++) x += i; }"
	write := func(switches string) (string, error) {
		t.Setenv("TANDEM_PASSES", switches)
		text, _, err := mustUnit(t, "#extension GL_EXT_control_flow_attributes : require\n"+source, Target{}).GLSL()
		return text, err
	}
	for switches, loops := range map[string]bool{"": false, "-unroll": true, "-plain-loops,-unroll": true} {
		if text, err := write(switches); err != nil || strings.Contains(text, "for (") != loops {
			t.Errorf("with %q: %v\n%s", switches, err, text)
		}
	}
	for switches, want := range map[string]string{"-flatten": "without the pass flatten", "unroll": "before one of", "+nothing": "unroll, flatten"} {
		if _, err := write(switches); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want %q", switches, err, want)
		}
	}

	printed, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	defer func(old *os.File) { os.Stderr = old }(os.Stderr)
	os.Stderr = printed
	if _, err := write("+specialize"); err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(io.NewSectionReader(printed, 0, 1<<20))
	if err != nil || !strings.HasPrefix(string(text), "// after specialize\n") || !strings.Contains(string(text), "i < 2; i++") {
		t.Errorf("printed %s (%v)", text, err)
	}
}

// FuzzPasses looks for a shader on which a pass panics or leaves a broken tree.
func FuzzPasses(f *testing.F) {
	for _, pattern := range []string{"testdata/*.glsl", "../../testdata/wgsl/*.comp"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			source, _, _ := strings.Cut(read(f, file), divider)
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, d := range drivers {
			u, err := unit(source, Target{Quirks: d.quirks, Launch: &shape.Options{Guard: true, Spare: 2}})
			if err != nil {
				return
			}
			if err := u.Variant(); err != nil {
				t.Fatal(err)
			}
			switch u = New(u.Module, resource.Collect(u.Module), Target{Quirks: d.quirks}); d.output {
			case GLSL:
				_, _, err = u.GLSL()
			case SPIRV:
				_, err = u.SPIRV(spirv.Options{Features: vulkan.All})
			default:
				_, err = u.WGSL(wgsl.Options{})
			}
			if err != nil && u.Report.Err() == nil {
				t.Fatalf("an error with no place in the shader: %v", err)
			}
		}
	})
}
