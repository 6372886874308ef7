package vm

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// checkTeam reports a load, store or product of cooperative matrices that is against the rules of its tree.Team.
func (c *compiler) checkTeam(e *tree.Call, args [][]reg) {
	team := e.Func.Team
	if c.mode == Unchecked || team.Lanes == 0 {
		return
	}
	c.emit(func(w *wave) {
		eachCluster(w.active, lane(team.Lanes), func(lanes []lane) {
			if len(lanes) < team.Lanes {
				if f := w.report(diag.DivergentBarrier, e.At, lanes[0]); f != nil {
					f.Message = fmt.Sprintf("only %d of the %d invocations that hold the matrix reach %s; let all of them reach it, or none", len(lanes), team.Lanes, e.Func.Name)
				}
			}
			for i, p := range e.Func.Params {
				if p.Type.Class == tree.Scalar {
					w.checkAgreed(e, p, args[i][0], lanes)
				}
			}
		})
	})
}

// checkAgreed checks one of the numbers that say where a matrix lies.
func (w *wave) checkAgreed(e *tree.Call, p *tree.Var, arg reg, lanes []lane) {
	first, step, message := w.get(arg, lanes[0]), uint64(e.Func.Team.Step), ""
	if other := slices.IndexFunc(lanes, func(l lane) bool { return w.get(arg, l) != first }); other >= 0 {
		message = fmt.Sprintf("is %d here and %d in another invocation that holds the matrix; give them all one", first, w.get(arg, lanes[other]))
	} else if p.Immutable && first%step != 0 {
		message = fmt.Sprintf("is %d, and Vulkan wants each line of the matrix aligned; make it a multiple of %d", first, step)
	} else {
		return
	}
	if f := w.report(diag.OutOfDomain, e.At, lanes[0]); f != nil {
		f.Message = "the " + p.Name + " of " + e.Func.Name + " " + message
	}
}
