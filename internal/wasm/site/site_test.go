package site

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
)

const mainSource = `package main

import (
	_ "embed"
	"os"

	"example.com/app/words"
)

//go:embed shaders/add.comp
var shader string

func main() {
	os.Stdout.WriteString(shader + words.Word + os.Args[len(os.Args)-1] + os.Getenv("WHO") + "\n")
	if words.Word == "stop " {
		panic("<i>on purpose</i>")
	}
}
`

// A userModule is a module outside this one, in a temporary folder.
type userModule struct {
	t   *testing.T
	dir string
}

func newUserModule(t *testing.T) userModule {
	m := userModule{t, filepath.Join(t.TempDir(), "my app")}
	m.write("go.mod", "module example.com/app\n\ngo 1.24\n")
	m.write("main.go", mainSource)
	m.write("shaders/add.comp", "<b>one</b> ")
	m.setWord(`"é "`)
	return m
}

func (m userModule) write(name, text string) {
	m.t.Helper()
	if err := save(m.dir, name, []byte(text)); err != nil {
		m.t.Fatal(err)
	}
}

func (m userModule) setWord(expression string) {
	m.write("words/words.go", "package words\n\nvar Word = "+expression+"\n")
}

// open shows the handler's page at path in a new browser.
func open(t *testing.T, handler http.Handler, path string) context.Context {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	tab := chromiumtest.Tab(t)
	if err := chromedp.Do(tab, chromedp.Navigate(server.URL+path)); err != nil {
		t.Fatal(err)
	}
	return tab
}

// await waits, across reloads, until an element shows the text.
func await(t *testing.T, tab context.Context, id, want string) {
	t.Helper()
	expression := fmt.Sprintf("(e => e?.checkVisibility() ? e.textContent : '')(document.getElementById(%q))", id)
	for last := ""; !strings.Contains(last, want); time.Sleep(20 * time.Millisecond) {
		if tab.Err() != nil {
			t.Fatalf("#%s shows %q, want %q", id, last, want)
		}
		if text, err := chromedp.Run(tab, chromedp.Evaluate[string](expression)); err == nil {
			last = text
		}
	}
}

// screenshot saves a picture of the page if TANDEM_SCREENSHOTS names a folder.
func screenshot(t *testing.T, tab context.Context, name string) {
	t.Helper()
	if dir := os.Getenv("TANDEM_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
		if err = errors.Join(err, save(dir, name+".png", picture)); err != nil {
			t.Error(err)
		}
	}
}

func TestServeFollowsEdits(t *testing.T) {
	m := newUserModule(t)
	m.setWord("missing")
	server := NewServer(Program{Package: m.dir, Args: []string{"arg "}, Env: map[string]string{"WHO": "env"}})
	tab := open(t, server, "/")
	await(t, tab, "tandem-build", "Building")
	ended := make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { ended <- server.Run(ctx, func() {}, func(error) {}) }()

	await(t, tab, "tandem-build", "words.go:3:12: undefined: missing")
	await(t, tab, "state", "Build failed")
	m.setWord(`"é "`)
	await(t, tab, "output", "<b>one</b> é arg env\n")
	await(t, tab, "state", "Finished")

	// The last good build runs to its end, also after a reload, but that is not what the page reports.
	m.setWord("broken")
	await(t, tab, "state", "Build failed")
	if err := chromedp.Do(tab, chromedp.Reload()); err != nil {
		t.Fatal(err)
	}
	await(t, tab, "output", "<b>one</b> é arg env\n")
	await(t, tab, "state", "Build failed")
	screenshot(t, tab, "broken")
	m.setWord(`"é "`)
	await(t, tab, "state", "Finished")

	m.write("shaders/add.comp", "two ")
	await(t, tab, "output", "two é")

	m.setWord(`"stop "`)
	await(t, tab, "failure-text", "panic: <i>on purpose</i>")
	await(t, tab, "failure-text", "main.go:16")
	await(t, tab, "output", "two stop")

	m.write("go.mod", "modul example.com/app\n")
	await(t, tab, "tandem-build", "unknown directive")
	screenshot(t, tab, "serve")
	m.write("static/index.html", `<p id="mine"></p><script type="module">
		import { run } from "./loader.js";
		mine.textContent = "status " + await run();</script>`)
	m.write("go.mod", "module example.com/app\n\ngo 1.24\n")
	await(t, tab, "mine", "status 2")

	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	await(t, tab, "tandem-build", "has stopped")
}

func TestBuildRunsUnderAnyPathOfAPlainHost(t *testing.T) {
	m := newUserModule(t)
	m.write("static/data/table.csv", "1,2\n")
	m.write("static/.env", "private")
	root := t.TempDir()
	dir := filepath.Join(root, "demo")
	program := Program{Package: m.dir, Args: []string{"arg"}}
	for range 2 {
		if err := program.Build(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
	}
	if data, _ := os.ReadFile(filepath.Join(dir, "data", "table.csv")); string(data) != "1,2\n" {
		t.Errorf("the static file holds %q", data)
	}
	if _, err := os.Stat(filepath.Join(dir, ".env")); err == nil {
		t.Error("a hidden file was published")
	}
	tab := open(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			w.Header().Set("Content-Type", "application/octet-stream")
		}
		w.Header().Set("Cache-Control", "no-store")
		http.FileServer(http.Dir(root)).ServeHTTP(w, r)
	}), "/demo/")
	await(t, tab, "output", "<b>one</b> é arg\n")
	await(t, tab, "name", "my app")
	screenshot(t, tab, "build")

	if err := errors.Join(os.Remove(filepath.Join(dir, "wasm_exec.js")), chromedp.Do(tab, chromedp.Reload())); err != nil {
		t.Fatal(err)
	}
	await(t, tab, "failure-text", "wasm_exec.js is missing")
}

