package diskcache

import (
	"maps"
	"sync"
	"sync/atomic"
)

// Binaries is the driver.BinaryCache of one program. It answers from a saved kernel
// or from the folder, and keeps all that passes through it, for saving.
type Binaries struct {
	Dir   string // "" for none
	Hits  *atomic.Uint64
	Log   func(level int, message string)
	Saved map[string]string // by Name; it is never changed, only replaced
	mu    sync.Mutex        // guards Saved once the driver has it
}

// Get returns the binary for a driver's key, or nil.
func (b *Binaries) Get(key string) (binary []byte) {
	name := Name(key)
	if saved, ok := b.All()[name]; ok {
		return []byte(saved)
	}
	if b.Dir != "" {
		binary = Get(b.Dir, name)
	}
	if binary != nil {
		b.Hits.Add(1)
		b.keep(name, binary)
	}
	return binary
}

// Put keeps a binary.
func (b *Binaries) Put(key string, binary []byte) {
	name := Name(key)
	if b.keep(name, binary); b.Dir != "" {
		if err := Put(b.Dir, name, binary); err != nil {
			b.Log(0, "the compiled shader was not cached: "+err.Error())
		}
	}
}

func (b *Binaries) keep(name string, binary []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := map[string]string{}
	maps.Copy(all, b.Saved)
	all[name], b.Saved = string(binary), all
}

// All returns the binaries so far, by Name.
func (b *Binaries) All() map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Saved
}
