package texture

import (
	"math"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// faces holds, for each face of a cube, the directions of s, of t and of its
// centre (table 8.19).
var faces = [cubeFaces][3][3]float32{
	{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}},
	{{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
	{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
	{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
	{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
	{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
}

func dot(a, b [3]float32) float32 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// faceOf returns the face that a direction points at. In a tie, z wins, then y.
func faceOf(d [3]float32) int {
	best := 0
	for face := range faces {
		if dot(faces[face][2], d) >= dot(faces[best][2], d) {
			best = face
		}
	}
	return best
}

// onFace returns where a direction meets a face, from 0 to 1.
func onFace(face int, d [3]float32) [3]float32 {
	f := &faces[face]
	major := dot(f[2], d)
	return [3]float32{(dot(f[0], d)/major + 1) / 2, (dot(f[1], d)/major + 1) / 2}
}

// faceGradient returns how onFace changes as the direction p changes by d.
func faceGradient(p, d [3]float32) (g [3]float32) {
	f := &faces[faceOf(p)]
	major := dot(f[2], p)
	for axis := range 2 {
		g[axis] = (dot(f[axis], d)*major - dot(f[axis], p)*dot(f[2], d)) / (2 * major * major)
	}
	return g
}

// cubeTexel returns a texel that may be just past the edge of its face, and is
// then on the next face (section 8.13.1).
func cubeTexel(level *Level, at [3]int) texel.Value {
	size := level.Size[0]
	x, y := min(max(at[0], 0), size-1), min(max(at[1], 0), size-1)
	switch {
	case x == at[0] && y == at[1]:
		return level.Load(at)
	case x != at[0] && y != at[1]:
		return cubeCorner(level, at, x, y)
	}
	// In units of half a texel, fold the centre of the texel over the edge.
	f := &faces[at[2]%cubeFaces]
	s, t := min(max(2*at[0]+1-size, -size), size), min(max(2*at[1]+1-size, -size), size)
	var d [3]float32
	for axis := range d {
		d[axis] = f[0][axis]*float32(s) + f[1][axis]*float32(t) + f[2][axis]*float32(size-1)
	}
	face := faceOf(d)
	p := onFace(face, d)
	return level.Load([3]int{floor(p[0] * float32(size)), floor(p[1] * float32(size)), at[2] - at[2]%cubeFaces + face})
}

// cubeCorner makes up the fourth texel at a corner as the mean of the other three.
func cubeCorner(level *Level, at [3]int, x, y int) texel.Value {
	v := level.Load([3]int{x, y, at[2]})
	if level.format.Kind() != tree.Float {
		return v
	}
	a, b := cubeTexel(level, [3]int{x, at[1], at[2]}), cubeTexel(level, [3]int{at[0], y, at[2]})
	for c := range v {
		v[c] = math.Float32bits((v.Float(c) + a.Float(c) + b.Float(c)) / 3)
	}
	return v
}
