package product

import (
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// suitsUnits reports whether the device's matrix units can take a problem. They multiply only halves, so floats never go there.
func (p *Problem) suitsUnits(j *job.Job) bool {
	return j.Unit.Hold > 0 && p.A.Element == Half && p.B.Element == Half && p.Sum == Float32
}

// byUnits is byTiles on matrix units. On NVIDIA's, a large tile is 128 by 128 and a subgroup's part of it 64 by 64.
func byUnits(j *job.Job, p *Problem) method {
	const shortest = 256 // part of a sum
	p.rowMajor()
	u, parts := j.Unit, 1
	groups := func() int {
		return p.matrices() * ceilDiv(p.Shape[Row], 2*u.Hold*u.M) * ceilDiv(p.Shape[Col], 2*u.Hold*u.N)
	}
	if groups() < j.ManyTiles || p.Shape[Row] <= u.Hold*u.M || p.Shape[Col] <= u.Hold*u.N {
		u.Hold = 2
		parts = max(min(job.Busy/4/groups(), p.Shape[Term]/shortest), 1)
	}
	return p.tiled(j, 2*u.Hold*u.M, 2*u.Hold*u.N, job.UnitDepth, parts, func(l *launcher, innerA, innerB int) {
		p := l.p
		l.File, l.Threads = "matmul_units.comp", 4*j.Subgroup
		l.number("UNIT_M", u.M)
		l.number("UNIT_N", u.N)
		l.number("UNIT_K", u.K)
		l.number("HOLD", u.Hold)
		l.flag("A_EIGHTS", p.eights(j, &p.A, innerA))
		l.flag("B_EIGHTS", p.eights(j, &p.B, innerB))
		l.bind(&p.A, left, innerA, false)
		l.bind(&p.B, right, innerB, false)
	})
}

// eights is wide for runs of eight. A piece of a view that is not aligned starts only at a multiple of four.
func (p *Problem) eights(j *job.Job, o *Operand, axis int) bool {
	return p.inRuns(o, axis, 8) && (o.fits(j) || o.Data.ByteOffset()%driver.BindAlign == 0)
}
