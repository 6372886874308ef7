package web

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

// maxPrograms is the most programs that a hub shows. Ended ones make room.
const maxPrograms = 32

var errEnded = errors.New("the program has ended")

// link reaches one program's devices.
type link interface {
	// watch starts or stops the program's updates. It does not wait.
	watch(on bool)
	call(ctx context.Context, request dashlink.Request) (*dashlink.Reply, error)
}

// hub holds what is known of each program. Programs write to it and viewers
// read from it, each at their own pace; neither ever waits for the other.
type hub struct {
	open     bool   // to programs that join
	instance string // lets a page tell a restarted server from a broken connection

	mu       sync.Mutex // guards the rest, and every program
	programs []*program
	joins    int
	viewers  int
	changed  chan struct{} // closed and replaced at each change
}

func newHub(open bool) *hub {
	h := &hub{open: open, instance: dashlink.NewIdentity(), changed: make(chan struct{})}
	if !open {
		local := new(localLink)
		p, _ := h.add(executableName(), thisProcess(), local) // an empty hub has room
		local.feed.Deliver = func(update inspect.Update) { h.update(p, update) }
	}
	return h
}

var thisProcess = sync.OnceValue(dashlink.NewIdentity)

func executableName() string {
	if len(os.Args) == 0 {
		return "program"
	}
	return filepath.Base(os.Args[0])
}

// localLink reaches this process.
type localLink struct{ feed dashlink.Feed }

func (l *localLink) watch(on bool) { l.feed.Switch(on) }

func (l *localLink) call(ctx context.Context, request dashlink.Request) (*dashlink.Reply, error) {
	return dashlink.Answer(ctx, request), nil
}

// add enters a program. One that joins again takes over its own place, and one that
// has restarted that of its last run. A number comes from the name, so that a link
// outlives a restart of either side and never leads to a program of another name.
func (h *hub) add(name, process string, l link) (*program, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.joins++
	p := &program{id: 1 + int(crc32.ChecksumIEEE([]byte(name))>>2), run: h.joins, name: name, process: process, link: l}
	i := slices.IndexFunc(h.programs, func(old *program) bool { return old.process == process })
	if i < 0 {
		i = slices.IndexFunc(h.programs, func(old *program) bool { return old.ended() && old.name == name })
	}
	if i >= 0 {
		p.id = h.programs[i].id
		h.programs[i] = p
	} else {
		for slices.ContainsFunc(h.programs, func(other *program) bool { return other.id == p.id }) {
			p.id++
		}
		if len(h.programs) == maxPrograms {
			oldest := slices.IndexFunc(h.programs, (*program).ended)
			if oldest < 0 {
				return nil, fmt.Errorf("the hub already has its limit of %d programs", maxPrograms)
			}
			h.programs = slices.Delete(h.programs, oldest, oldest+1)
		}
		h.programs = append(h.programs, p)
	}
	l.watch(h.viewers > 0)
	h.announce()
	return p, nil
}

// end keeps p's last state on show.
func (h *hub) end(p *program) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p.link = nil
	h.announce()
}

// update is called by one goroutine at a time for each program.
func (h *hub) update(p *program, update inspect.Update) {
	devices, events := p.encodeDevices(update.Devices), encodeEvents(update.Events)
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.devices == nil {
		p.began = inspect.Now() - update.Now
	}
	p.now, p.devices = update.Now, devices
	p.dropped += update.Dropped
	p.history.add(events)
	h.announce()
}

func (h *hub) announce() {
	close(h.changed)
	h.changed = make(chan struct{})
}

// addViewers switches the programs' updates on for the first viewer, and off
// after the last.
func (h *hub) addViewers(count int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.viewers += count
	for _, p := range h.programs {
		if !p.ended() {
			p.link.watch(h.viewers > 0)
		}
	}
}

// find returns the link to the first running program that fits. A zero id or an empty process fits any.
func (h *hub) find(id int, process string) (link, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.programs {
		if (id == 0 || p.id == id) && (process == "" || p.process == process) && !p.ended() {
			return p.link, nil
		}
	}
	return nil, errEnded
}
