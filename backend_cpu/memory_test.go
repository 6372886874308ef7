package backend_cpu

import (
	"testing"
	"testing/fstest"
)

func TestAContainersLimitBoundsTheMemory(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       int64
	}{
		{"memory.max", "1048576\n", 1 << 20},
		{"memory.max", "max\n", 8 << 20},
		{"memory/memory.limit_in_bytes", "2097152\n", 2 << 20},
		{"memory/memory.limit_in_bytes", "9223372036854771712\n", 8 << 20},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  8192 kB\n")}, "sys/fs/cgroup/" + c.file: {Data: []byte(c.text)}}
		if got := linuxMemory(root); got != c.want {
			t.Errorf("with %q in %s: %d, want %d", c.text, c.file, got, c.want)
		}
	}
}
