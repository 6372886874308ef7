package conformance

import (
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/probe"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// The budget that a device reports comes from its name and version, where those tell.
func TestTheProbeFindsTheLoopBudgetThatIsReported(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			info := backends.Shared(t, selector).Info()
			for _, backend := range driver.Backends() {
				if backend.Name() != info.Backend || info.Interprets {
					continue
				}
				d := must(must(backend.Adapters(t.Context()))[info.Index].Open(t.Context(), driver.Config{Log: func(int, string) {}, Lost: func(error) {}}))
				if cut := must(probe.CutsLoops(t.Context(), d)); cut != (info.Limits.LoopRounds > 0) {
					t.Errorf("the loop was cut: %v; the device reports %d rounds", cut, info.Limits.LoopRounds)
				}
				check(t, d.Close())
			}
		})
	}
}
