package product

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A method is a kernel, with all that decides the order of its sums. It is the same for every piece of a problem.
type method struct {
	span   int // the terms in a part of a sum
	run    int // those that are added up before the total is stored
	inner  int // Row or Col, whichever neighbouring threads have
	rows   int // a piece has a multiple of so many
	launch func(p *Problem)
}

// vectors is the most columns that the kernels for vectors take.
const vectors = 4

// methodFor may transpose the problem, or rearrange its axes.
func methodFor(j *job.Job, p *Problem) method {
	if p.ones() {
		return byRows(j, p)
	}
	thin, long := min(p.Shape[Row], p.Shape[Col]), max(p.Shape[Row], p.Shape[Col])
	// Tiles would be nearly empty. A processor's are smaller.
	tiny := long <= 2*vectors && (!j.Processor || p.matrices() > 1 && p.Shape[Term] < 2*job.Lanes)
	if thin > vectors && !tiny {
		if p.suitsUnits(j) {
			return byUnits(j, p)
		}
		return choose(j.Processor || p.Sum != Float32, byPanels, byTiles)(j, p)
	}
	if p.Shape[Col] > p.Shape[Row] {
		p.transpose()
	}
	// A processor's panels serve a few vectors as well, unless they must turn a long matrix round.
	dots := p.Shape[Term] >= 2*job.Lanes && p.A.Steps[Term] == 1 && p.B.Steps[Term] == 1
	if j.Processor && thin > 1 && !tiny && !dots {
		return byPanels(j, p)
	}
	if thin > vectors {
		p.intoBatch(Col)
	}
	return byRows(j, p)
}

// byRows multiplies a matrix by a few vectors. It cuts the rows into parts where they alone
// would leave the device idle, or a thread with too many rounds.
func byRows(j *job.Job, p *Problem) method {
	const fewestRounds, mostRounds = 32, 1024
	along := p.along(&p.A, Row)
	wide := !j.Processor && p.wide(&p.A, choose(along, Term, Row))
	perRow, perCol := choose(wide && !along, 4, 1), choose(wide && along, 4, 1)
	cols := p.Shape[Term] / perCol
	// The vectors come from the cache. Where they are more bytes than the row, a thread reads them for several rows.
	hold := choose(!j.Processor && wide && along && 4*p.Shape[Col] > p.A.Size && p.Shape[Row] >= 4, 4, 1)
	dots := hold*p.Shape[Col] > 1
	teams := func(p *Problem) int { return p.matrices() * ceilDiv(p.Shape[Row], perRow*hold) }

	// On a processor, a vector lies along whatever is adjacent in memory, unless that is a short row.
	team, rounds := choose(along && cols >= 2*job.Lanes, job.Lanes, 1), 2*fewestRounds
	if !j.Processor {
		team = min(job.PowerOfTwo(ceilDiv(cols, 8)), job.Threads)
		if !along {
			team = min(team, job.Threads/min(job.PowerOfTwo(p.Shape[Row]/perRow), 32))
		}
		groups := ceilDiv(teams(p), job.Threads/team)
		rounds = min(max(cols/team/ceilDiv(2*job.Busy, groups), fewestRounds), mostRounds)
	}
	span := team * rounds
	if span < cols && cols < 2*span {
		span = cols
	}
	span = min(span*perCol, capacity(j, max(p.A.Size, p.B.Size))/perRow)

	return method{span: span, run: span, inner: Row, rows: perRow, launch: func(p *Problem) {
		l := p.launcher(j, span, "matvec.comp")
		l.number("VECTORS", p.Shape[Col])
		if j.Processor {
			mingled := team == 1 && len(p.Shape) > Batch && p.Shape[Row] < job.Lanes
			l.File, l.Threads = "matvec_cpu.comp", job.Lanes
			l.flag("TOGETHER", team > 1)
			l.flag("MINGLED", mingled)
			l.bind(&p.A, left, choose(team > 1, Term, Row), false)
			l.bind(&p.B, right, Term, false)
			l.bind(&p.C, result, Row, false)
			l.launch(compute.Groups(ceilDiv(choose(mingled, teams(p), p.Shape[Row]), job.Lanes), l.parts, choose(mingled, 1, p.matrices())), p.Beta)
			return
		}
		l.args["spread"] = bits.Len(uint(team - 1))
		l.flag("COLUMN_MAJOR", !along)
		l.flag("DOTS", dots)
		l.number("HOLD", hold)
		l.bind(&p.A, left, choose(along, Term, Row), wide)
		l.bind(&p.B, right, Term, perCol > 1 && !p.ones() && p.wide(&p.B, Term))
		l.bind(&p.C, result, Row, perRow > 1 && p.C.Element == Float32 && p.wide(&p.C, Row))
		l.launch(compute.Groups(ceilDiv(teams(p), job.Threads/team), l.parts, 1), p.Beta)
	}}
}

