package jsmodule

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

func TestPublishedVersion(t *testing.T) {
	published := debug.Module{Path: modulePath, Version: "v1.2.3", Sum: "h1:x"}
	replacedBy := func(m debug.Module) []*debug.Module {
		return []*debug.Module{{Path: modulePath, Version: "v1.2.3", Replace: &m}}
	}
	for name, c := range map[string]struct {
		info debug.BuildInfo
		want string
	}{
		"go install": {debug.BuildInfo{Main: published}, modulePath + "@v1.2.3"},
		"go tool":    {debug.BuildInfo{Main: debug.Module{Path: "app"}, Deps: []*debug.Module{&published}}, modulePath + "@v1.2.3"},
		"checkout":   {debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "v1.2.3"}}, ""},
		"folder":     {debug.BuildInfo{Deps: replacedBy(debug.Module{Path: "../tandem"})}, ""},
		"fork":       {debug.BuildInfo{Deps: replacedBy(debug.Module{Path: "example.com/fork", Version: "v0.1.0", Sum: "h1:y"})}, "example.com/fork@v0.1.0"},
	} {
		if got := publishedVersion(&c.info); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

const fakeModule = "module example.com/kit\n\ngo 1.24\n"

// fakeEngine is a program that is quick to build, and holds a word.
func fakeEngine(word string) string {
	return "package main\n\nfunc main() { println(\"" + word + "\") }\n"
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func wantEngine(t *testing.T, from source, word string, wantBuild bool) {
	t.Helper()
	built := false
	e, err := from.engine(t.Context(), func() { built = true })
	if err != nil {
		t.Fatal(err)
	}
	if built != wantBuild || !bytes.Contains(e.wasm, []byte(word)) || !bytes.Contains(e.exec, []byte("globalThis.Go")) {
		t.Errorf("built: %t, want %t; holds %s: %t", built, wantBuild, word, bytes.Contains(e.wasm, []byte(word)))
	}
}

func TestCheckoutIsBuiltAgainOnlyWhenItChanges(t *testing.T) {
	t.Setenv("TANDEM_CACHE", t.TempDir())
	from := source{checkout: t.TempDir()}
	write(t, filepath.Join(from.checkout, "go.mod"), fakeModule)
	for _, word := range []string{"first-draft", "second-draft"} {
		write(t, filepath.Join(from.checkout, engineDir, "main.go"), fakeEngine(word))
		wantEngine(t, from, word, true)
		wantEngine(t, from, word, false)
	}
	file := cacheFile(from.checkout)
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	write(t, file, strings.Replace(string(data), "second-draft", "damaged-text", 1))
	wantEngine(t, from, "second-draft", true)
}

func TestVersionIsBuiltFromTheModuleCache(t *testing.T) {
	const version = "example.com/kit@v1.2.3"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": fakeModule, engineDir + "/main.go": fakeEngine("as-published")} {
		if file, err := w.Create(version + "/" + name); err == nil {
			_, _ = file.Write([]byte(text)) // Close reports a failure.
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	proxy := t.TempDir()
	for suffix, text := range map[string]string{"info": `{"Version":"v1.2.3"}`, "mod": fakeModule, "zip": archive.String()} {
		write(t, filepath.Join(proxy, "example.com/kit/@v/v1.2.3."+suffix), text)
	}
	for name, value := range map[string]string{
		"TANDEM_CACHE": t.TempDir(), "GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw", "GOSUMDB": "off",
		"GOPROXY": "file:///" + strings.TrimPrefix(filepath.ToSlash(proxy), "/"),
	} {
		t.Setenv(name, value)
	}
	wantEngine(t, source{version: version}, "as-published", true)
	if _, err := (source{version: "example.com/kit@v1.9.9"}).engine(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "go mod download") {
		t.Errorf("a missing version gave %v", err)
	}
	t.Setenv("PATH", "") // Once it is cached, Go is not needed.
	wantEngine(t, source{version: version}, "as-published", false)
}
