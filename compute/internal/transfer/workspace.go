package transfer

import (
	"context"
	"math/bits"
	"slices"
	"sync"
)

// workspaces are the buffers in which kernels keep what lasts for one dispatch. So all kernels can share them.
type workspaces struct {
	mu   sync.Mutex
	list []*workspace
}

type workspace struct {
	Span
	users int
}

// Workspace returns size bytes of such a buffer, which is freed once all its users have called release.
// Their sizes are powers of two, so together they take less than twice the largest.
func (d *Device) Workspace(ctx context.Context, size int64) (s Span, release func(), err error) {
	all := &d.workspaces
	all.mu.Lock()
	var w *workspace
	if i := slices.IndexFunc(all.list, func(w *workspace) bool { return w.Size >= size }); i >= 0 {
		w = all.list[i]
		w.users++
	}
	all.mu.Unlock()
	if w == nil {
		w = &workspace{users: 1}
		if w.Span, err = d.Temporary(ctx, min(1<<bits.Len64(uint64(size-1)), d.Info.Limits.StorageBytes&^3)); err != nil {
			return s, nil, err
		}
		all.mu.Lock()
		all.list = append(all.list, w)
		all.mu.Unlock()
	}
	return w.Cut(0, size), func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if w.users--; w.users == 0 {
			all.list = slices.DeleteFunc(all.list, func(other *workspace) bool { return other == w })
			w.Memory.Close()
		}
	}, nil
}
