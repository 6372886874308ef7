package engine

import (
	"encoding/binary"
	"slices"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
)

// maxCachedGroups bounds the bind groups of a device. A program that binds a
// new view on every run would otherwise keep one for each.
const maxCachedGroups = 1024

// layout is the layout of a pipeline's bind group.
type layout struct {
	id       binding.ID
	samplers int
	// recent spares most dispatches, ping-pong included, a look in the map.
	recent [2]*group
}

// group is a cached bind group.
type group struct {
	id      binding.ID // zero once it has left the cache
	layout  binding.ID
	entries []binding.Entry
	key     string

	newer, older *group
}

// groupCache keeps the most recently used bind groups.
type groupCache struct {
	byKey map[string]*group
	head  group              // of a circular list; head.older is the newest
	users map[binding.ID]int // how many entries and layouts name each object
	key   []byte

	samplers int // at least as many as the groups hold, under quirk.FewSamplers
}

func (c *groupCache) init() {
	c.byKey, c.users = map[string]*group{}, map[binding.ID]int{}
	c.head.newer, c.head.older = &c.head, &c.head
}

// find returns the group with these entries. If there is none, add must follow.
func (c *groupCache) find(l *layout, entries []binding.Entry) *group {
	for _, g := range &l.recent {
		if g != nil && g.id != 0 && slices.Equal(g.entries, entries) {
			c.touch(g)
			return g
		}
	}
	c.key = binary.LittleEndian.AppendUint32(c.key[:0], uint32(l.id))
	for _, e := range entries {
		c.key = binary.AppendUvarint(c.key, uint64(e.Object))
		c.key = binary.AppendUvarint(c.key, uint64(e.Offset))
		c.key = binary.AppendUvarint(c.key, uint64(e.Size))
	}
	g := c.byKey[string(c.key)]
	if g != nil {
		c.touch(g)
		l.recent = [2]*group{g, l.recent[0]}
	}
	return g
}

// add enters the group that find has just missed. It returns the group that had
// to make room, or zero.
func (c *groupCache) add(id binding.ID, l *layout, entries []binding.Entry) (evicted binding.ID) {
	if len(c.byKey) == maxCachedGroups {
		evicted = c.remove(c.head.newer)
	}
	g := &group{id: id, layout: l.id, entries: slices.Clone(entries), key: string(c.key)}
	c.byKey[g.key] = g
	c.link(g)
	c.count(g, 1)
	l.recent = [2]*group{g, l.recent[0]}
	return evicted
}

// dropUsers removes the groups that use any of the objects, and returns them.
func (c *groupCache) dropUsers(objects []binding.ID) []binding.ID {
	var dropped []binding.ID
	for _, object := range objects {
		for g := c.head.older; c.users[object] > 0; {
			next := g.older
			if g.layout == object || slices.ContainsFunc(g.entries, func(e binding.Entry) bool { return e.Object == object }) {
				dropped = append(dropped, c.remove(g))
			}
			g = next
		}
	}
	return dropped
}

// dropAll removes every group, and returns them.
func (c *groupCache) dropAll() (dropped []binding.ID) {
	for len(c.byKey) > 0 {
		dropped = append(dropped, c.remove(c.head.older))
	}
	return dropped
}

func (c *groupCache) remove(g *group) binding.ID {
	id := g.id
	delete(c.byKey, g.key)
	g.unlink()
	c.count(g, -1)
	*g = group{}
	return id
}

func (c *groupCache) count(g *group, change int) {
	add := func(object binding.ID) {
		if c.users[object] += change; c.users[object] == 0 {
			delete(c.users, object)
		}
	}
	add(g.layout)
	for _, e := range g.entries {
		add(e.Object)
	}
}

func (c *groupCache) touch(g *group) {
	if c.head.older != g {
		g.unlink()
		c.link(g)
	}
}

func (c *groupCache) link(g *group) {
	g.newer, g.older = &c.head, c.head.older
	g.newer.older, g.older.newer = g, g
}

func (g *group) unlink() { g.newer.older, g.older.newer = g.older, g.newer }
