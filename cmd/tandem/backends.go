package main

// The command links every backend. One that cannot work in this build says why.
import (
	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_vk"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu/headless"
)
