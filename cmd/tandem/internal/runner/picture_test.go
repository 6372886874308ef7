package runner

import (
	"testing"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

func TestClampingIsCounted(t *testing.T) {
	r32f, _ := tree.Format("r32f").Info()
	rg8i, _ := tree.Format("rg8i").Info()
	oneTwoAndNaN := []byte{0, 0, 0x80, 0x3f, 0, 0, 0, 0x40, 0, 0, 0xc0, 0x7f}
	if floats, integers := countClamped(oneTwoAndNaN, r32f), countClamped([]byte{5, 0xff}, rg8i); floats != 2 || integers != 1 {
		t.Errorf("%d floats and %d integers were clamped", floats, integers)
	}
}
