package shaders_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func wantDiagnostic(t *testing.T, err error, words string) {
	t.Helper()
	var list diag.List
	if !errors.As(err, &list) || list[0].File != "test.comp" || !strings.Contains(list[0].Message, words) {
		t.Errorf("got %v, want a diagnostic of test.comp with %q", err, words)
	}
}

func TestVariantRefusesFormatsThatDoNotFit(t *testing.T) {
	p, err := shaders.Parse("test.comp", "uniform writeonly image2D im; buffer B { int x; }; void main() { imageStore(im, ivec2(x), vec4(1)); }", shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, formats := range []map[int]tree.Format{{0: "rgba9"}, {0: "r32ui"}, {1: "rgba8"}} {
		_, err := p.Variant(shaders.VariantOptions{Formats: formats})
		wantDiagnostic(t, err, "cannot have the format")
	}
}

// A program that has lost its tree stands for any fault of the compiler's own.
func TestAPanicInTheCompilerIsAnError(t *testing.T) {
	p, err := shaders.Parse("test.comp", "void main() {}", shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p.Module = nil
	_, err = p.WGSL(shaders.WGSLOptions{})
	wantDiagnostic(t, err, "internal error")
	_, err = p.GLSL(shaders.GLSLOptions{})
	wantDiagnostic(t, err, "internal error")
	_, err = p.Variant(shaders.VariantOptions{Launch: &shape.Options{}})
	wantDiagnostic(t, err, "internal error")
}
