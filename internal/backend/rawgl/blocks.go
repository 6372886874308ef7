//go:build cgo && !darwin

package rawgl

import "github.com/go-gl/gl/v4.3-core/gl"

// A Block is an active storage or uniform block, as the driver lays it out.
type Block struct {
	Name    string
	Storage bool
	Binding int
	// Size counts an unsized last array as one element.
	Size    int
	Members []Member
}

// A Member is an active variable of a block. OpenGL lists scalars, vectors,
// matrices and arrays of them, under names such as "s[0].v[0]". Of a storage
// block's outermost array of structs or arrays it lists element 0 only.
type Member struct {
	Name string
	// Type is an OpenGL constant such as gl.FLOAT_VEC3.
	Type                      uint32
	Offset                    int
	ArraySize                 int
	ArrayStride, MatrixStride int
	RowMajor                  bool
	// TopLevelArrayStride is 0 in a uniform block.
	TopLevelArrayStride int
}

// Blocks returns the program's storage blocks and then its uniform blocks.
func (p *Program) Blocks() (blocks []Block, err error) {
	err = p.c.Do(func() {
		blocks = append(p.blocks(gl.SHADER_STORAGE_BLOCK, gl.BUFFER_VARIABLE), p.blocks(gl.UNIFORM_BLOCK, gl.UNIFORM)...)
	})
	return blocks, err
}

func (p *Program) blocks(blockKind, memberKind uint32) []Block {
	var blocks []Block
	for _, r := range p.resources(blockKind) {
		blocks = append(blocks, Block{
			Name:    r.name(),
			Storage: blockKind == gl.SHADER_STORAGE_BLOCK,
			Binding: r.get(gl.BUFFER_BINDING),
			Size:    r.get(gl.BUFFER_DATA_SIZE),
		})
	}
	for _, r := range p.resources(memberKind) {
		index := r.get(gl.BLOCK_INDEX)
		if index < 0 {
			continue // a plain uniform
		}
		m := Member{
			Name:         r.name(),
			Type:         uint32(r.get(gl.TYPE)),
			Offset:       r.get(gl.OFFSET),
			ArraySize:    r.get(gl.ARRAY_SIZE),
			ArrayStride:  r.get(gl.ARRAY_STRIDE),
			MatrixStride: r.get(gl.MATRIX_STRIDE),
			RowMajor:     r.get(gl.IS_ROW_MAJOR) != 0,
		}
		if blocks[index].Storage {
			m.TopLevelArrayStride = r.get(gl.TOP_LEVEL_ARRAY_STRIDE)
		}
		blocks[index].Members = append(blocks[index].Members, m)
	}
	return blocks
}

// A resource is an entry of one of a program's interfaces.
type resource struct{ program, kind, index uint32 }

func (p *Program) resources(kind uint32) []resource {
	var n int32
	gl.GetProgramInterfaceiv(p.ID, kind, gl.ACTIVE_RESOURCES, &n)
	list := make([]resource, n)
	for i := range list {
		list[i] = resource{p.ID, kind, uint32(i)}
	}
	return list
}

func (r resource) get(property uint32) int {
	var v int32
	gl.GetProgramResourceiv(r.program, r.kind, r.index, 1, &property, 1, nil, &v)
	return int(v)
}

func (r resource) name() string {
	name := make([]byte, r.get(gl.NAME_LENGTH)+1)
	var n int32
	gl.GetProgramResourceName(r.program, r.kind, r.index, int32(len(name)), &n, &name[0])
	return string(name[:n])
}
