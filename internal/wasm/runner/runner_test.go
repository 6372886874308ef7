package runner

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/internal/chromium"
	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

// childVariable makes the test binary run that wasm program, so a test can kill a runner.
const childVariable = "TANDEM_TEST_RUN_WASM"

var buildDir string

func TestMain(m *testing.M) {
	if path := os.Getenv(childVariable); path != "" {
		_, err := (&Program{Path: path, Args: []string{"spin"}, Stdout: os.Stdout}).Run(context.Background())
		fmt.Println(err)
		return
	}
	var err error
	if buildDir, err = os.MkdirTemp("", "runner-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

var buildProbe = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "probe.wasm")
	_, err := toolchain.Go(context.Background(), "", "build", "-buildvcs=false", "-o", path, "./testdata/probe")
	return path, err
})

func probePath(t *testing.T) string {
	t.Helper()
	chromiumtest.Require(t)
	path, err := buildProbe()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func runProbe(t *testing.T, p Program) (status int, stdout, stderr string, err error) {
	t.Helper()
	var out, errOut strings.Builder
	p.Path, p.Stdout, p.Stderr = probePath(t), &out, &errOut
	status, err = p.Run(t.Context())
	return status, out.String(), errOut.String(), err
}

func TestPassesOnTheProcess(t *testing.T) {
	status, stdout, stderr, err := runProbe(t, Program{
		Args:  []string{"process", "-v", "a b", "", "é"},
		Env:   []string{"GREETING=a=b", "HUGE=" + strings.Repeat("x", 9000)},
		Stdin: strings.NewReader("typed"),
	})
	if status != 7 || err != nil {
		t.Errorf("status %d, error %v; want 7", status, err)
	}
	if want := `["-v" "a b" "" "é"] "a=b" "typed"` + "\nadapter true\n\x00\xff\xc3"; stdout != want {
		t.Errorf("standard output is %q, want %q", stdout, want)
	}
	if !strings.HasSuffix(stderr, "left out HUGE\nno newline") {
		t.Errorf("standard error is %q", stderr)
	}
}

func TestReachesOnlyGrantedFolders(t *testing.T) {
	root := t.TempDir()
	path := func(folder string) string { return filepath.Join(root, folder, "file") }
	for _, folder := range []string{"read", "write", "readme"} {
		if err := os.Mkdir(filepath.Dir(path(folder)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path(folder), []byte(folder), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	link := filepath.Join(root, "write", "link")
	if err := os.Symlink(path("readme"), link); err != nil {
		t.Fatal(err)
	}
	_, stdout, _, err := runProbe(t, Program{
		Args:     []string{"files", path("read"), path("write"), path("readme"), link, root + "/write/../readme/file"},
		Readable: []string{filepath.Join(root, "read")},
		Writable: []string{filepath.Join(root, "write")},
	})
	want := "read true false\nwrite true true\n" + strings.Repeat(" false false\n", 3) + "b de <nil>\n"
	if stdout != want || err != nil {
		t.Errorf("got %q, %v; want %q", stdout, err, want)
	}
	if data, _ := os.ReadFile(path("write")); string(data) != "new" {
		t.Errorf("the written file holds %q", data)
	}
}

func TestReadsButDoesNotWriteTheModule(t *testing.T) {
	granted, err := newAccess(&Program{}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	goMod := guestPath(filepath.Join(granted.cwd, "..", "..", "go.mod"))
	if _, err := allow(granted.readable, goMod); err != nil {
		t.Errorf("reading go.mod: %v", err)
	}
	if _, err := allow(granted.writable, goMod); err == nil {
		t.Error("go.mod is writable")
	}
}

func TestServesNothingWithoutTheSecret(t *testing.T) {
	url, server, err := serve(site{files: &fileSystem{}})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	origin := url[:strings.LastIndex(strings.TrimSuffix(url, "/"), "/")]
	for address, want := range map[string]int{url + "process.json": 200, origin + "/process.json": 404, origin + "/": 404} {
		reply, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		reply.Body.Close()
		if reply.StatusCode != want {
			t.Errorf("%s gave %d, want %d", address, reply.StatusCode, want)
		}
	}
}

func TestAbnormalEnds(t *testing.T) {
	overflow := "RangeError"
	if chromium.IsFirefox(os.Getenv("TANDEM_BROWSER")) {
		overflow = "InternalError"
	}
	for mode, want := range map[string]string{
		"panic":    "2 <nil> panic: on purpose",
		"overflow": "2 <nil> fatal JavaScript error: " + overflow,
		"reload":   "0 the program left or reloaded its page",
	} {
		status, _, stderr, err := runProbe(t, Program{Args: []string{mode}})
		if got := fmt.Sprint(status, " ", err, " ", stderr); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", mode, got, want)
		}
	}
}

func TestRunsAKernelUnderAPolicyThatForbidsEval(t *testing.T) {
	chromiumtest.Require(t)
	var out strings.Builder
	p := Program{Path: filepath.Join(t.TempDir(), "saxpy.wasm"), Policy: "script-src 'self' 'wasm-unsafe-eval'", Stdout: &out, Stderr: &out}
	if _, err := toolchain.Go(t.Context(), "", "build", "-buildvcs=false", "-o", p.Path, "../../../examples/saxpy"); err != nil {
		t.Fatal(err)
	}
	if status, err := p.Run(t.Context()); status != 0 || err != nil || !strings.Contains(out.String(), "[12 24 36 48]") {
		t.Errorf("status %d, error %v, output %q", status, err, &out)
	}
	if _, _, stderr, _ := runProbe(t, Program{Args: []string{"eval"}, Policy: p.Policy}); !strings.Contains(stderr, "panic: JavaScript error") {
		t.Errorf("the policy does not hold: %q", stderr)
	}
}

func TestRefusesOverlongArguments(t *testing.T) {
	_, err := describeProcess(&Program{Args: []string{strings.Repeat("x", 8192)}}, &fileSystem{}, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "in a file") {
		t.Errorf("got %v", err)
	}
}
