package observe

import (
	"runtime"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// kitPrefixes begin the names of the functions that stand between a user's line and the queue.
var kitPrefixes = [...]string{
	module + "compute.", module + "compute/", module + "backend_", "runtime.", "sync.",
}

const module = "github.com/tandem-gpu/tandem/"

// Stack is enough of a call stack to reach from the depths of the kit, algo
// included, to its caller. Taking one is cheap; naming its functions is left for later.
type Stack [24]uintptr

// Here records the calling goroutine's stack.
func (s *Stack) Here() { runtime.Callers(2, s[:]) }

// sites remembers what each return address resolves to; the zero Site, for one within the kit.
var sites struct {
	sync.Mutex
	known map[uintptr]inspect.Site
}

// Site returns the innermost line outside the kit, or the zero Site if there
// is none, as on the kit's own goroutines.
func (s *Stack) Site() inspect.Site {
	sites.Lock()
	defer sites.Unlock()
	if sites.known == nil {
		sites.known = map[uintptr]inspect.Site{}
	}
	for _, pc := range s {
		site, known := sites.known[pc]
		if !known {
			site = resolve(pc)
			sites.known[pc] = site
		}
		if site.File != "" {
			return site
		}
	}
	return inspect.Site{}
}

// resolve relies on runtime.Callers giving an inlined call an address of its own.
func resolve(pc uintptr) inspect.Site {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	for _, prefix := range kitPrefixes {
		if strings.HasPrefix(frame.Function, prefix) && !strings.HasSuffix(frame.File, "_test.go") {
			return inspect.Site{}
		}
	}
	return inspect.Site{Function: frame.Function, File: frame.File, Line: frame.Line}
}
