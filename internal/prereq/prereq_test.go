package prereq

import (
	"errors"
	"testing"
)

type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Skip(...any)  { r.outcome += "skipped" }
func (r *recorder) Fatal(...any) { r.outcome += "failed" }

func TestWhatIsMissingSkipsATestButFailsItInCI(t *testing.T) {
	missing := errors.New("no driver")
	for _, c := range []struct {
		ci   string
		err  error
		want string
	}{{"", nil, ""}, {"true", nil, ""}, {"", missing, "skipped"}, {"true", missing, "failed"}} {
		t.Setenv("CI", c.ci)
		r := &recorder{TB: t}
		if Met(r, c.err); r.outcome != c.want {
			t.Errorf("with CI=%q and the error %v: got %q, want %q", c.ci, c.err, r.outcome, c.want)
		}
	}
}
