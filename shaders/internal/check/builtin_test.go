package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The reference compiler's release in Debian lacks these, or allows them only in other stages or dialects.
var unknownToGlslang = regexp.MustCompile(`NV$|^assert$|^(expect|assume)EXT$|Rotate$|^texture(1D|2D|3D|Cube)|^atomicCounter.*ARB$|^halfBitsToInt16$`)

// TestSignatures calls every overload of every built-in function with arguments
// of exactly its types, and has the reference compiler confirm each call.
func TestSignatures(t *testing.T) {
	var handles []*tree.Type
	for _, name := range slices.Sorted(maps.Keys(builtinTypes())) {
		if typ := builtinTypes()[name].Type; typ.Class == tree.Image || typ.Class == tree.Combined {
			handles = append(handles, typ)
		}
	}
	calls := callWriter{declared: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(builtinFunctions())) {
		f := builtinFunctions()[name]
		if unknownToGlslang.MatchString(name) || name == "debugPrintfEXT" || name == "nonuniformEXT" {
			continue
		}
		overloads := f.overloads(nil)
		for _, h := range handles {
			if f.lines == nil {
				overloads = append(overloads, f.overloads([]tree.Expr{tree.NewRef(&tree.Var{Type: h})})...)
			}
		}
		for _, s := range overloads {
			calls.write(name, s)
		}
	}
	var source strings.Builder
	source.WriteString("#version 460\n")
	for name := range strings.FieldsSeq(`EXT_shader_explicit_arithmetic_types EXT_shader_atomic_float EXT_shader_atomic_float2
		EXT_shader_atomic_int64 KHR_memory_scope_semantics ARB_shader_ballot ARB_shader_group_vote AMD_shader_trinary_minmax ARB_gpu_shader_int64`) {
		source.WriteString("#extension GL_" + name + " : enable\n")
	}
	for _, name := range slices.Sorted(maps.Keys(extensions())) {
		if strings.Contains(name, "shader_subgroup_") && !strings.HasSuffix(name, "rotate") && extensions()[name].supported {
			source.WriteString("#extension " + name + " : enable\n")
		}
	}
	source.WriteString(calls.globals.String() + "void main() {\n" + calls.body.String() + "}\n")
	checkInvariants(t, mustCompile(t, source.String(), Options{}))

	lines := strings.Split(source.String(), "\n")
	for complaint := range strings.Lines(glslang(t, source.String(), "-C")) {
		var line int
		if _, err := fmt.Sscanf(complaint, "ERROR: 0:%d:", &line); err == nil {
			t.Errorf("%s\t%s", complaint, lines[line-1])
		}
	}
}

type callWriter struct {
	globals, body strings.Builder
	declared      map[string]bool
}

// write adds a call whose result is stored in a variable of the expected type.
func (w *callWriter) write(name string, s *signature) {
	args := make([]string, len(s.params))
	for i, p := range s.params {
		typ := p.String()
		switch {
		case p.IsOpaque():
			args[i] = w.declare("the_"+typ, handleQualifiers(p.Type)+" uniform "+typ+" the_"+typ+";")
		case p.direction != tree.In || i == 0 && !strings.HasSuffix(name, "Barrier"):
			args[i] = w.declare("the_"+typ, "shared "+typ+" the_"+typ+";")
		case p.Class == tree.Array:
			args[i] = typ + "(" + strings.Repeat("ivec2(0), ", 3) + "ivec2(0))"
		case p.Type == intType: // also a valid scope, semantics and component
			args[i] = "0"
		default:
			args[i] = typ + "(1)"
		}
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	if typ := s.result.String(); s.result.Class != tree.Void {
		call = w.declare("the_"+typ, "shared "+typ+" the_"+typ+";") + " = " + call
	}
	w.body.WriteString(call + ";\n")
}

func handleQualifiers(t *tree.Type) string {
	switch t.Class {
	case tree.AtomicCounter:
		return "layout(binding = 0)"
	case tree.Image:
		return "layout(" + map[tree.Kind]string{tree.Float: "r32f", tree.Int: "r32i", tree.Uint: "r32ui"}[t.Kind] + ")"
	}
	return ""
}

func (w *callWriter) declare(name, source string) string {
	if !w.declared[name] {
		w.declared[name] = true
		w.globals.WriteString(source + "\n")
	}
	return name
}

func TestEveryFunctionIsDefinedOnce(t *testing.T) {
	seen := map[string]bool{}
	for fn := range tree.Functions() {
		if fn.String() == "" || seen[fn.String()] {
			t.Errorf("function %d has the name %q, which is empty or taken", fn, fn)
		}
		seen[fn.String()] = true
	}
	for name, f := range builtinFunctions() {
		if f.fn == tree.NoFunction {
			t.Errorf("%s has overloads, but no definition in the tree", name)
		}
	}
}
