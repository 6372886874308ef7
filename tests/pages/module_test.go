package pages

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/wasm/jsmodule"
)

// TestModule runs each function of testdata/module.js, in a folder of a plain host.
func TestModule(t *testing.T) {
	chromiumtest.Require(t)
	root := t.TempDir()
	dir := filepath.Join(root, "lib")
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata")), jsmodule.Write(t.Context(), dir, nil)); err != nil {
		t.Fatal(err)
	}
	b := visit(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			w.Header().Set("Content-Type", "application/octet-stream")
		}
		http.FileServer(http.Dir(root)).ServeHTTP(w, r)
	}), "/")
	const cases = `import("/lib/module.js")`

	wasm := filepath.Join(dir, "tandem.wasm")
	b.check(os.Rename(wasm, wasm+".away"))
	if got := b.eval(`import("/lib/tandem.js").then((m) => m.open()).catch((e) => e.kind + e.message)`); !strings.Contains(got, "404 for tandem.wasm") {
		t.Errorf("with no tandem.wasm: %s", got)
	}
	b.check(os.Rename(wasm+".away", wasm))

	for _, device := range []string{"wgpu", "cpu"} {
		for name := range strings.SplitSeq(b.eval(cases+`.then((m) => Object.keys(m.cases))`), ",") {
			b.run(device+"/"+name, func(b tab) {
				if failure := b.eval(cases+`.then((m) => m.run(%s, %s)).then(() => "", (e) => e.stack)`, name, device); failure != "" {
					b.Error(failure)
				}
			})
		}
	}
}

func TestModuleReplacesOnlyItself(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		if err := jsmodule.Write(t.Context(), dir, nil); err != nil {
			t.Fatal(err)
		}
	}
	script := filepath.Join(dir, "tandem.js")
	err := errors.Join(os.WriteFile(script, []byte("mine"), 0o600), jsmodule.Write(t.Context(), dir, nil))
	if text, _ := os.ReadFile(script); string(text) != "mine" || err == nil || !strings.Contains(err.Error(), "another folder") {
		t.Errorf("the user's file holds %.20q, and the error is %v", text, err)
	}
}
