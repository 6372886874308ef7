package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/wasm/site"
	"github.com/tandem-gpu/tandem/web"
)

// startServing runs a command until the test ends, and returns the URL that it prints.
func startServing(t *testing.T, args string) string {
	t.Helper()
	output, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		execute(t.Context(), strings.Fields(args), nil, w, w)
		_ = w.Close()
	}()
	t.Cleanup(func() { <-done })
	line, _ := bufio.NewReader(output).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, output) }()
	url := regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(line)
	if url == "" {
		t.Fatalf("%s printed %q", args, line)
	}
	return url
}

func TestDashKeepsItsTokenAndTakesPrograms(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, folder)
	}
	t.Setenv("TANDEM_DASH_TOKEN", "")
	first, second := startServing(t, "dash --addr 127.0.0.1:0"), startServing(t, "dash --addr 127.0.0.1:0")
	if _, token, _ := strings.Cut(first, "?token="); len(token) < 20 || !strings.HasSuffix(second, token) {
		t.Errorf("two starts gave %s and %s", first, second)
	}
	leave, err := web.Join(t.Context(), first)
	if err != nil {
		t.Fatal(err)
	}
	leave()
	tandem(t, "dash", "--addr", strings.Split(first, "/")[2]).fails(t, 1, "cannot serve the dashboard", "port 0")
}

func TestServeHasAHubForItsProgram(t *testing.T) {
	program := site.Program{Env: map[string]string{}}
	server := httptest.NewServer(serverWithHub(program))
	defer server.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := web.Join(ctx, server.URL+program.Env["TANDEM_DASH"]); err != nil {
		t.Error(err)
	}
}

func TestServeGivesNoTokenToOtherUsers(t *testing.T) {
	inFolder(t, "main.go", "package main")
	for flags, hub := range map[string]string{"": hubPath + "?token=", " --env TANDEM_DASH=/hub/?token=chosen": "token=chosen"} {
		site, token, _ := strings.Cut(startServing(t, "serve main.go --port 0"+flags), "?")
		get := func(path string) (int, string) {
			response, err := http.Get(site + path)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			return response.StatusCode, string(body)
		}
		if _, manifest := get("program.json?" + token); !strings.Contains(manifest, hub) {
			t.Errorf("with the token, the page is told %s", manifest)
		}
		for _, path := range []string{"program.json", "program.json?token=guess", "./program.json", "program%2Ejson"} {
			if status, manifest := get(path); status != http.StatusOK || strings.Contains(manifest, "token") {
				t.Errorf("%s: %d %s", path, status, manifest)
			}
		}
		if status, _ := get(hubPath[1:] + "api/access"); status < 400 {
			t.Errorf("without the token, the hub answers %d", status)
		}
	}
}

func TestDashShowsTheRunThatCameBeforeIt(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	url := startServing(t, "run s.comp --device cpu --n 1 --set x=3 --zero y=1 --set a=2 --out y=y.bin --dash")
	url, token, _ := strings.Cut(url, "?")
	page, handshake, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(url, "http")+"api/live?"+token, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = page.Close(), handshake.Body.Close() }()
	_ = page.SetReadDeadline(time.Now().Add(time.Minute))
	for frame := []byte(nil); !strings.Contains(string(frame), `"Kind":"run","Name":"s.comp"`); {
		if _, frame, err = page.ReadMessage(); err != nil {
			t.Fatal(err)
		}
		_ = page.WriteMessage(websocket.TextMessage, []byte("next"))
	}
	shown := ""
	for _, device := range inspect.Devices() {
		for _, r := range device.Snapshot().Resources {
			response, err := http.Get(fmt.Sprintf("%sapi/rows?device=%d&id=%d&%s", url, device.ID(), r.ID, token))
			if err != nil {
				t.Fatal(err)
			}
			rows, _ := io.ReadAll(response.Body)
			_ = response.Body.Close()
			shown += r.Label + " " + string(rows)
		}
	}
	wantPhrases(t, strings.ToLower(shown), `y {"result":[["6"]]}`)
}

func TestDashHasTheLastRunCaptured(t *testing.T) {
	inFolder(t, "s.comp", `#version 430
layout(local_size_x = 8) in;
struct Body { vec2 at; uint steps; };
layout(std430, binding = 0) buffer Bodies { Body bodies[]; };
void main() { bodies[gl_GlobalInvocationID.x].steps++; }`)
	url := startServing(t, "run s.comp --device cpu --n 800 --zero bodies=800 --steps 3 --dash")
	tab := chromiumtest.Tab(t)
	// shows waits until the page's text, with single spaces, holds a phrase.
	shows := func(phrase string) {
		t.Helper()
		text := ""
		for deadline := time.Now().Add(30 * time.Second); !strings.Contains(text, phrase); time.Sleep(25 * time.Millisecond) {
			if text, _ = chromedp.Run(tab, chromedp.Evaluate[string](`document.body.innerText.replace(/\s+/g, " ")`)); time.Now().After(deadline) {
				t.Fatalf("the page says %.1000q, without %q", text, phrase)
			}
		}
	}
	if err := chromedp.Do(tab, chromedp.Navigate(url+"#/capture")); err != nil {
		t.Fatal(err)
	}
	for _, phrase := range []string{"Finished", "3 runs", "s.comp ↓ Capture file The program has finished its runs", "800 of 800 elements changed", "0 steps 2 3"} {
		shows(phrase)
	}
	if err := chromedp.Do(tab, chromedp.KeyEvent("2")); err != nil {
		t.Fatal(err)
	}
	shows("Type Body[] Size")
}

func TestDashNamesSwappedBuffersAsTheOutputsDo(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	startServing(t, "run s.comp --device cpu --n 1 --set x=3 --set y=1 --set a=2 --swap x,y --steps 3 --dash")
	device, got := inspect.Devices()[0], map[string]float32{}
	for _, r := range device.Snapshot().Resources {
		data := make([]byte, 4)
		if err := device.Read(t.Context(), r.ID, 0, data); err != nil {
			t.Fatal(err)
		}
		got[r.Label] = math.Float32frombits(binary.LittleEndian.Uint32(data))
	}
	// Each step makes x, y into 2x + y, x.
	if want := map[string]float32{"x (began as y)": 41, "y (began as x)": 17}; !maps.Equal(got, want) {
		t.Errorf("the buffers are %v, want %v", got, want)
	}
}
