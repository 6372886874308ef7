package faults

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

func TestAFailureSpreadsOnlyToWhatIsMadeOfIt(t *testing.T) {
	f, dev := openFaulty(t)
	upload := func() *compute.Buffer[uint32] { return expect.Must(compute.Upload(dev, []uint32{1, 2})) }
	failed, copied, unrelated := upload(), upload(), upload()
	image := expect.Must(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32UI, Width: 2}))
	f.failNext(atCommand, errInjected, driver.OpDispatch)
	expect.OK(t, errors.Join(addCall(t, dev, failed).Run(2), addCall(t, dev, unrelated).Run(2), copied.CopyFrom(t.Context(), failed), copied.CopyToImage(image)))

	expect.Holds(t, unrelated, []uint32{2, 3})
	expect.OK(t, failed.Write(0, []uint32{5}))
	for _, err := range []error{
		expect.Err(failed.Download(t.Context())), expect.Err(copied.Download(t.Context())),
		expect.Err(compute.ReadTexels[uint32](t.Context(), image)), dev.Wait(t.Context()),
	} {
		expect.Refused(t, err, compute.ErrRun, "running shader: injected")
	}

	// A replacement that is not made must not end the failure.
	f.failNext(atNewKernel, errInjected)
	expect.Refused(t, failed.Fill(9), compute.ErrCompile)
	expect.Refused(t, expect.Err(failed.Download(t.Context())), compute.ErrRun, "left unfinished")

	expect.OK(t, errors.Join(failed.Fill(9), copied.Write(0, []uint32{7, 8}), copied.CopyToImage(image)))
	expect.Holds(t, failed, []uint32{9, 9})
	expect.Same(t, expect.Must(compute.ReadTexels[uint32](t.Context(), image)), []uint32{7, 8})
}

// The kit's own reads say whether a launch went wrong. If one fails, nobody knows.
func TestAnUnreadVerdictIsAFailure(t *testing.T) {
	f, dev := openFaulty(t, compute.Debug(nil))
	tooMany := expect.Must(compute.Upload(dev, []uint32{1 << 31, 1, 1}))
	asserting := expect.Must(dev.Compile(t.Context(), strings.Replace(addShader, "{ data", "{ assert(amount > 1u); data", 1)))
	for _, launch := range []func(*compute.Buffer[uint32]) error{
		func(out *compute.Buffer[uint32]) error { return addCall(t, dev, out).Launch(compute.Indirect(tooMany)) },
		func(out *compute.Buffer[uint32]) error {
			return asserting.Run(1, compute.Args{"data": out, "amount": 1})
		},
	} {
		out := expect.Must(compute.Alloc[uint32](dev, 64))
		f.failNext(atCommand, errInjected, driver.OpRead)
		expect.OK(t, launch(out))
		expect.Refused(t, dev.Wait(t.Context()), compute.ErrRun, "injected")
		expect.Refused(t, expect.Err(out.Download(t.Context())), compute.ErrRun, "injected")
	}
}

func TestLoopsAreNeverLeftUnguarded(t *testing.T) {
	wrap(t, "cpu").info = func(i *driver.Info) { i.Limits.LoopRounds, i.Limits.StorageBuffers = 65535, 1 }
	dev := backends.Open(t, "faulty")
	works(t, dev)
	_, err := dev.Compile(t.Context(), strings.Replace(addShader, "{ data", "{ for (uint i = 0u; i < amount; i++) data", 1))
	expect.Refused(t, err, compute.ErrLimit, "2 storage buffers, one of them the kit's")
}

