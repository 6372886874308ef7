// These are the names that a fragment of Go in the documentation may use without
// declaring them. The test adds the imports.
package docs

type (
	Particle  struct{ X, Y float32 }
	NbodyArgs struct {
		Bodies *compute.Buffer[Particle]
		Dt     float32
	}
)

var (
	ctx              context.Context
	err              error
	dev              *compute.Device
	k, kernel        *compute.Kernel
	args             compute.Args
	x, y             *compute.Buffer[float32]
	counts           *compute.Buffer[uint32]
	bodies           *compute.Buffer[Particle]
	im               *compute.Image
	photo            image.Image
	xs               []float32
	particles        []Particle
	n, width, height int
	source, url      string
	mux              *http.ServeMux
)

func CompileNbody(context.Context, *compute.Device) (interface{ Run(int, NbodyArgs) error }, error)
