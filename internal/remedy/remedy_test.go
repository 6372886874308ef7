package remedy

import (
	"errors"
	"fmt"
	"testing"
)

func TestSplit(t *testing.T) {
	inner := fmt.Errorf("too few; %w", WholeGroups{Groups: [3]int64{2, 1, 1}})
	if problem, r := Split(fmt.Errorf("on gl: %w", inner)); problem != "on gl: too few; " || r != (WholeGroups{Groups: [3]int64{2, 1, 1}}) {
		t.Errorf("got %q and %#v", problem, r)
	}
	// Text that only reads like a remedy is none, and a remedy in mid-message stays in place.
	for _, err := range []error{errors.New("a cell; " + SkipRows{}.Error()), errors.Join(inner, errors.New("and more"))} {
		if problem, r := Split(err); problem != err.Error() || r != nil {
			t.Errorf("got %q and %#v", problem, r)
		}
	}
}
