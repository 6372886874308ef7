// Command inbrowser runs a workload in a page. It does not mention the dashboard.
package main

import (
	"context"
	"syscall/js"

	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/dashboard/workload"
)

func main() {
	ctx := context.Background()
	dev, err := compute.Open(ctx)
	if err == nil {
		run := workload.Run
		switch js.Global().Get("location").Get("hash").String() {
		case "#awkward":
			run = workload.Awkward
		case "#debugged":
			run = workload.Debugged
		}
		err = run(ctx, dev)
	}
	panic(err)
}