// rowMajor transposes the problem if that brings a row of C closer together in memory.
func (p *Problem) rowMajor() {
	if abs(p.C.Steps[Row]) < abs(p.C.Steps[Col]) {
		p.transpose()
	}
}

// tilingFor returns the tiles for a GPU, and how many parts of each sum would keep it busy.
func tilingFor(j *job.Job, p *Problem) (t job.Tiling, parts int) {
	const narrowest, shortest = 16, 128 // side of a tile; part of a sum for a small one
	m, n, k := p.Shape[Row], p.Shape[Col], p.Shape[Term]
	groups := func(t job.Tiling) int { return p.matrices() * ceilDiv(m, t.TileM) * ceilDiv(n, t.TileN) }
	if t = j.Large; min(m, n) > t.TileM/2 {
		if !p.bare() { // guards need registers too
			t.HoldM, t.HoldN = min(t.HoldM, t.HoldN), min(t.HoldM, t.HoldN)
		}
		if count := groups(t); count >= j.ManyTiles {
			// A GPU runs about two on each multiprocessor at once, so a few more than one each would leave much of it idle.
			return t, choose(count > job.Busy/7 && count < job.Busy/5 && k >= 16*shortest, 2, 1)
		}
		// A large tile has so many totals to store that its sums must be long.
		if parts = min(job.Busy/4/groups(t), k/(2*shortest)); k >= 4*max(m, n) && parts*groups(t) >= j.ManyTiles {
			return t, parts
		}
	}
	t = j.Small
	t.TileM, t.TileN = min(max(job.PowerOfTwo(m), narrowest), t.TileM), min(max(job.PowerOfTwo(n), narrowest), t.TileN)
	switch {
	case t.TileM == narrowest && n > t.TileN:
		t.TileN *= 2
	case t.TileN == narrowest && m > t.TileM:
		t.TileM *= 2
	case t == j.Small && groups(t) >= job.Busy/16 && groups(t) < job.Busy/8 && k < 8*shortest:
		t.TileM /= 2 // which fills the device with no second launch
	}
	if groups(t) >= choose(k < 8*shortest, job.Busy/8, job.Busy/4) {
		return t, 1
	}
	return t, max(min(job.Busy/2/groups(t), k/shortest), 1)
}

// byTiles is for float sums on a GPU.
func byTiles(j *job.Job, p *Problem) method {
	p.rowMajor()
	t, parts := tilingFor(j, p)
	m := p.inTiles(j, t, parts)
	// Every tiling adds a result's terms in order, but a driver may round an epilogue's arithmetic differently in each.
	if t != j.Large || !j.Measures || p.Finish != nil || p.Alpha != 1 || p.Beta != 0 || float64(p.results())*float64(p.Shape[Term]) < j.Worthwhile {
		return m
	}
	ways := slices.DeleteFunc(slices.Clone(rivals), func(rival job.Tiling) bool { return rival == t })
	ways = slices.Insert(ways, 0, t)
	whole := p.clone() // whose strides decide the kernels of all its pieces
	m.launch = func(p *Problem) {
		j.Choose(p.describe(t), len(ways), func(way int) { whole.inTiles(j, ways[way], parts).launch(p) })
	}
	return m
}

