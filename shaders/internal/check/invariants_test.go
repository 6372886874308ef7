package check

import (
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/hook"
	"github.com/tandem-gpu/tandem/internal/shaders/validate"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// checkInvariants holds m to what package tree promises later stages.
func checkInvariants(t *testing.T, m *tree.Module) {
	t.Helper()
	if err := validate.Module(m, hook.Checked); err != nil {
		t.Fatal(err)
	}
}

// FuzzModule looks for text that makes the parser or checker panic, fail without a message, or build a broken tree.
func FuzzModule(f *testing.F) {
	for _, source := range testdata(f, "*") {
		f.Add(expectation.ReplaceAllString(source, ""))
	}
	f.Fuzz(func(t *testing.T, source string) {
		m, r := compile(source, Options{})
		if (m == nil) != (r.Err() != nil) {
			t.Fatalf("module %v with error %v", m != nil, r.Err())
		}
		if m != nil {
			checkInvariants(t, m)
		}
	})
}