func TestOnErrorIsToldOfEachFailureOnce(t *testing.T) {
	reports := make(chan error)
	f, dev := openFaulty(t, compute.OnError(func(err error) { reports <- err }))
	_, err := dev.Compile(t.Context(), "#version 450\nvoid main() { oops; }")
	expect.Same(t, []error{receive(t, "the compile error", reports)}, []error{err})

	call := addCall(t, dev, expect.Must(compute.Alloc[uint32](dev, 1)))
	f.failNext(atSubmit, errInjected)
	expect.OK(t, errors.Join(call.Run(1), call.Run(1), call.Run(1))) // nobody waits for these
	expect.Refused(t, receive(t, "the run's error", reports), compute.ErrRun, "injected")

	// More errors than may wait for a slow callback do not hide the loss.
	for range 1000 {
		expect.Refused(t, expect.Err(dev.CompileFS(t.Context(), nil, "none")), compute.ErrLoad)
	}
	f.config.Lost(errInjected)
	f.config.Lost(errInjected)
	for !errors.Is(err, compute.ErrDeviceLost) {
		if err = receive(t, "the loss", reports); errors.Is(err, compute.ErrRun) {
			t.Errorf("one failed batch was reported again: %v", err)
		}
	}
	select {
	case err := <-reports:
		t.Errorf("after the loss came %v", err)
	case <-time.After(20 * time.Millisecond):
	}
}

func TestOnErrorMayCloseTheDevice(t *testing.T) {
	var dev *compute.Device
	closed := make(chan error, 1)
	f, dev := openFaulty(t, compute.OnError(func(error) { closed <- dev.Close() }))
	f.failNext(atWait, fmt.Errorf("%w: unplugged", driver.ErrDeviceLost))
	data := expect.Must(compute.Alloc[uint32](dev, 1))
	expect.Refused(t, expect.Err(data.Download(t.Context())), compute.ErrDeviceLost, "unplugged")
	expect.OK(t, receive(t, "the end of Close", closed))
	expect.Refused(t, dev.Err(), compute.ErrDeviceLost)
}

func TestDriverMessagesReachSlog(t *testing.T) {
	var text bytes.Buffer
	f, _ := openFaulty(t, compute.LogTo(slog.New(slog.NewTextHandler(&text, &slog.HandlerOptions{Level: slog.LevelDebug}))))
	for _, level := range []slog.Level{slog.LevelDebug, slog.LevelInfo, slog.LevelWarn, slog.LevelError} {
		if f.config.Log(int(level), "100%d hot"); !strings.HasSuffix(text.String(), fmt.Sprintf("level=%v msg=\"100%%d hot\"\n", level)) {
			t.Errorf("at %v the log is:\n%s", level, &text)
		}
	}
	f, _ = openFaulty(t, compute.LogTo((*slog.Logger)(nil)))
	f.config.Log(int(slog.LevelError), "dropped")
}

func TestRunningOutReclaimsDroppedBuffers(t *testing.T) {
	f, dev := openFaulty(t)
	f.with(func() {
		f.fail = func(at site, _ *driver.Command) error {
			if at == atNewBuffer && f.live["buffer"] == 5 { // one is the device's own
				return driver.ErrOutOfMemory
			}
			return nil
		}
	})
	expect.OK(t, expect.Must(compute.Scratch[byte](dev, 1)).Close())
	for range 20 {
		expect.Must(compute.Upload(dev, []uint32{1}))
	}
	var held [4]*compute.Buffer[uint32]
	for i := range held {
		held[i] = expect.Must(compute.Upload(dev, []uint32{uint32(i)}))
	}
	expect.Refused(t, expect.Err(compute.Alloc[byte](dev, 1024)), compute.ErrOutOfMemory, "allocating 1 KiB with 16 bytes in use")
	for i, b := range held {
		expect.Holds(t, b, []uint32{uint32(i)})
	}
}

func TestIdleKernelsAreBounded(t *testing.T) {
	f, dev := openFaulty(t)
	data := expect.Must(compute.Alloc[uint32](dev, 1))
	const kernels = 200
	for i := range kernels {
		k := expect.Must(dev.Compile(t.Context(), addShader, compute.Define("UNUSED", i)))
		expect.OK(t, errors.Join(k.Run(1, compute.Args{"data": data, "amount": 1}), k.Close()))
	}
	expect.Holds(t, data, []uint32{kernels})
	eventually(t, func() string {
		if n := f.count("kernel"); n > 64 {
			return fmt.Sprint(n, " kernels are left in the driver")
		}
		return ""
	})
}
