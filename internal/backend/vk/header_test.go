package vk

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
)

// current is a folder of headers that are newer than the system's, or "".
var current = os.Getenv("TANDEM_VULKAN_INCLUDE")

// header returns vulkan_core.h, and its identifiers by a spelling that has no case, underscores or _BIT.
func header(t *testing.T) (string, map[string]string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(cmp.Or(current, "/usr/include"), "vulkan", "vulkan_core.h"))
	prereq.Met(t, err)
	names := map[string]string{}
	bit := regexp.MustCompile(`_BIT(_KHR|_EXT)?$`)
	for _, name := range regexp.MustCompile(`\bVK_\w+`).FindAllString(string(text), -1) {
		names[strings.ToLower(strings.ReplaceAll(bit.ReplaceAllString(name[3:], "$1"), "_", ""))] = name
	}
	return string(text), names
}

func parse(t *testing.T, files *token.FileSet, paths ...string) (list []*ast.File) {
	t.Helper()
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, file)
	}
	return list
}

// Every constant, sType, size and offset becomes an assertion for the C compiler.
func TestDeclarationsMatchTheHeader(t *testing.T) {
	_, names := header(t)
	files := token.NewFileSet()
	// The files' imports serve only their functions, so their errors do not matter.
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}, Importer: onlyUnsafe{}}
	paths, flags := []string{"call.go", "constants.go", "properties.go", "structs.go"}, []string{"-fsyntax-only", "-x", "c", "-"}
	if current != "" {
		paths, flags = append(paths, "matrix.go"), append(flags, "-I", current)
	}
	pkg, _ := config.Check("vk", files, parse(t, files, paths...), nil)
	sizes := types.SizesFor("gc", "amd64")
	source, count := "#include <stddef.h>\n#include <vulkan/vulkan_core.h>\n", 0
	assert := func(format string, args ...any) {
		source += fmt.Sprintf("_Static_assert(%s, %[1]q);\n", fmt.Sprintf(format, args...))
		count++
	}
	inC := func(name string) string {
		if names[strings.ToLower(name)] == "" {
			t.Errorf("the header has nothing like %s", name)
		}
		return names[strings.ToLower(name)]
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if c, ok := object.(*types.Const); ok {
			assert("%s == %sULL", inC(name), c.Val().ExactString())
		}
		s, ok := object.Type().Underlying().(*types.Struct)
		if !ok || files.Position(object.Pos()).Filename == "call.go" {
			continue
		}
		assert("sizeof(Vk%s) == %d", name, sizes.Sizeof(s))
		var fields []*types.Var
		for field := range s.Fields() {
			fields = append(fields, field)
		}
		for i, offset := range sizes.Offsetsof(fields) {
			switch field := fields[i].Name(); field {
			case "_":
			case "Header":
				assert("%s == %s && %d == 0", inC("StructureType"+name), reflect.StructTag(s.Tag(i)).Get("vk"), offset)
			default:
				member := strings.Replace(strings.ToLower(field[:1])+field[1:], "aPI", "api", 1)
				if name == "CooperativeMatrixPropertiesKHR" && (strings.HasSuffix(field, "Size") || strings.HasSuffix(field, "Type")) {
					member = field // as the header spells them
				}
				assert("offsetof(Vk%s, %s) == %d && sizeof(((Vk%[1]s *)0)->%[2]s) == %[4]d", name, member, offset, sizes.Sizeof(fields[i].Type()))
			}
		}
	}
	for result, name := range resultNames {
		assert("%s == %d", name, result)
	}
	compiler, err := exec.LookPath("cc")
	prereq.Met(t, err)
	cc := exec.CommandContext(t.Context(), compiler, flags...)
	cc.Stdin = strings.NewReader(source)
	if out, err := cc.CombinedOutput(); err != nil || count < 400 {
		t.Errorf("of %d assertions: %v\n%s", count, err, out)
	}
}

type onlyUnsafe struct{}

func (onlyUnsafe) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return importer.Default().Import(path)
	}
	return nil, os.ErrNotExist
}

// Each function that is bound is used, and each direct call has the prototype's arguments and result.
func TestCallsMatchTheHeader(t *testing.T) {
	text, _ := header(t)
	unused := map[string]bool{}
	for _, table := range []reflect.Type{reflect.TypeFor[Loader](), reflect.TypeFor[Instance](), reflect.TypeFor[Device](), reflect.TypeFor[MemoryExport]()} {
		for field := range table.Fields() {
			unused[field.Name] = true
		}
	}
	paths, _ := filepath.Glob("../../../backend_vk/internal/device/*.go") // the pattern is well formed
	paths = append(paths, "instance.go", "../../../backend_gl/internal/lender/lender.go")
	files := token.NewFileSet()
	for _, file := range parse(t, files, paths...) {
		ast.Inspect(file, func(n ast.Node) bool {
			if s, ok := n.(*ast.SelectorExpr); ok && unused[s.Sel.Name] {
				unused[s.Sel.Name] = false
			}
			call, ok := n.(*ast.CallExpr)
			if !ok {
				return true
			}
			parts := regexp.MustCompile(`\.(\w+)\.(Call|Do)$`).FindStringSubmatch(types.ExprString(call.Fun))
			if parts == nil {
				return true
			}
			result := map[string]string{"Call": "VkResult", "Do": "void"}[parts[2]]
			_, rest, found := strings.Cut(text, "typedef "+result+" (VKAPI_PTR *PFN_vk"+parts[1]+")(")
			list, _, _ := strings.Cut(rest, ")")
			parameters := strings.Split(list, ",")
			if !found || len(parameters) != len(call.Args) {
				t.Errorf("%v: the header has no %s vk%s with %d parameters", files.Position(call.Pos()), result, parts[1], len(call.Args))
				return true
			}
			for i, parameter := range parameters {
				arg := strings.TrimPrefix(types.ExprString(call.Args[i]), "vk.")
				if pointer := strings.HasPrefix(arg, "P(") || strings.HasPrefix(arg, "S("); arg != "Null" && pointer != strings.Contains(parameter, "*") {
					t.Errorf("%v: %s is passed for %s", files.Position(call.Pos()), arg, parameter)
				}
			}
			return true
		})
	}
	for name, idle := range unused {
		if idle {
			t.Errorf("vk%s is bound, and not used", name)
		}
	}
}
