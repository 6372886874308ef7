package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

func join(t *testing.T, url string) (leave func()) {
	t.Helper()
	leave, err := Join(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(leave)
	return leave
}

func publish(count int) {
	inspect.Publish(count, func(int) inspect.Event { return inspect.Event{Kind: inspect.KindRun} })
}

func TestNothingIsCollectedWithoutAViewer(t *testing.T) {
	for _, options := range [][]Option{nil, {Hub()}} {
		base, full := serve(t, options...)
		if options != nil {
			join(t, full)
		}
		if inspect.Watching() {
			t.Fatal("watching before any page is open")
		}
		viewer := dial(t, base+"api/live")
		eventually(t, "the program is watched", inspect.Watching)
		_ = viewer.Close()
		eventually(t, "watching ends", func() bool { return !inspect.Watching() })
	}
}

func TestRecordShowsEventsToALateViewer(t *testing.T) {
	base, _ := serve(t, Record())
	publish(3)
	until(t, dial(t, base+"api/live"), func(all []seenProgram) bool { return len(slices.Concat(all[0].Events...)) == 3 })
}

func TestFloodIsAccountedForDespiteAStalledViewer(t *testing.T) {
	base, _ := serve(t)
	dial(t, base+"api/live") // never reads
	viewer := dial(t, base+"api/live")
	until(t, viewer, anyFrame)
	const batches, each = 2000, 250
	for range batches {
		publish(each)
	}
	shown := 0
	last := until(t, viewer, func(all []seenProgram) bool {
		shown += len(slices.Concat(all[0].Events...))
		return shown+all[0].Dropped >= batches*each
	})
	if shown+last[0].Dropped != batches*each || shown < inspect.MaxQueuedEvents {
		t.Errorf("%d shown and %d dropped of %d", shown, last[0].Dropped, batches*each)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	var h history
	for range 100 {
		h.add(batch{count: 10, json: make([]byte, maxHistoryBytes/8)})
	}
	if events, first, next := h.since(0); len(events) != 8 || first != 920 || next != 1000 {
		t.Errorf("a new viewer gets %d batches, events %d to %d", len(events), first, next)
	}
	if events, first, _ := h.since(990); len(events) != 1 || first != 990 {
		t.Errorf("a viewer one batch behind gets %d batches from %d", len(events), first)
	}
}

func TestHubReadsAJoinedProgram(t *testing.T) {
	const size = dashlink.MaxRead + 1000
	d := newFakeDevice(t, size)
	base, full := serve(t, Hub())
	join(t, full)
	want := make([]byte, size)
	_ = d.Read(t.Context(), 0, 0, want)
	var readers sync.WaitGroup
	for range 2 * dashlink.MaxPending {
		readers.Go(func() {
			if _, body := get(t, "%sapi/download?device=%d&format=bin", base, d.id); body != string(want) {
				t.Errorf("the download differs: %d bytes, %.60q", len(body), body)
			}
		})
	}
	readers.Wait()
}

func TestProgramsShowSideBySideAndKeepTheirNumbers(t *testing.T) {
	base, full := serve(t, Hub())
	viewer := dial(t, base+"api/live")
	until(t, viewer, anyFrame)
	leave := join(t, full+"&name=first")
	join(t, full+"&name=second")
	publish(5)
	leave()
	shown := 0
	before := until(t, viewer, func(all []seenProgram) bool {
		if len(all) > 0 {
			shown += len(slices.Concat(all[0].Events...))
		}
		return len(all) == 2 && all[0].Ended
	})
	if shown != 5 || before[0].Name != "first" || before[1].Name != "second" || before[1].Ended {
		t.Errorf("after the first left, with %d of its 5 events: %+v", shown, before)
	}
	join(t, full+"&name=first")
	after := until(t, viewer, func(all []seenProgram) bool { return !all[0].Ended })
	if len(after) != 2 || after[0].ID != before[0].ID || after[0].Run == before[0].Run {
		t.Errorf("after it came back: %+v", after)
	}
}

func TestQuestionForAnEarlierRunIsRefused(t *testing.T) {
	d := newFakeDevice(t, 4)
	base, full := serve(t, Hub())
	viewer := dial(t, base+"api/live")
	leave := join(t, full)
	before := until(t, viewer, func(all []seenProgram) bool { return len(all) == 1 })[0]
	leave()
	until(t, viewer, func(all []seenProgram) bool { return all[0].Ended })
	join(t, full)
	after := until(t, viewer, func(all []seenProgram) bool { return !all[0].Ended })[0]
	for process, want := range map[string]int{before.Process: http.StatusGone, after.Process: http.StatusOK} {
		if status, body := get(t, "%sapi/rows?program=%d&process=%s&device=%d", base, after.ID, process, d.id); status != want || before.Process == after.Process {
			t.Errorf("process %q of %+v: %d %s", process, after, status, body)
		}
	}
}

func TestProgramRejoinsARestartedHub(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	first, err := Serve(ctx, Hub(), Token("secret"))
	if err != nil {
		t.Fatal(err)
	}
	join(t, first)
	stop()
	page, _ := url.Parse(first)
	eventually(t, "the port is free", func() bool {
		_, err := Serve(t.Context(), Hub(), Token("secret"), Addr(page.Host))
		return err == nil
	})
	until(t, dial(t, "http://"+page.Host+"/api/live"), func(all []seenProgram) bool { return len(all) == 1 })
}

func TestBadMessageClosesOnlyItsConnection(t *testing.T) {
	d := newFakeDevice(t, 4)
	base, full := serve(t, Hub(), Token("secret"))
	join(t, full)
	viewer := dial(t, base+"api/live")
	for name, message := range map[string][]byte{
		"malformed": []byte("nonsense"),
		"empty":     dashlink.Encode(dashlink.Message{}),
		"unasked":   dashlink.Encode(dashlink.Message{Reply: &dashlink.Reply{Seq: 7}}),
		"oversized": make([]byte, dashlink.MaxMessage+1),
	} {
		for _, conn := range []*websocket.Conn{dial(t, base+"api/live"), dial(t, base+"api/join?token=secret&name=bad", dashlink.Protocol)} {
			_ = conn.WriteMessage(websocket.BinaryMessage, message)
			var err error
			for err == nil {
				_, _, err = conn.ReadMessage()
			}
			if timeout := net.Error(nil); errors.As(err, &timeout) && timeout.Timeout() {
				t.Errorf("%s: the connection stayed open", name)
			}
		}
	}
	until(t, viewer, func(all []seenProgram) bool { return len(all) > 1 && !all[0].Ended && len(all[0].Devices) == 1 })
	if _, body := get(t, "%sapi/rows?device=%d&start=3", base, d.id); !strings.Contains(body, `[["3"]]`) {
		t.Errorf("the good program answers %s", body)
	}
}
