package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

func TestMountsUnderAnyPrefix(t *testing.T) {
	t.Setenv("TANDEM_DASH_TOKEN", secret)
	mux := http.NewServeMux()
	mux.Handle("/debug/gpu/", Handler())
	mux.Handle("/api/", Handler(nil)) // a nil option is none, as in package compute
	mux.Handle("/assets/", Handler())
	stripped := http.StripPrefix("/a/b", Handler())
	mux.Handle("/a/b", stripped)
	mux.Handle("/a/b/", stripped)
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, prefix := range []string{"/debug/gpu", "/api", "/assets", "/a/b"} {
		for path, want := range map[string]string{"": "<title>Tandem", "/": "<title>Tandem", "/assets/main.js": "import", "/api/access": ""} {
			if status, body := get(t, "%s%s%s", server.URL, prefix, path); status >= 300 || !strings.Contains(body, want) {
				t.Errorf("%s%s: %d %.40q", prefix, path, status, body)
			}
		}
	}
}

func TestAssetsNameNoOtherHost(t *testing.T) {
	files, _ := assets.ReadDir("assets")
	for _, file := range files {
		data, _ := assets.ReadFile("assets/" + file.Name())
		if text := strings.ReplaceAll(string(data), `xmlns="http://`, ""); strings.Contains(text, "://") {
			t.Errorf("%s holds an absolute URL", file.Name())
		}
	}
}

func TestPageOfAHugeBufferReadsThatPageOnly(t *testing.T) {
	const size = 1 << 40
	d := newFakeDevice(t, size)
	base, _ := serve(t)
	_, body := get(t, "%sapi/rows?device=%d&start=%d&count=50", base, d.id, int64(size-2))
	if want := fmt.Sprintf(`{"Result":[["%d"],["%d"]]}`, (size-2)%251, (size-1)%251); strings.TrimSpace(body) != want {
		t.Errorf("got %s, want %s", body, want)
	}
	if read := d.bytesRead.Load(); read != 2 {
		t.Errorf("read %d bytes for a page of 2", read)
	}
}

func TestBadQuestionsGetReasons(t *testing.T) {
	d := newFakeDevice(t, 1<<20)
	base, _ := serve(t)
	for question, want := range map[string]string{
		"rows?start=-1":           "start must be a whole number",
		"rows?count=1e3":          "count must be a whole number",
		"rows?":                   "a page holds at most",
		"rows?table=1":            "there is no table 1",
		"rows?program=9":          "the program has ended",
		"summary?column=1":        "there is no column 1",
		"summary?plot=pie":        "use line, histogram or heat",
		"picture?":                "no such layer",
		"picture?low=NaN":         "finite number",
		"download?format=xls":     "use bin, npy or csv",
		"capture?":                "use POST",
		"layout?device=999999999": "it has been closed",
	} {
		if status, body := get(t, "%sapi/%s&device=%d", base, question, d.id); status/100 != 4 || !strings.Contains(body, want) {
			t.Errorf("%s: %d %q, want %q", question, status, body, want)
		}
	}
}

func TestDownloadThatFailsHalfwayIsNotComplete(t *testing.T) {
	d := newFakeDevice(t, 2*dashlink.MaxRead)
	d.failFrom = dashlink.MaxRead
	base, _ := serve(t)
	if status, body := get(t, "%sapi/download?device=%d&format=bin", base, d.id); status != 0 {
		t.Errorf("got status %d and %d bytes, want a broken connection", status, len(body))
	}
}

func TestFileNames(t *testing.T) {
	for label, want := range map[string]string{"../a b\r\n": "a-b", "größe": "größe", `"`: "buffer"} {
		if got := fileName(label); got != want {
			t.Errorf("fileName(%q) = %q, want %q", label, got, want)
		}
	}
}
