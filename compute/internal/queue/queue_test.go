package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// rig is a queue with no pump, and its driver, owner and observer, which keep a log.
type rig struct {
	*Queue
	t       *testing.T
	repeats bool
	stalled bool // no work ends

	mu  sync.Mutex
	log []string
}

var errBroken = errors.New("broken")

// A command of this Size fails.
const failing = 44

type (
	fence    struct{ *rig }
	released struct{ *rig }
	name     string
)

func (n name) String() string { return string(n) }

func newRig(t *testing.T, repeats bool) *rig {
	r := &rig{t: t, repeats: repeats}
	r.Queue = New(Owner{
		MayWait: func() error { return nil },
		Failed:  func(err error, trace any) { r.note("failed: %v, %v", err, trace) },
		Refused: func(err error) { r.note("refused: %v", err) },
	})
	r.ripeAge = time.Hour
	r.ok(r.Start(device{r: r}))
	return r
}

type device struct {
	driver.Device
	r *rig
}

func (d device) Info() driver.Info                      { return driver.Info{} }
func (d device) Repeats() bool                          { return d.r.repeats }
func (d device) Close() error                           { return nil }
func (d device) NewBuffer(int64) (driver.Buffer, error) { return released{d.r}, nil }

func (d device) Write(_ context.Context, _ driver.Buffer, _ int64, data []byte) error {
	d.r.note("stream %d", len(data))
	return nil
}

func (d device) Submit(commands []driver.Command) (driver.Fence, error) {
	var list []string
	for i, c := range commands {
		if list = append(list, fmt.Sprint(c.Size)); c.Op == driver.OpDispatch {
			list[i] = fmt.Sprintf("%v %v+%v %v", c.Bindings[0].Data, c.Bindings[1].Data, c.Again.Count, c.Again.Values)
		}
		if c.Size == failing {
			commands[i].Err = errBroken
		}
	}
	d.r.note("submit %s", strings.Join(list, ", "))
	return fence{d.r}, nil
}

func (f fence) Wait(ctx context.Context) error {
	if f.stalled {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (fence) Data(int, int, []byte) error { return nil }
func (fence) Release()                    {}
func (r released) Release()               { r.note("release") }

func (r *rig) Transfer(s Step, _ driver.Command, _ []Use) any { return s.What }

func (r *rig) Retired(steps []Step) {
	for _, s := range steps {
		if s.Trace != nil {
			r.note("traced %v", s.Trace)
		}
	}
}

func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, fmt.Sprintf(format, args...))
}

