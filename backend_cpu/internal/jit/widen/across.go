package widen

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

func (w *widener) vote(s *flow.Vote) {
	w.define(s.Result, w.bitsOf(w.among(w.mask.parts, s.Cond, true)))
}

func (w *widener) share(s *flow.Share) {
	for part, r := range w.partsOf(s.Value) {
		if w.mask.parts != nil && s.Value != s.Otherwise {
			r = w.result(true, lir.Instr{Op: lir.Select, A: w.mask.parts[part], B: r, C: w.partsOf(s.Otherwise)[part]})
		}
		w.transfer(lir.Store, lir.Instr{Size: 4, A: w.base(flow.Own)}, 4*(s.At+part*w.Lanes), r)
	}
	w.define(s.Result, w.scalar(lir.Const, lir.None, int32(s.At)))
}