// rivals are the tilings that may beat the Plan's Large one. Change describe's first word with them.
var rivals = []job.Tiling{
	{TileM: 128, TileN: 128, HoldM: 8, HoldN: 8, Depth: 8}, {TileM: 128, TileN: 128, HoldM: 16, HoldN: 8, Depth: 8},
	{TileM: 128, TileN: 128, HoldM: 8, HoldN: 16, Depth: 8}, {TileM: 128, TileN: 64, HoldM: 8, HoldN: 8, Depth: 8},
	{TileM: 128, TileN: 96, HoldM: 8, HoldN: 12, Depth: 8},
}

// describe returns all that decides which tiling suits a problem best, if the first to be tried is t.
func (p *Problem) describe(t job.Tiling) string {
	text := append(make([]byte, 0, 128), "tiles-1 "+p.A.GLSL+" "+p.B.GLSL...)
	for _, n := range slices.Concat([]int{t.HoldM, t.HoldN, p.A.At % 4, p.B.At % 4}, p.Shape, p.A.Steps, p.B.Steps, p.C.Steps) {
		text = strconv.AppendInt(append(text, ' '), int64(n), 10)
	}
	return string(text)
}

// inTiles is byTiles with one tiling.
func (p *Problem) inTiles(j *job.Job, t job.Tiling, parts int) method {
	return p.tiled(j, t.TileM, t.TileN, t.Depth, parts, func(l *launcher, innerA, innerB int) {
		p := l.p
		l.dense = len(p.Shape) == Batch && l.parts == 1 && p.Finish == nil &&
			p.dense(&p.A, innerA, Row+Term-innerA) && p.dense(&p.B, innerB, Col+Term-innerB) && p.dense(&p.C, Col, Row)
		l.flag("DENSE", l.dense)
		l.number("TILE_M", t.TileM/4)
		l.number("TILE_N", t.TileN/4)
		l.number("HOLD_M", t.HoldM/4)
		l.number("HOLD_N", t.HoldN/4)
		l.bind(&p.A, left, innerA, p.wide(&p.A, innerA))
		l.bind(&p.B, right, innerB, p.wide(&p.B, innerB))
	})
}

// tiled is the method of a kernel with a workgroup for each tile and part. Prepare binds A and B, and gives what else is the kernel's own.
func (p *Problem) tiled(j *job.Job, tileM, tileN, depth, parts int, prepare func(l *launcher, innerA, innerB int)) method {
	span := roundUp(ceilDiv(p.Shape[Term], parts), 64)
	alongA, alongB := p.along(&p.A, Row), p.along(&p.B, Col)
	return method{span: span, run: j.Terms, inner: Col, rows: 1, launch: func(p *Problem) {
		m, n, k := p.Shape[Row], p.Shape[Col], p.Shape[Term]
		l := p.launcher(j, span, "matmul.comp")
		l.Bare = p.bare()
		l.Macros = job.Macros{"DEPTH": depth, "A_ALONG": alongA, "B_ALONG": alongB, "EXACT": m%tileM == 0 && n%tileN == 0 && k%depth == 0}
		prepare(l, choose(alongA, Term, Row), choose(alongB, Term, Col))
		l.bind(&p.C, result, Col, p.C.Element == Float32 && p.wide(&p.C, Col))
		for from, to := range j.Ranges(min(span, k), j.Terms) {
			l.args["from"], l.args["to"], l.adds = from, to, l.adds || from > 0
			l.launch(compute.Groups(ceilDiv(m, tileM)*ceilDiv(n, tileN), p.matrices(), l.parts), choose(from == 0, p.Beta, 1))
		}
	}}
}

