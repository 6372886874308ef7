// Package cache shares a device's compiled programs among its kernels, and keeps
// some that no kernel uses, in case they are compiled again.
package cache

import (
	"slices"
	"sync"
)

// maxIdle is how many programs that nobody uses stay compiled.
const maxIdle = 64

// Program is what a Cache holds.
type Program interface {
	comparable
	// Free is called when the program leaves the cache with no user.
	Free()
}

// Cache counts the users of each program. The zero value is empty, and its methods
// may be called from any goroutine.
type Cache[K comparable, P Program] struct {
	mu     sync.Mutex
	byKey  map[K]P
	users  map[P]int
	idle   []entry[K, P] // least recently used first
	closed bool
}

type entry[K, P comparable] struct {
	key     K
	program P
}

// Get returns the program for a key, with one more user, if fresh says that it still serves.
func (c *Cache[K, P]) Get(key K, fresh func(P) bool) (p P, ok bool) {
	c.mu.Lock()
	p, ok = c.byKey[key]
	c.mu.Unlock()
	if !ok || !fresh(p) {
		return p, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey[key] != p {
		return p, false
	}
	if c.users[p]++; c.users[p] == 1 {
		c.idle = slices.DeleteFunc(c.idle, func(e entry[K, P]) bool { return e.program == p })
	}
	return p, true
}

// Add takes a new program, which has one user.
func (c *Cache[K, P]) Add(key K, p P) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil {
		c.byKey, c.users = map[K]P{}, map[P]int{}
	}
	if !c.closed {
		c.byKey[key], c.users[p] = p, 1
	}
}

// Drop takes a user from a program, and frees the one that has been idle longest if
// there are too many.
func (c *Cache[K, P]) Drop(key K, p P) {
	c.mu.Lock()
	if c.users[p] > 1 {
		c.users[p]--
	} else if delete(c.users, p); !c.closed {
		c.idle = append(c.idle, entry[K, P]{key, p})
	}
	if len(c.idle) > maxIdle {
		defer c.removeAt(0).Free()
	}
	c.mu.Unlock()
}

// Evict frees the programs that nobody uses and that match.
func (c *Cache[K, P]) Evict(match func(P) bool) {
	c.mu.Lock()
	idle := slices.Clone(c.idle)
	c.mu.Unlock()
	for _, e := range idle {
		if match(e.program) && c.remove(e) {
			e.program.Free()
		}
	}
}

// remove takes a program out of the cache, and reports whether it was still idle.
func (c *Cache[K, P]) remove(e entry[K, P]) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.Index(c.idle, e)
	if i >= 0 {
		c.removeAt(i)
	}
	return i >= 0
}

// removeAt is for the holder of mu.
func (c *Cache[K, P]) removeAt(i int) P {
	e := c.idle[i]
	if c.idle = slices.Delete(c.idle, i, i+1); c.byKey[e.key] == e.program {
		delete(c.byKey, e.key)
	}
	return e.program
}

// Forget empties the cache of a device that has been closed, and keeps it empty.
func (c *Cache[K, P]) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byKey, c.users, c.idle, c.closed = nil, nil, nil, true
}