func TestATimerEndsWithItsProgram(t *testing.T) {
	m := newUserModule(t)
	m.write("main.go", `package main

import (
	"syscall/js"
	"time"
)

func main() {
	time.AfterFunc(500*time.Millisecond, func() {})
	woken := make(chan bool)
	js.Global().Call("queueMicrotask", js.FuncOf(func(js.Value, []js.Value) any { close(woken); return nil }))
	<-woken
}
`)
	m.write("static/index.html", `<p id="mine"></p><script type="module">
		import { run } from "./loader.js";
		let errors = 0;
		addEventListener("error", () => errors++);
		const status = await run();
		setTimeout(() => mine.textContent = "status " + status + ", errors " + errors, 600);</script>`)
	dir := t.TempDir()
	if err := (&Program{Package: m.dir}).Build(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	await(t, open(t, http.FileServer(http.Dir(dir)), "/"), "mine", "status 0, errors 0")
}

func TestBuildRefusals(t *testing.T) {
	m := newUserModule(t)
	m.write("public/index.html", "mine")
	t.Chdir(m.dir)
	for _, c := range []struct{ pkg, dir, want string }{
		{"./words", "out", "only a main package"},
		{"./...", "out", "matches 2 packages"},
		{"./absent", "out", "absent"},
		{".", "static/out", "static folder"},
		{".", "public", "tandem did not write it"},
	} {
		err := (&Program{Package: c.pkg}).Build(t.Context(), c.dir)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s into %s: got %v, want %q", c.pkg, c.dir, err, c.want)
		}
	}
	if data, _ := os.ReadFile("public/index.html"); string(data) != "mine" {
		t.Errorf("the user's page now holds %q", data)
	}
}

func TestLinksStayInTheStaticFolder(t *testing.T) {
	m := newUserModule(t)
	m.write("static/a.txt", "public")
	static := filepath.Join(m.dir, "static")
	for target, want := range map[string]string{"a.txt": "public", "../go.mod": "", filepath.Join(m.dir, "go.mod"): "", "..": ""} {
		link, site := filepath.Join(static, "link"), files{}
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		err := site.addStatic(static)
		if refused := err != nil && strings.Contains(err.Error(), "put a copy"); string(site["link"]) != want || refused != (want == "") {
			t.Errorf("a link to %s gave %q and %v", target, site["link"], err)
		}
		if err := os.Remove(link); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFilesAreNotForOtherSites(t *testing.T) {
	for header, want := range map[string]int{
		"Origin: http://localhost:8080": 200, "Sec-Fetch-Site: cross-site": 200, // a link that is followed
		"Origin: http://other.example": 403, "Origin: http://localhost:9000": 403, "Origin: null": 403,
	} {
		request, reply := httptest.NewRequest(http.MethodGet, "http://localhost:8080/program.json", nil), httptest.NewRecorder()
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
		if NewServer(Program{}).ServeHTTP(reply, request); reply.Code != want {
			t.Errorf("%s gave %d, want %d", header, reply.Code, want)
		}
	}
}

func TestServerAnswersOnlyLoopbackNames(t *testing.T) {
	server := NewServer(Program{})
	for host, want := range map[string]int{
		"localhost:8080": 200, "127.0.0.1:8080": 200, "[::1]:8080": 200, "LOCALHOST": 200,
		"other.example:8080": 403, "localhost.other.example": 403, "127.0.0.1.other.example": 403, "": 403,
	} {
		request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Host = host
		if server.ServeHTTP(reply, request); reply.Code != want {
			t.Errorf("Host %q gave %d, want %d", host, reply.Code, want)
		}
	}
}

func TestStatusRefusesOtherOrigins(t *testing.T) {
	server := httptest.NewServer(NewServer(Program{}))
	defer server.Close()
	_, reply, err := websocket.DefaultDialer.Dial("ws://"+server.Listener.Addr().String()+"/_tandem/status",
		http.Header{"Origin": {"https://other.example"}})
	if reply == nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusForbidden {
		t.Errorf("got status %d", reply.StatusCode)
	}
}

func TestSaxpyComputesInThePage(t *testing.T) {
	const want = "[12 24 36 48]\n"
	program, dir := Program{Package: "../../../examples/saxpy"}, t.TempDir()
	server := NewServer(program)
	go func() { _ = server.Run(t.Context(), func() {}, func(error) {}) }() // The page shows a failure.
	if err := program.Build(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	for _, handler := range []http.Handler{server, http.FileServer(http.Dir(dir))} {
		await(t, open(t, handler, "/"), "output", want)
	}
}