// bare reports whether the tiles' kernel can do without guards, which cost it dearly.
func (p *Problem) bare() bool { return p.Finish == nil || p.Finish.Kernel.Bare }

// dense reports whether an operand is floats that follow each other from the start of its buffer.
func (p *Problem) dense(o *Operand, inner, outer int) bool {
	return o.Element == Float32 && o.At == 0 && o.Steps[inner] == 1 && o.Steps[outer] == p.Shape[inner]
}

// byPanels is for processors, and for any sums but floats.
func byPanels(j *job.Job, p *Problem) method {
	const (
		mostTotals = 1 << 18 // which fit the cache, and are tiles for many cores
		little     = 1 << 18 // multiplications, which the CPU device does in the time of a few launches
	)
	p.rowMajor()
	if p.Shape[Col] <= job.Lanes/2 && p.Shape[Row] >= job.Lanes { // its rows would leave most lanes idle
		p.transpose()
	}
	span := roundUp(ceilDiv(p.Shape[Term], max(mostTotals/p.results(), 1)), j.Terms)
	if j.Processor && !j.Driver && p.Shape[Term] <= little/p.results() {
		span = roundUp(p.Shape[Term], j.Terms)
	}
	return method{span: span, run: j.Terms, inner: Col, rows: 1, launch: func(p *Problem) { p.launchPanels(j, span) }}
}

func (p *Problem) launchPanels(j *job.Job, span int) {
	m, n, k := p.Shape[Row], p.Shape[Col], p.Shape[Term]
	size, holdM, holdN, few := job.Lanes, choose(m > 2, 4, 2), 1, k < job.Lanes
	depth, sums, tallest := 64, 8192/p.Sum.Size, choose(few, 8, 64) // a panel and a tile together take at most 16 KiB
	switch {
	case !j.Processor:
		size, depth, tallest = 64, 16, 16
	case j.Driver && p.Sum == Float32: // each load takes long, so it must serve more products
		size, holdM, holdN = job.Lanes/2, 4, 4
	case j.Driver: // emulated arithmetic is slow to compile
		size, holdM, tallest = job.Lanes/2, 2, 16
	}
	l := p.launcher(j, span, "matmul_cpu.comp")
	// A tall tile pays for copying its panels, and a wide one reads and stores long runs.
	// That must leave tiles for the other cores, and loop rounds for its terms.
	cores := ceilDiv(choose(j.Processor, j.Cores, job.Busy), p.matrices()*l.parts)
	strip := holdN * size
	across := ceilDiv(n, strip)
	height := min(ceilDiv(ceilDiv(m, holdM), ceilDiv(cores, across))*holdM, tallest)
	strips := min(sums/height/strip, max(across*ceilDiv(m, height)/(4*cores), 1))
	limited := j.Budgeted || !j.Processor
	width := strip * choose(limited, 1, strips)

	along := !j.Driver && !few && p.B.Steps[Term] == 1 && p.B.Steps[Col] != 1
	l.Threads, l.adds = size, l.adds || p.Finish == nil
	l.number("HOLD_M", holdM)
	l.number("HOLD_N", holdN)
	l.number("DEPTH", depth)
	l.number("SUMS", sums)
	l.flag("B_ALONG", along)
	l.bind(&p.A, left, anyAxis, false)
	l.bind(&p.B, right, choose(along, Term, Col), false)
	l.bind(&p.C, result, Col, false)
	l.args["tile"] = [2]uint32{uint32(height), uint32(width)}
	const runs = 64 // in one launch
	for from, to := range j.Ranges(min(span, k), choose(limited, 1, runs)*j.Terms) {
		l.args["runs"] = [3]uint32{uint32(from), uint32(to), uint32(j.Terms)}
		l.launch(compute.Groups(ceilDiv(n, width), ceilDiv(m, height), p.matrices()*l.parts), p.Beta)
	}
}
