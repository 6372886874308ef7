//go:build cgo && !darwin

package device

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
	shader "github.com/tandem-gpu/tandem/shaders/resource"
)

type kernel struct {
	d                                   *Device
	code                                *shaders.Code
	program                             uint32
	storage, uniforms, images, textures []slot
}

// A slot joins a binding point to an index in a command's Bindings.
type slot struct {
	point    uint32
	resource int
	sampler  int // of a texture: the index of the binding that has its sampler
	stores   bool
}

// NewKernel implements driver.Device.
func (d *Device) NewKernel(ctx context.Context, desc driver.KernelDesc) (driver.Kernel, error) {
	code, err := desc.Program.GLSL(shaders.GLSLOptions{RobustAccess: d.can.robust && d.info.ChecksBuffers(), Extensions: d.info.Extensions, Quirks: d.info.Quirks})
	if err != nil {
		return nil, err
	}
	k := d.describeKernel(code, desc.Program.Resources)
	if err := k.build(ctx, desc.Binaries); err != nil {
		return nil, err
	}
	return k, nil
}

func (d *Device) describeKernel(code *shaders.Code, resources []shader.Resource) *kernel {
	k := &kernel{d: d, code: code}
	lists := map[shader.Role]*[]slot{
		shader.RoleStorage: &k.storage, shader.RoleUniform: &k.uniforms,
		shader.RoleImage: &k.images, shader.RoleTexture: &k.textures,
	}
	for _, s := range code.Slots {
		if list := lists[s.Role]; list != nil {
			*list = append(*list, slot{uint32(s.Binding), s.Resource, s.Resource, resources[s.Resource].Written})
		}
	}
	for _, s := range code.Slots {
		unit := slices.IndexFunc(k.textures, func(t slot) bool { return t.point == uint32(s.Binding) })
		if s.Role == shader.RoleSampler && unit >= 0 {
			k.textures[unit].sampler = s.Resource
		}
	}
	return k
}

// Code implements driver.Kernel.
func (k *kernel) Code() *shaders.Code { return k.code }

// Release implements driver.Kernel.
func (k *kernel) Release() {
	k.d.thread.Go(func() { k.d.free(object{gl.PROGRAM, k.program}) })
}

// build runs on the caller's goroutine, which also does the cache's file work.
func (k *kernel) build(ctx context.Context, cache driver.BinaryCache) error {
	d := k.d
	var key string
	var cached, fresh []byte
	keep := cache != nil && d.can.binaries
	if keep {
		key = strings.Join([]string{"gl", d.info.Vendor, d.info.Name, d.info.API.Text, k.code.Text}, "\n")
		cached = cache.Get(key)
	}
	err := d.await(ctx, func() error {
		if k.load(cached) {
			return nil
		}
		err := k.compile(keep)
		if err == nil && keep {
			fresh = k.binary()
		}
		return err
	})
	if err != nil {
		k.Release()
		return err
	}
	if fresh != nil {
		cache.Put(key, fresh)
	}
	return nil
}

// newProgram replaces the kernel's program with an empty one.
func (k *kernel) newProgram() {
	k.d.free(object{gl.PROGRAM, k.program})
	k.program = gl.CreateProgram()
	k.d.owned[object{gl.PROGRAM, k.program}] = struct{}{}
}

func (k *kernel) get(name uint32) int32 {
	var v int32
	gl.GetProgramiv(k.program, name, &v)
	return v
}

// A stored binary is OpenGL's number for its format, then the driver's bytes.
const formatSize = 4

// load reports whether the driver accepts a stored binary.
func (k *kernel) load(stored []byte) bool {
	if len(stored) <= formatSize {
		return false
	}
	formats := make([]int32, integer(gl.NUM_PROGRAM_BINARY_FORMATS))
	gl.GetIntegerv(gl.PROGRAM_BINARY_FORMATS, &formats[0])
	format := binary.LittleEndian.Uint32(stored)
	if !slices.Contains(formats, int32(format)) {
		return false
	}
	k.newProgram()
	gl.ProgramBinary(k.program, format, unsafe.Pointer(&stored[formatSize]), int32(len(stored)-formatSize))
	linked := k.get(gl.LINK_STATUS) == gl.TRUE
	return k.d.check("loading a program binary") == nil && linked
}

// maxStoredVariables bounds the members of buffer blocks in a program that is stored.
// OpenGL lists those of each element of an array in a struct, and Mesa takes a time
// that grows with their square to write a binary.
const maxStoredVariables = 2048

// binary returns the program in the form that load takes, or nil.
func (k *kernel) binary() []byte {
	var variables int32
	if gl.GetProgramInterfaceiv(k.program, gl.BUFFER_VARIABLE, gl.ACTIVE_RESOURCES, &variables); variables > maxStoredVariables {
		return nil
	}
	size := k.get(gl.PROGRAM_BINARY_LENGTH)
	if size <= 0 {
		return nil
	}
	stored := make([]byte, formatSize+size)
	var format uint32
	gl.GetProgramBinary(k.program, size, &size, &format, unsafe.Pointer(&stored[formatSize]))
	if k.d.check("saving a program binary") != nil {
		return nil
	}
	binary.LittleEndian.PutUint32(stored, format)
	return stored[:formatSize+size]
}

func (k *kernel) compile(retrievable bool) error {
	k.newProgram()
	if retrievable {
		gl.ProgramParameteri(k.program, gl.PROGRAM_BINARY_RETRIEVABLE_HINT, gl.TRUE)
	}
	stage := gl.CreateShader(gl.COMPUTE_SHADER)
	text, free := gl.Strs(k.code.Text + "\x00")
	gl.ShaderSource(stage, 1, text, nil)
	free()
	gl.CompileShader(stage)
	var compiled int32
	gl.GetShaderiv(stage, gl.COMPILE_STATUS, &compiled)
	var refusal error
	if compiled == gl.FALSE {
		refusal = refused(gl.GetShaderInfoLog, stage)
	} else {
		gl.AttachShader(k.program, stage)
		gl.LinkProgram(k.program)
		gl.DetachShader(k.program, stage)
		if k.get(gl.LINK_STATUS) == gl.FALSE {
			refusal = refused(gl.GetProgramInfoLog, k.program)
		}
	}
	gl.DeleteShader(stage)
	return cmp.Or(k.d.check("compiling a shader"), refusal)
}

// refused explains a failed compile or link from the driver's log.
func refused(getLog func(id uint32, size int32, length *int32, text *uint8), id uint32) error {
	text := make([]byte, 4<<10)
	var length int32
	getLog(id, int32(len(text)), &length, &text[0])
	log := strings.TrimSpace(string(text[:length]))
	// OpenGL has no code for a limit that only the driver's compiler can count.
	for _, sign := range []string{"too many", "too much", "too large", "too big", "exceed"} {
		if strings.Contains(strings.ToLower(log), sign) {
			return fmt.Errorf("%w: the OpenGL driver says: %s", driver.ErrLimit, log)
		}
	}
	return fmt.Errorf("the OpenGL driver refuses the generated code:\n%s", log)
}
