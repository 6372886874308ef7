package bench

import (
	"errors"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

// lazy is a subject that skips the last of whatever it is asked to do.
type lazy struct{ subject }

func (l lazy) saxpy(a float32, x, y buffer, n, launches int) error {
	return l.subject.saxpy(a, x, y, n-groupSize, launches)
}
func (l lazy) steps(state buffer, runs int) error { return l.subject.steps(state, runs-1) }
func (l lazy) read(b buffer, data []byte) error {
	defer func(last byte) { data[len(data)-1] = last }(data[len(data)-1])
	return l.subject.read(b, data)
}

func (l lazy) roundTrips(state buffer, runs int, data []byte) error {
	return l.subject.roundTrips(state, runs-1, data)
}

func TestBaselinesAreRightAndCheatingIsCaught(t *testing.T) {
	size := sizes{elements: 1024, launches: 2, steps: 5, roundTrips: 3, transferBytes: 4096}
	trials := map[string]trial{"saxpy": trySaxpy, "steps": trySteps, "trips": tryRoundTrips, "up": tryUpload, "down": tryDownload}
	for backend, open := range baselines {
		t.Run(backend, func(t *testing.T) {
			// Five groups a dispatch make saxpy go in parts.
			s, err := open(t.Context(), driver.Info{Backend: backend, Limits: driver.Limits{Groups: [3]int{5, 5, 5}}})
			prereq.Met(t, err)
			defer s.close()
			for name, try := range trials {
				if _, err := try(t.Context(), s, size); err != nil {
					t.Errorf("%s: %v", name, err)
				}
				if _, err := try(t.Context(), lazy{s}, size); !errors.Is(err, errWrong) {
					t.Errorf("%s with work left out: %v", name, err)
				}
			}
		})
	}
}
