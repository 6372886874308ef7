package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func writeTree(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCompileThenRunWithoutTheSource(t *testing.T) {
	dir, saved := t.TempDir(), filepath.Join(t.TempDir(), "k.tandem")
	writeTree(t, dir, map[string]string{
		"k.comp": "#version 450\n#include <base.h>\nlayout(local_size_x = 1) in; layout(constant_id = 0) const int K = 0;\n" +
			"buffer O { int o[]; }; void main() { o[0] = BASE + K + M; }",
		"lib/base.h": "#define BASE 100",
	})
	tandem(t, "compile", filepath.Join(dir, "k.comp"), "-I", filepath.Join(dir, "lib"), "-D", "M=3", "--set", "K=20", "-o", saved).succeeds(t)
	tandem(t, "compile", filepath.Join(dir, "k.comp")).fails(t, 2, "-o")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if got := tandem(t, "run", saved, "--device", "cpu", "--n", "1", "--zero", "o=1", "--out", "o=-").succeeds(t); strings.TrimSpace(got) != "123" {
		t.Errorf("printed %q, want 123", got)
	}
	tandem(t, "run", saved, "--n", "1", "-D", "M=4").fails(t, 2, "saved kernel")
	if err := os.Truncate(saved, 40); err != nil {
		t.Fatal(err)
	}
	tandem(t, "run", saved, "--device", "cpu", "--n", "1").fails(t, 1, "k.tandem", "damaged")
}

const generatedUser = `package main

import (
	"context"
	"fmt"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
)

func main() {
	ctx := context.Background()
	dev, _ := compute.Open(ctx, compute.Select("cpu"))
	k, compileErr := CompileMove(ctx, dev)
	bodies, _ := compute.Upload(dev, []Body{{}, {Pos: [3]float32{1, 2, 3}, Vel: [3]float32{10, 20, 30}}})
	a, _ := compute.Upload(dev, []int32{7})
	runErr := k.Run(2, MoveArgs{Bodies: bodies, Dt: 2, Config: ConfigValue{Wind: WindValue{On: true}}, Extra: [2]*compute.Buffer[int32]{a, a}})
	got, _ := bodies.Download(ctx)
	fmt.Println(compileErr, runErr, got[1].Pos)
}`

func TestGeneratedCodeRunsAndChecksTypes(t *testing.T) {
	dir, err := os.MkdirTemp("testdata", "gen") // in the module, so that it can import the kit
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	writeTree(t, dir, map[string]string{
		"main.go":    generatedUser,
		"lib/body.h": "struct Body { vec3 pos; vec3 vel; };",
		"my shader.cs": `#version 450
			#include "body.h"
			layout(local_size_x = 1) in;
			struct Wind { bool on; mat3 turn; };
			buffer Bodies { Body bodies[]; }; buffer Extra { int n[]; } extra[2]; buffer Log { uint count; vec3 lines[]; };
			uniform Config { Wind wind; } config; uniform float dt; uniform float gain = 100.0;
			void move() { uint i = gl_GlobalInvocationID.x; bodies[i].pos += bodies[i].vel * dt + gain * float(config.wind.on) + float(extra[1].n[0] + M); }
			void reset() { count = 0u; }`,
	})
	shader := filepath.Join(dir, "my shader.cs")
	flags := []string{"gen", shader, "-I", filepath.Join(dir, "lib"), "-D", "M=1000", "--entry", "move,reset", "-o"}
	tandem(t, append(flags, filepath.Join(dir, "kernels.go"))...).succeeds(t)
	tandem(t, append(flags, filepath.Join(dir, "lib", "kernels.go"))...).fails(t, 1, "outside")
	if out, err := exec.Command("go", "run", "./"+dir).CombinedOutput(); string(out) != "<nil> <nil> [1128 1149 1170]\n" {
		t.Fatalf("%v\n%s", err, out)
	}
	writeTree(t, dir, map[string]string{"main.go": strings.Replace(generatedUser, "Bodies: bodies", "Bodies: a", 1)})
	out, _ := exec.Command("go", "build", "-o", os.DevNull, "./"+dir).CombinedOutput()
	wantPhrases(t, string(out), "cannot use a", "Buffer[Body]")
}

func TestGeneratedNamesNeverClash(t *testing.T) {
	shader := func(element string) string {
		return "#version 450\nlayout(local_size_x = 1) in; struct " + element + " { int n; }; buffer B { " + element + " b[]; }; void main() { b[0].n = 1; }"
	}
	inFolder(t, "a.comp", shader("CompileA"), "b.comp", shader("BArgs"), "compile_b.comp", shader("S"), "c.comp", shader("CompileB"))
	code := tandem(t, "gen", "a.comp", "b.comp", "compile_b.comp", "c.comp").succeeds(t)
	seen := map[string]bool{}
	for _, declaration := range regexp.MustCompile(`(?m)^(?:type|func|var) (\w+)`).FindAllStringSubmatch(code, -1) {
		if seen[declaration[1]] {
			t.Errorf("%s is declared twice", declaration[1])
		}
		seen[declaration[1]] = true
	}
	if !seen["CompileC"] {
		t.Errorf("there is no CompileC in\n%s", code)
	}
}
