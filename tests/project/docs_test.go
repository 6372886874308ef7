package project

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	texts := map[string]string{}
	for _, name := range append(names, root+"/README.md") {
		texts[name] = readFile(t, name)
	}
	return texts
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A platform is the packages that a fragment may use without importing them, and
// the names it has beside those in testdata/context.go.
type platform struct {
	env      []string
	packages []string
	context  string
	importer types.Importer
}

var common = []string{
	"context", "errors", "expvar", "fmt", "image", "log", "net/http", "os", "testing", "time", "log/slog",
	module + "compute", module + "compute/algo", module + "compute/array", module + "compute/array/npy", module + "compute/array/gonum", module + "compute/computetest", module + "shaders", module + "datafile", module + "datafile/picture",
	module + "backend_cpu", module + "backend_gl", module + "backend_vk", module + "backend_wgpu",
}

func (p *platform) load(t *testing.T, files *token.FileSet) {
	t.Helper()
	p.packages = append(p.packages, common...)
	exports := map[string]string{}
	for _, line := range goList(t, p.env, append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, p.packages...)...) {
		name, file, _ := strings.Cut(line, " ")
		exports[name] = file
	}
	p.importer = importer.ForCompiler(files, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
}

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")
	imports     = regexp.MustCompile(`(?ms)^import (\(.*?\)|[^\n]*)$`)
	declaration = regexp.MustCompile(`(?m)^func \w`)
	inBrowser   = regexp.MustCompile(`\b(js|canvas|dash)\.[A-Z]`)
	inWindow    = regexp.MustCompile(`\bwindow\.(Open|Grid|Dots|ErrDone)`)
)

// complete makes a file of a fragment, unless it is a whole program.
func (p *platform) complete(code string) (file string, whole bool) {
	if regexp.MustCompile(`(?m)^package `).MatchString(code) {
		return code, true
	}
	own, body := strings.Join(imports.FindAllString(code, -1), "\n"), imports.ReplaceAllString(code, "")
	if !declaration.MatchString(body) {
		body = "func _() error {\n" + body + "\nreturn nil\n}"
	}
	return "package docs\n" + own + "\n" + p.imports(own) + body, false
}

func (p *platform) imports(except string) (text string) {
	for _, name := range p.packages {
		if !strings.Contains(except, `"`+name+`"`) {
			text += fmt.Sprintf("import %q\n", name)
		}
	}
	return text
}

func TestGoInTheDocsCompiles(t *testing.T) {
	files := token.NewFileSet()
	native := &platform{
		packages: []string{module + "web", module + "backend_gl/interop", "github.com/go-gl/glfw/v3.3/glfw"},
		context:  "var window *glfw.Window\nfunc step(*testing.T, *compute.Device, []Particle) []Particle",
	}
	browser := &platform{
		env: wasm, packages: []string{"syscall/js", module + "wasm/canvas", module + "wasm/dash"},
		context: "var button js.Value\nfunc step(context.Context)",
	}
	drawing := &platform{packages: []string{module + "window"}, context: "var f *window.Frame"}
	native.load(t, files)
	drawing.load(t, files)
	browser.load(t, files)
	context, texts := readFile(t, "testdata/context.go"), pages(t)
	for _, page := range slices.Sorted(maps.Keys(texts)) {
		for _, block := range goBlock.FindAllStringSubmatch(texts[page], -1) {
			p := native
			if inBrowser.MatchString(block[1]) {
				p = browser
			} else if inWindow.MatchString(block[1]) {
				p = drawing
			}
			code, whole := p.complete(block[1])
			sources := []string{code}
			if !whole {
				sources = append(sources, strings.Replace(context, "package docs\n", "package docs\n"+p.imports(""), 1)+p.context)
			}
			if err := p.check(files, sources, whole); err != nil {
				t.Errorf("%s:\n%s\n%v", path.Base(page), block[1], err)
			}
		}
	}
}

// check type-checks files. A fragment need not use all that it declares.
func (p *platform) check(files *token.FileSet, sources []string, whole bool) error {
	var parsed []*ast.File
	for _, source := range sources {
		file, err := parser.ParseFile(files, "", source, 0)
		if err != nil {
			return err
		}
		parsed = append(parsed, file)
	}
	var faults []error
	config := types.Config{Importer: p.importer, Error: func(err error) {
		if whole || !strings.Contains(err.Error(), "and not used") {
			faults = append(faults, err)
		}
	}}
	_, _ = config.Check("docs", files, parsed, nil) // config.Error has been given every error
	return errors.Join(faults...)
}

func TestReadmeOpensWithTheSaxpyExample(t *testing.T) {
	first := goBlock.FindStringSubmatch(readFile(t, root+"/README.md"))[1]
	if !strings.HasSuffix(readFile(t, root+"/examples/saxpy/main.go"), first) {
		t.Error("the README's first example differs from examples/saxpy")
	}
	beside := regexp.MustCompile("(?s)const shader = `.*?`\n").ReplaceAllString(first, "")
	if lines := strings.Count(beside, "\n"); lines > 30 {
		t.Errorf("it has %d lines beside its shader, want at most 30", lines)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading, dropped := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\pL\pN _-]`)
	for page, text := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(text, "code"), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readFile(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s has no heading %q", page, target, m[2])
			}
		}
	}
}
