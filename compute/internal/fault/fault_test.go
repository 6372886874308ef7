package fault

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
)

func TestAnErrorKeepsItsCauseAndGetsOneKind(t *testing.T) {
	plain, full := errors.New("plain"), fmt.Errorf("no room: %w", driver.ErrOutOfMemory)
	for cause, kind := range map[error]error{plain: ErrRun, full: driver.ErrOutOfMemory} {
		err := Classify(ErrRun, "copying", cause)
		if e, _ := errors.AsType[*Error](err); !errors.Is(e.Kind, kind) || !errors.Is(err, cause) || err.Error() != "copying: "+cause.Error() {
			t.Errorf("%v is of the kind %v, want %v", err, e.Kind, kind)
		}
	}
	if err := Wrap(ErrRun, nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}
