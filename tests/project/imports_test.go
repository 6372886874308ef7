// Package project checks the repository itself: what may import what, and that
// the code in the documentation compiles.
package project

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/tandem-gpu/tandem/"
	root   = "../.."
)

// layers gives each folder's allowed imports from this module, beside its own
// sub-packages. A package belongs to the longest folder that holds it. Data flows
// one way: source, tree, text, backend, events, dashboard.
var layers = map[string][]string{
	"internal":             {},
	"shaders":              {"internal"},
	"compute/driver":       {"shaders"},
	"compute/inspect":      {"shaders"},
	"compute":              {"internal", "shaders", "compute/driver", "compute/inspect"},
	"backend_cpu/debugger": {"shaders", "compute/driver", "compute", "backend_cpu"},
	"compute/internal/job": {"internal", "shaders", "compute"},
	"compute/algo":         {"shaders", "compute", "compute/internal/job", "compute/internal/product"},
	"compute/array":        {"shaders", "compute", "compute/internal/job", "compute/internal/product", "compute/algo"},
	"compute/array/npy":    {"internal", "compute", "compute/array", "datafile"},
	"compute/computetest":  {"compute", "backend_cpu/debugger"},
	"backend_gl":           {"shaders", "compute/driver"},
	"backend_vk":           {"shaders", "compute/driver"},
	"backend_wgpu":         {"internal", "shaders", "compute/driver"},
	"backend_cpu":          {"shaders", "compute/driver"},
	"backend_gl/interop":   {"shaders", "compute/driver", "compute", "backend_gl"},
	"backend_wgpu/interop": {"shaders", "compute/driver", "compute", "backend_wgpu"},
	"datafile":             {"internal", "shaders"},
	"internal/web":         {"compute/inspect"},
	"internal/wasm":        {"internal", "internal/web"},
	"web":                  {"shaders", "compute/inspect", "datafile", "internal/web", "compute", "backend_cpu/debugger"},
	"wasm":                 {"internal", "shaders", "compute/driver", "compute", "backend_cpu", "backend_wgpu", "backend_wgpu/interop", "internal/web"},
	"window":               {"shaders", "compute/driver", "compute", "backend_gl/interop", "wasm"},

	"compute/internal/product": {"compute/driver", "compute", "compute/internal/job"},
}

// unlayered may import anything, and nothing imports them.
var unlayered = []string{"cmd", "tests", "examples"}

// hidden are the parts of a layer that several folders use but no program should.
var hidden = map[string]string{"internal/shaders/": "shaders", "internal/backend/": "compute/driver"}

func layerOf(path string) (layer string) {
	for folder, layer := range hidden {
		if strings.HasPrefix(path, folder) {
			return layer
		}
	}
	for folder := range layers {
		if strings.HasPrefix(path+"/", folder+"/") && len(folder) > len(layer) {
			layer = folder
		}
	}
	if layer == "" {
		layer, _, _ = strings.Cut(path, "/")
	}
	return layer
}

func goList(t *testing.T, env []string, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = root, append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

var wasm = []string{"GOOS=js", "GOARCH=wasm"}

func TestImportsFlowOneWay(t *testing.T) {
	for _, env := range [][]string{nil, wasm} {
		for _, line := range goList(t, env, "-e", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
			paths := strings.Fields(line)
			layer := layerOf(strings.TrimPrefix(paths[0], module))
			allowed, known := layers[layer]
			if !known && !slices.Contains(unlayered, layer) {
				t.Errorf("%s is in no layer", paths[0])
			}
			for _, path := range paths[1:] {
				own, ours := strings.CutPrefix(path, module)
				if known && ours && layerOf(own) != layer && !slices.Contains(allowed, layerOf(own)) {
					t.Errorf("%s may not import %s", paths[0], path)
				}
			}
		}
	}
}

func TestNoLayerRestsOnItself(t *testing.T) {
	var follow func(path ...string)
	follow = func(path ...string) {
		for _, next := range layers[path[len(path)-1]] {
			if slices.Contains(path, next) {
				t.Fatalf("a circle: %q", append(path, next))
			}
			follow(append(slices.Clip(path), next)...)
		}
	}
	for layer := range layers {
		follow(layer)
	}
}

// A helper with one user lives under that user. Tests count as users.
func TestRootInternalHoldsOnlyWhatIsShared(t *testing.T) {
	users := map[string]map[string]bool{}
	for _, env := range [][]string{nil, wasm} {
		for _, line := range goList(t, env, "-e", "-f", `{{.ImportPath}} {{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`, "./...") {
			paths := strings.Fields(strings.ReplaceAll(line, module, "/"))
			folder := strings.Split(paths[0], "/")[1]
			for _, path := range paths {
				if !strings.HasPrefix(path, "/internal/") {
					continue
				}
				if users[path] == nil {
					users[path] = map[string]bool{}
				}
				if path != paths[0] {
					users[path][folder] = true
				}
			}
		}
	}
	for path, folders := range users {
		if len(folders) < 2 && !folders["internal"] {
			t.Errorf("%s is used only by %v", path, folders)
		}
	}
}

func TestCoreNeedsOnlyTheStandardLibrary(t *testing.T) {
	const outside = `{{if not .Standard}}{{.ImportPath}} {{len .CgoFiles}}{{end}}`
	for _, line := range goList(t, nil, "-deps", "-f", outside, "./shaders/...", "./compute", "./compute/algo/...", "./compute/array", "./backend_cpu") {
		if !strings.HasPrefix(line, module) || !strings.HasSuffix(line, " 0") {
			t.Errorf("the core depends on %s (package and cgo files)", line)
		}
	}
}

func TestWebGPUAloneNeedsNoOpenGL(t *testing.T) {
	const flags = `{{.ImportPath}} {{.CgoLDFLAGS}} {{.CgoPkgConfig}}`
	for _, line := range goList(t, nil, "-deps", "-f", flags, "./examples/saxpy") {
		for _, word := range []string{"go-gl", "-lGL", "-lEGL", "-lX11"} {
			if strings.Contains(line, word) {
				t.Errorf("a program with only backend_wgpu links %s", line)
			}
		}
	}
}

func TestEGLTagLeavesGLFWOut(t *testing.T) {
	for _, path := range goList(t, nil, "-deps", "-tags", "egl", "./cmd/tandem") {
		if strings.Contains(path, "glfw") {
			t.Errorf("with the egl tag the command links %s", path)
		}
	}
}
