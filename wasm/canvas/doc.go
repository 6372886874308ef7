// Package canvas shows a kernel's image on a page's <canvas>, on WebGPU with no trip
// through the CPU, and runs a frame loop. It exists for GOOS=js. Package window
// is built on it, and works on the desktop too.
//
//	screen, err := canvas.New(ctx, dev, canvas.Element("screen"))
//	err = screen.Loop(ctx, func(f canvas.Frame) error {
//		if err := k.Run2D(w, h, compute.Args{"picture": img, "time": f.Time.Seconds()}); err != nil {
//			return err
//		}
//		return screen.Show(ctx, img)
//	})
//
// A call that waits for the GPU cannot be made inside a JavaScript callback,
// because the browser stands still until that returns. So this package calls
// none of the program's code from one: frames run on the goroutine that called
// Loop, and events arrive on a channel.
package canvas
