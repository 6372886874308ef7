//go:build cgo && !darwin

package glcontext

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// A Source is a device on which contexts can be made.
type Source struct {
	// System is "EGL" or "GLFW".
	System string
	// Handle tells the devices of a System apart, for the life of the process.
	Handle uintptr
	// Node is the device's file under /dev/dri, if the driver names one.
	Node string
	// Software is set when the window system calls the device a software one.
	Software bool

	create func(robustness) (*Context, error)
}

// A Context is an OpenGL 4.3 core context, current on the thread that made it.
type Context struct {
	// Vendor, Version and Extensions describe the window system, where it tells.
	Vendor, Version string
	Extensions      []string

	procAddress func(name string) unsafe.Pointer
	destroy     func()
}

// A UUID identifies a GPU across contexts and window systems.
type UUID [16]byte

// robustness is what a context is asked to guarantee. Drivers refuse to make
// a context with a guarantee that they lack, so each is tried in turn.
type robustness struct {
	access bool // out-of-range accesses stay within their buffer
	reset  bool // a GPU reset is reported
}

var robustnessOrder = []robustness{{true, true}, {true, false}, {false, false}}

// Open makes a context and makes it current. The caller is locked to its
// thread and stays so until Destroy.
func (s Source) Open() (c *Context, err error) {
	for _, r := range robustnessOrder {
		if c, err = s.create(r); err == nil {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	if err := loadFunctions(c.procAddress); err != nil {
		c.Destroy()
		return nil, err
	}
	return c, nil
}

// Plain returns a source whose contexts guarantee nothing.
func (s Source) Plain() Source {
	create := s.create
	s.create = func(robustness) (*Context, error) { return create(robustness{}) }
	return s
}

// Destroy releases the context from the calling thread and frees it.
func (c *Context) Destroy() { c.destroy() }

// Borrowed returns a source for a context that an application made and keeps.
// makeCurrent and release are called on the thread that uses the context.
func Borrowed(makeCurrent, release func()) Source {
	return Source{System: "application", create: func(robustness) (*Context, error) {
		if err := catch(makeCurrent); err != nil {
			return nil, fmt.Errorf("making the application's context current: %w", err)
		}
		return &Context{destroy: func() { _ = catch(release) }}, nil
	}}
}

// A System is one way to reach OpenGL devices.
type System struct {
	Name    string
	Sources func() ([]Source, error)
}

// Setting names the environment variable that forces one system.
const Setting = "TANDEM_GL_CONTEXT"

// Systems returns the systems to try, best first. EGL leads because it needs
// no display, and because GLFW belongs to the application if that uses it.
func Systems() ([]System, error) {
	egl, glfw := System{"EGL", eglSources}, System{"GLFW", glfwSources}
	switch v := os.Getenv(Setting); v {
	case "":
		return []System{egl, glfw}, nil
	case "egl":
		return []System{egl}, nil
	case "glfw":
		return []System{glfw}, nil
	default:
		return nil, fmt.Errorf("%s is %q; set it to egl or glfw, or leave it unset", Setting, v)
	}
}

var functions struct {
	sync.Mutex
	loaded bool
}

// LoadFunctions loads go-gl's functions for the application's context, which
// is current on the calling thread, unless they are loaded already.
func LoadFunctions() error { return loadFunctions(nil) }

// loadFunctions fills go-gl's function pointers. They are one unsynchronised
// set for the whole process, so that is done once; libglvnd's entry points
// serve every vendor's contexts. A nil procAddress means go-gl's own loader.
func loadFunctions(procAddress func(string) unsafe.Pointer) (err error) {
	functions.Lock()
	defer functions.Unlock()
	switch {
	case functions.loaded:
		return nil
	case procAddress == nil:
		err = gl.Init()
	default:
		err = gl.InitWithProcAddrFunc(procAddress)
	}
	if err != nil {
		return fmt.Errorf("the driver lacks %w, which OpenGL 4.3 requires; update the graphics driver", err)
	}
	functions.loaded = true
	return nil
}

// catch turns a panic in f into an error. go-gl/glfw reports most failures by
// panicking.
func catch(f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = errors.New(fmt.Sprint(p))
		}
	}()
	f()
	return nil
}
