package bench

import (
	"errors"
	"slices"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/internal/raw"
	"github.com/tandem-gpu/tandem/internal/textbook"
)

func tellsWorkFromNone(r *rig, honest task) error {
	idle := honest
	idle.onDevice = func() error { return nil }
	if err := r.check(idle); !errors.Is(err, errWrong) {
		return errors.Join(errors.New("leaving the work out is not found to be wrong"), err)
	}
	return r.check(honest)
}

func TestShapesAreRightAndCheatingIsCaught(t *testing.T) {
	device := computetest.Open(t, compute.Select("cpu"))
	for _, s := range slices.Concat(everydayShapes(), arrayShapes()) {
		if err := withRig(t.Context(), device, func(r *rig) task { return s.build(r, s.quick) }, tellsWorkFromNone); err != nil {
			t.Errorf("%s: %v", s.work().name, err)
		}
	}
}

func TestAWrongTextbookKernelIsCaught(t *testing.T) {
	subject, err := openKit(t.Context(), computetest.Open(t, compute.Select("cpu")))
	if err != nil {
		t.Fatal(err)
	}
	defer subject.close()
	k := textbook.Named("transpose").Sized(32)
	a, u := k.Inputs()
	book := &bookTrial{kernel: &k, data: [3][]byte{raw.Bytes(a), raw.Bytes(u), make([]byte, 4*k.Floats)}, want: k.Want(a, u)}
	defer book.close()
	k.Text = strings.Replace(k.Text, "t[LID.x][LID.y + j]", "t[LID.y + j][LID.x]", 1) // the same elements in another order
	if err := book.add(subject); !errors.Is(err, errWrong) {
		t.Errorf("got %v", err)
	}
}

func TestBlocksAreRightAndCheatingIsCaught(t *testing.T) {
	device := computetest.Open(t, compute.Select("cpu"))
	for _, b := range blocks {
		if err := b.with(t.Context(), device, 10, tellsWorkFromNone); err != nil {
			t.Errorf("%s: %v", b.name, err)
		}
		if found, err := b.breakEven(t.Context(), device, 8); err != nil || found.Tried != 1<<8 {
			t.Errorf("%s breaks even at %+v: %v", b.name, found, err)
		}
	}
}
