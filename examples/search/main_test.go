package main

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

func TestConcurrentSearchesAgreeWithPlainGo(t *testing.T) {
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		if err := check(t.Context(), dev, 24); err != nil {
			t.Fatal(err)
		}
	})
}

var colours = []item{{vector{1, 0, 0}, "red"}, {vector{0, 3e300, 4e300}, "cyan"}, {vector{0, 0, -2}, "red"}}

func TestTheJudgeFindsWrongHits(t *testing.T) {
	all, q := []item{{vector{1, 0}, "a"}, {vector{3, 4}, "b"}, {vector{0, 1}, "a"}}, query{Vector: vector{1, 0}, K: 2}
	for words, hits := range map[string][]hit{
		"item 1 is missing":     {{0, 1, "a"}, {2, 0, "a"}},
		"should have the score": {{0, 1, "a"}, {1, 0.61, "b"}},
		"at place 1":            {{1, 0.6, "b"}, {0, 1, "a"}},
		"filter":                {{0, 1, "b"}},
	} {
		if err := judge(all, len(all), q, hits); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%v gave %v, want %q", hits, err, words)
		}
	}
}

// coloured returns an index with room for one item more than the colours.
func coloured(t *testing.T) *index {
	x, err := newIndex(computetest.Open(t, compute.Select("cpu")), 3, len(colours)+1)
	if err == nil {
		t.Cleanup(func() { x.close() })
		_, err = x.add(colours)
	}
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func post(h http.Handler, path, body string, change ...func(*http.Request)) (int, string) {
	r, w := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	r.Host = defaults.address
	for _, f := range change {
		f(r)
	}
	h.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

func wantIDs(t *testing.T, h http.Handler, body string, want ...int) {
	t.Helper()
	status, text := post(h, "/search", body)
	var answer struct{ Hits []hit }
	if err := json.Unmarshal([]byte(text), &answer); err != nil || status != http.StatusOK || answer.Hits == nil ||
		!slices.EqualFunc(answer.Hits, want, func(h hit, id int) bool { return h.ID == id }) {
		t.Errorf("%s gave %d %s, want the ids %v", body, status, text, want)
	}
}

func TestFiltersAndAppends(t *testing.T) {
	x := coloured(t)
	h := routes(x, time.Hour, true)
	wantIDs(t, h, `{"vector": [0, 0, 1]}`, 1, 0, 2)
	wantIDs(t, h, "\ufeff"+`{"vector": [0, 0, 1], "k": 1}`+"\r\n", 1)
	wantIDs(t, h, `{"vector": [0, 0, 1], "tag": "red"}`, 0, 2)
	wantIDs(t, h, `{"vector": [0, 0, 1], "tag": "red", "minScore": -0.5}`, 0)
	wantIDs(t, h, `{"vector": [0, 0, 1], "minScore": 0.9}`)
	wantIDs(t, h, `{"vector": [0, 0, 1], "tag": "blue"}`)
	if _, err := x.labels.Append([]int32{0, 0}); err != nil { // as an add leaves it that had no memory for its vectors
		t.Fatal(err)
	}
	if status, text := post(h, "/items", `{"items": [{"vector": [0, 0, 1e-320], "tag": "blue"}]}`); status != http.StatusOK || !strings.Contains(text, `"first":3`) {
		t.Errorf("adding gave %d %s", status, text)
	}
	wantIDs(t, h, `{"vector": [0, 0, 1], "tag": "blue", "minScore": 0.9}`, 3)
}

func TestRefusesBadRequests(t *testing.T) {
	x := coloured(t)
	h, good := routes(x, time.Hour, true), `{"vector": [1, 2, 3]}`
	refused := func(h http.Handler, status int, words, path, body string, change ...func(*http.Request)) {
		t.Helper()
		if got, text := post(h, path, body, change...); got != status || !strings.Contains(text, words) {
			t.Errorf("%.60s gave %d %s, want %d and %q", body, got, text, status, words)
		}
	}
	for body, words := range map[string]string{
		``: "empty", `{"vector": [1, 2`: "unexpected EOF", good + good: "more after", `{"vektor": [1]}`: "vektor", `{}`: "has 0 numbers",
		`{"vector": [1, 2]}`: "has 2 numbers, and the index takes 3", `{"vector": [0, 0, 0]}`: "no direction",
		`{"vector": [1, null, 3]}`: "finite numbers", `{"vector": [1, 1e999, 3]}`: "finite numbers",
		`{"vector": [1, 2, 3], "k": 0}`: "from 1 to 1000", `{"vector": [1, 2, 3], "k": 1001}`: "from 1 to 1000", `{"vector": [1, 2, 3], "minScore": 1e99}`: "minScore",
	} {
		refused(h, 400, words, "/search", body)
	}
	refused(h, 400, "no items", "/items", `{}`)
	refused(h, 400, "(item 1)", "/items", `{"items": [`+good+`, {"vector": [1]}]}`)
	refused(h, 400, "the tag has 300 bytes", "/items", `{"items": [{"vector": [1, 2, 3], "tag": "`+strings.Repeat("x", 300)+`"}]}`)
	refused(h, 507, "holds 3 items of 4", "/items", `{"items": [`+good+`, `+good+`]}`)
	refused(h, 413, "fewer items", "/items", strings.Repeat(" ", mostBodyBytes+1))
	refused(h, 405, "Method", "/search", good, func(r *http.Request) { r.Method = http.MethodGet })
	refused(h, 403, "localhost", "/search", good, func(r *http.Request) { r.Host = "other.test" })
	refused(h, 403, "cross-origin", "/items", `{"items": [`+good+`]}`, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") })
	for range 20 { // some get a turn, and others not
		refused(routes(x, 0, true), 503, "took more than 0s", "/search", good)
	}
	wantIDs(t, h, good, 1, 0, 2)
}

func TestServesOnLoopbackUntilItIsStopped(t *testing.T) {
	if !isLoopback(defaults.address) {
		t.Errorf("it listens on %s by default", defaults.address)
	}
	if runtime.GOOS == "js" {
		t.Skip("a page cannot listen")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	x, ended := coloured(t), make(chan error)
	go func() { ended <- serve(ctx, listener, x, time.Hour) }()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	answer, err := client.Post("http://"+listener.Addr().String()+"/search", "application/json", strings.NewReader(`{"vector": [5, 0, 0], "k": 1}`))
	var got struct{ Hits []hit }
	if err == nil {
		err = json.NewDecoder(answer.Body).Decode(&got)
		answer.Body.Close()
	}
	if err != nil || !slices.Equal(got.Hits, []hit{{0, 1, "red"}}) {
		t.Errorf("got %v and %v", got.Hits, err)
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
