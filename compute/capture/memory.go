package capture

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/shaders/layout"
)

// Memory is a stretch of a buffer, with the blocks that overlap in it.
type Memory struct {
	Data  []byte // its capacity is a multiple of eight
	Views []View
}

// View is where in a Memory a resource is bound. The shader can reach Reach bytes,
// which may be a little more than Size.
type View struct{ Resource, Offset, Size, Reach int }

// Memories returns fresh copies of what the blocks held before the launch. Those that
// overlapped do so again, and each keeps its offset from an aligned address.
func (l *Launch) Memories() (list []Memory) {
	var blocks []int
	for i, a := range l.Bound {
		if a != nil && l.Program.Resources[i].Kind.IsBlock() {
			blocks = append(blocks, i)
		}
	}
	slices.SortStableFunc(blocks, func(i, j int) int {
		return cmp.Or(cmp.Compare(l.Bound[i].Buffer, l.Bound[j].Buffer), cmp.Compare(l.Bound[i].Offset, l.Bound[j].Offset))
	})
	for len(blocks) > 0 {
		first := l.Bound[blocks[0]]
		m, start, end, room := Memory{}, first.Offset&^(driver.BindAlign-1), 0, 0
		for _, i := range blocks {
			a := l.Bound[i]
			if len(m.Views) > 0 && (a.Buffer == 0 || a.Buffer != first.Buffer || a.Offset-start >= int64(end)) {
				break
			}
			v := View{i, int(a.Offset - start), len(a.Before), int(params.Reach(&l.Program.Resources[i], int64(len(a.Before))))}
			m.Views, end, room = append(m.Views, v), max(end, v.Offset+v.Size), max(room, v.Offset+v.Size, v.Offset+v.Reach)
		}
		m.Data = make([]byte, end, layout.RoundUp(room, 8))
		for _, v := range m.Views {
			copy(m.Data[v.Offset:], l.Bound[v.Resource].Before)
		}
		list, blocks = append(list, m), blocks[len(m.Views):]
	}
	return list
}
