//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

import (
	"time"

	"github.com/tandem-gpu/tandem/internal/backend/nap"
)

const (
	// spinTime covers a short kernel and its read-back, for which a sleep
	// would be most of the wait.
	spinTime = 500 * time.Microsecond
	// A pause is this share of the time waited so far, which bounds the delay
	// that it adds.
	pauseShare   = 64
	longestPause = 2 * time.Millisecond
)

// pacer spaces out the polls of one wait.
type pacer struct {
	start time.Time
	spin  bool // false for a software device, which needs the processor itself
}

func newPacer(spin bool) pacer { return pacer{time.Now(), spin} }

func (p pacer) pause() {
	waited := time.Since(p.start)
	if p.spin && waited < spinTime {
		// The gap lets another goroutine take the device's lock. Yielding to the scheduler
		// would wake other threads and move this goroutine, which adds a third to a round trip.
		for time.Since(p.start) < waited+time.Microsecond {
			continue
		}
		return
	}
	nap.For(min(waited/pauseShare+time.Microsecond, longestPause))
}
