package pagescript

import (
	"strings"
	"testing"
)

func TestTheModuleIsTheProgramsOwnScript(t *testing.T) {
	script := first + " text\nexport function attach() {}\n" + last
	want := script + "\nglobalThis." + Global(script+"\r\n") + " = attach;\n"
	for _, around := range []string{"\x00", last + first, first + last} {
		if got := string(Module([]byte(around + script + "\n" + around))); got != want {
			t.Errorf("among %q: %q", around, got)
		}
		if got := Module([]byte(around)); len(got) != 0 {
			t.Errorf("%q has the module %q", around, got)
		}
	}
	if Global(script) == Global(strings.Replace(script, "{}", "{ }", 1)) {
		t.Error("two versions have one name")
	}
}
