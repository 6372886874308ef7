package portable

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// pair joins a product of floats to the sum or difference that alone reads it, which saves a pass over a row.
// The two become an FMA that rounds twice, and is marked by having the second operation as its Test.
// With Not, the product is what is subtracted.
func pair(p *lir.Program) {
	uses := map[lir.Reg]int{}
	for i := range p.Code {
		in := &p.Code[i]
		for _, r := range [...]lir.Reg{in.Dst, in.A, in.B, in.C} {
			if p.IsVector(r) {
				uses[r]++
			}
		}
	}
	const reach, gone = 8, lir.Op(0)
	for i := range p.Code {
		product := &p.Code[i]
		if product.Op != lir.MulF || product.Size == 8 || uses[product.Dst] != 2 {
			continue
		}
		for j := i + 1; j < min(i+reach, len(p.Code)) && p.Code[j].Op < lir.Mark; j++ {
			in := &p.Code[j]
			if (in.Op == lir.AddF || in.Op == lir.SubF) && in.Size != 8 && (in.A == product.Dst || in.B == product.Dst) {
				if in.Not, in.C = in.B == product.Dst, in.B; in.Not {
					in.C = in.A
				}
				in.Op, in.Test, in.A, in.B, product.Op = lir.FMA, in.Op, product.A, product.B, gone
				break
			}
			if in.Dst == product.A || in.Dst == product.B {
				break
			}
		}
	}
	p.Code = slices.DeleteFunc(p.Code, func(in lir.Instr) bool { return in.Op == gone })
}