func (r *rig) ok(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

// saw waits for the queue, and checks what has been logged since it was last called.
func (r *rig) saw(want ...string) {
	r.t.Helper()
	e, err := r.Mark(r.t.Context())
	if r.ok(errors.Join(err, e.Await(r.t.Context()))); !slices.Equal(r.log, want) {
		r.t.Errorf("the log is %q, want %q", r.log, want)
	}
	r.log = nil
}

// copy queues a command, which the log shows by its size.
func (r *rig) copy(size int64, uses ...Use) error {
	return r.Add(r.t.Context(), &driver.Command{Op: driver.OpCopy, Size: size}, Step{What: "copying", Kind: Copy, Amount: uint64(size)}, uses...)
}

// failure returns what a read of an object would.
func (r *rig) failure(o *Object, level Access) error {
	e := r.NewEvent()
	r.ok(r.Add(r.t.Context(), nil, Step{Event: e}, Use{o, Reads | level}))
	return e.Await(r.t.Context())
}

func TestWorkKeepsItsOrderRoundAStream(t *testing.T) {
	r := newRig(t, false)
	r.ok(errors.Join(r.copy(4), r.copy(8), r.Write(nil, 0, make([]byte, 2<<20), Use{new(Object), Writes}), r.copy(12)))
	if totals, depth := r.Load(); totals[Copy] != 24 || totals[Upload] != 2<<20 || depth != 3 {
		t.Errorf("the totals are %v, and the depth %d", totals, depth)
	}
	r.saw("submit 4, 8", "stream 2097152", "submit 12")
}

func TestARunJoinsItsLastOneOnlyIfThatIsTheSame(t *testing.T) {
	for repeats, want := range map[bool]string{
		true:  "submit [1] [0]+2 [2 2], [2] [3]+1 [], 4, [2] [3]+0 [], [4] [5]+0 []",
		false: "submit [1] [0]+0 [], [2] [0]+0 [], [2] [0]+0 [], [2] [3]+0 [], [2] [3]+0 [], 4, [2] [3]+0 [], [4] [5]+0 []",
	} {
		r, kernel := newRig(t, repeats), &Object{Owner: name("the kernel")}
		run := Run{Command: driver.Command{Bindings: []driver.Binding{{Data: []byte{0}}, {Data: []byte{0}}}}, Step: Step{Kind: Launch, Amount: 1}, Uses: []Use{{Object: kernel}}, Tally: new(Tally)}
		for i, values := range [][2]byte{{1, 0}, {2, 0}, {}, {0, 3}, {}, {}, {4, 5}} {
			for binding, v := range values {
				if v != 0 {
					run.Command.Bindings[binding].Data[0] = v
					run.Changed(binding)
				}
			}
			if i == 5 {
				r.ok(r.copy(4))
			}
			r.ok(r.Dispatch(t.Context(), &run))
		}
		r.Shut(kernel)
		if err := r.Dispatch(t.Context(), &run); !errors.Is(err, fault.ErrClosed) || r.Count(run.Tally) != 7 {
			t.Errorf("after %d runs, that of a closed kernel gave %v", r.Count(run.Tally), err)
		}
		r.saw("refused: the kernel is closed", want)
	}
}

func TestRipeBatchesGoWithNoFlush(t *testing.T) {
	r := newRig(t, false)
	r.ripeAge = 0
	run := Run{Command: driver.Command{Bindings: []driver.Binding{{}, {}}}, Step: Step{Kind: Launch, Amount: 1}, Tally: new(Tally)}
	for range 4 * maxEarly {
		r.ok(r.Dispatch(t.Context(), &run))
	}
	if want := slices.Repeat([]string{"submit [] []+0 [], [] []+0 []"}, maxEarly); !slices.Equal(r.log, want) {
		t.Errorf("the log is %q, want %q", r.log, want)
	}
	r.log = nil
	r.saw("submit " + strings.Join(slices.Repeat([]string{"[] []+0 []"}, 2*maxEarly), ", "))
}

func TestAnIdleDeviceGetsALargeLaunchAtOnce(t *testing.T) {
	r := newRig(t, false)
	run := Run{Command: driver.Command{Groups: [3]uint32{ripeGroups, 1, 1}, Bindings: []driver.Binding{{}, {}}}, Step: Step{Kind: Launch, Amount: 1}, Tally: new(Tally)}
	for range 3 {
		r.ok(r.Dispatch(t.Context(), &run))
	}
	r.saw("submit [] []+0 []", "submit [] []+0 [], [] []+0 []")
}

func TestAFailurePassesOnUntilItIsReplaced(t *testing.T) {
	r, a, b, other := newRig(t, false), new(Object), new(Object), new(Object)
	r.ok(errors.Join(r.copy(failing, Use{a, Writes}), r.copy(4, Use{a, Reads}, Use{b, Writes | AtLevel(1)}), r.copy(8, Use{a, Writes})))
	r.saw("submit 44, 4, 8", "failed: copying: broken, <nil>")
	for i, c := range []struct{ got, want error }{
		{r.TakeFailure(), errBroken}, {r.TakeFailure(), nil},
		{r.failure(a, 0), errBroken}, {r.failure(b, 0), errBroken}, {r.failure(b, AtLevel(1)), errBroken}, {r.failure(b, AtLevel(0)), nil},
		{r.failure(other, 0), nil}, {r.failure(a, Unseen), nil},
		{r.copy(4, Use{a, Writes | Replaces}), nil}, {r.failure(a, 0), nil},
		{r.InSteps(Use{b, Writes | Replaces}, func() error { return r.copy(4, Use{b, Reads | Writes}) }), nil}, {r.failure(b, 0), nil},
		{r.InSteps(Use{&Object{Owner: name("it")}, Writes}, func() error { return errBroken }), errBroken}, {r.failure(other, 0), nil}, {r.TakeFailure(), errBroken},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d gave %v, want %v", i, c.got, c.want)
		}
	}
}

func TestGarbageOutlivesTheWorkBeforeIt(t *testing.T) {
	r := newRig(t, false)
	r.ok(r.copy(4))
	r.Discard(released{r})
	r.saw("submit 4")
	r.saw("release")
}

func TestAFullQueueHoldsItsProducerUntilItEnds(t *testing.T) {
	for want, end := range map[error]func(*rig){
		fault.ErrClosed:      func(r *rig) { r.ok(r.Close()) },
		driver.ErrDeviceLost: func(r *rig) { r.Lose(errBroken) },
	} {
		r := newRig(t, false)
		r.stalled = true
		for range (maxInFlight + 1) * maxBatchCommands {
			r.ok(r.copy(4))
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := r.Mark(cancelled); !errors.Is(err, context.Canceled) {
			t.Errorf("a full queue gave %v", err)
		}
		ended := make(chan error)
		go func() { ended <- r.copy(4) }()
		end(r)
		if err := <-ended; !errors.Is(err, want) || !errors.Is(r.Flush(t.Context()), want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestOnlyAnObserverIsGivenTraces(t *testing.T) {
	r := newRig(t, false)
	r.ok(r.copy(4))
	r.Observe(r)
	r.ok(errors.Join(r.copy(8, Use{new(Object), Unseen}), r.copy(failing)))
	r.saw("submit 4, 8, 44", "failed: copying: broken, copying", "traced copying")
	r.Observe(nil)
	r.ok(r.copy(4))
	r.saw("submit 4")
}

func TestThePumpEndsWorkThatNobodyWaitsFor(t *testing.T) {
	r := newRig(t, false)
	var pump sync.WaitGroup
	pump.Go(r.Pump)
	e, err := r.Mark(t.Context())
	r.ok(err)
	<-e.done
	r.ok(r.Close())
	pump.Wait()
}
