package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func TestScratchIsReusedInOrder(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			dev := backends.Open(t, selector)
			result, err := compute.Alloc[int32](dev, 8)
			// Ever larger buffers replace each other, and each is reused while its copy is still queued.
			for i := range result.Len() {
				b, scratchErr := compute.Scratch[int32](dev, 1024*(1+i/2))
				first, _ := b.View(0, 1)
				slot, _ := result.View(i, i+1)
				err = errors.Join(err, scratchErr, b.Fill(int32(i)), slot.CopyFrom(t.Context(), first), b.Close())
				if late := b.Fill(-1); !errors.Is(late, compute.ErrClosed) || slot.ByteOffset() != int64(4*i) {
					t.Errorf("a fill after Close gave %v, and view %d starts at %d", late, i, slot.ByteOffset())
				}
			}
			got, readErr := result.Download(t.Context())
			if err = errors.Join(err, readErr); err != nil || !slices.Equal(got, []int32{0, 1, 2, 3, 4, 5, 6, 7}) {
				t.Errorf("got %v, %v", got, err)
			}
			if m := dev.Memory(); m.IdleBytes != 4*4096 || m.Buffers != 1 {
				t.Errorf("the memory is %+v; want only the largest scratch kept", m)
			}
			if dev.Trim(); dev.Memory().IdleBytes != 0 {
				t.Errorf("Trim left %+v", dev.Memory())
			}
		})
	}
}
