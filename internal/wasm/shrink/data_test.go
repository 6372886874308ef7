package shrink

import (
	"bytes"
	"testing"
)

func TestJoinsNearSegmentsOnly(t *testing.T) {
	const producers = "\x00\x21\x09producers\x01\x08language\x01\x02Go\x08go1.26.0"
	module := func(section string) []byte {
		return []byte("\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01" + "\x0b" + string(rune(len(section))) + section + producers)
	}
	// The addresses are 64, which needs a second byte for its sign, 4096 and 68.
	cut := module("\x03" + "\x00\x41\xc0\x00\x0b\x02ab" + "\x00\x41\x80\x20\x0b\x01d" + "\x00\x41\xc4\x00\x0b\x01c")
	want := module("\x02" + "\x00\x41\xc0\x00\x0b\x05ab\x00\x00c" + "\x00\x41\x80\x20\x0b\x01d")
	if got := Module(cut); !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	unusual := [][]byte{
		module("\x02" + "\x00\x41\x04\x0b\x02ab" + "\x00\x41\x05\x0b\x01c"), // overlapping
		module("\x02" + "\x00\x41\x04\x0b\x02ab" + "\x00\x41\x45\x0b\x01c"), // negative
		module("\x01\x01\x02ab"), // passive
	}
	for end := range len(cut) - len(producers) {
		unusual = append(unusual, cut[:end])
	}
	for _, m := range unusual {
		if got := Module(m); !bytes.Equal(got, m) {
			t.Errorf("%q became %q", m, got)
		}
	}
}
