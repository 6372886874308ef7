// Package dashlink carries package inspect between a program and a dashboard.
// It holds the messages, their encoding, and the program's end of the link.
// The dashboard's end is package web; the transport is a WebSocket, which
// packages web and wasm/dash supply.
//
// It goes into wasm programs, so it keeps clear of encoding/json and net/*.
package dashlink

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// Protocol is the WebSocket subprotocol. The encoding has no field names, so
// its number rises with every change to a type that a message holds.
const Protocol = "tandem.4"

// JoinPath is where programs connect, relative to the dashboard's page.
const JoinPath = "api/join"

// ProcessParameter, in the query of JoinPath, is an identity that a program keeps
// while it joins again and again. The hub tells a restart from a broken link by it.
const ProcessParameter = "process"

// NewIdentity returns a name that nothing else is likely to have. It is no secret.
func NewIdentity() string { return strconv.FormatUint(rand.Uint64()>>16, 36) }

// Limits on what crosses the link, in bytes.
const (
	MaxRead    = 4 << 20
	MaxMessage = 16 << 20
	MaxRequest = 1 << 10
)

// Op is what a Request asks for.
type Op int

// All but OpWatch are methods of [inspect.Device] or [inspect.Replayable].
const (
	OpWatch Op = iota + 1 // start or stop sending updates; it gets no reply
	OpCode
	OpLayout
	OpRead
	OpCapture
	OpRecipe
)

// Request goes from the dashboard to the program. The first is always OpWatch.
type Request struct {
	Seq            uint64
	Op             Op
	Device, Target inspect.ID
	Offset, Size   int64
	On             bool
}

// Message goes from the program to the dashboard, with one field set.
type Message struct {
	Update *inspect.Update
	Reply  *Reply
}

// Reply answers the Request with the same Seq.
type Reply struct {
	Seq    uint64
	Error  string
	Gone   bool // Error is inspect.ErrGone
	Code   inspect.Code
	Layout inspect.Layout
	Recipe inspect.Recipe
	Data   []byte
}

// Err returns the reply's error, or nil.
func (r *Reply) Err() error {
	switch {
	case r.Gone:
		return inspect.ErrGone
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}

// Answer carries out a request on this process's devices.
func Answer(ctx context.Context, request Request) *Reply {
	reply := &Reply{Seq: request.Seq}
	if err := reply.fill(ctx, request); err != nil {
		return &Reply{Seq: request.Seq, Error: err.Error(), Gone: errors.Is(err, inspect.ErrGone)}
	}
	return reply
}

func (r *Reply) fill(ctx context.Context, request Request) (err error) {
	device := inspect.Find(request.Device)
	if device == nil {
		return inspect.ErrGone
	}
	switch request.Op {
	case OpCode:
		r.Code, err = device.Code(request.Target)
	case OpLayout:
		r.Layout, err = device.Layout(request.Target)
	case OpCapture:
		err = device.Capture(request.Target, request.On)
	case OpRecipe:
		replayable, ok := device.(inspect.Replayable)
		if !ok {
			return errors.New("this device's captures cannot be replayed")
		}
		r.Recipe, err = replayable.Recipe(request.Target)
	case OpRead:
		if request.Size < 0 || request.Size > MaxRead {
			return fmt.Errorf("cannot read %d bytes at once; the limit is %d", request.Size, MaxRead)
		}
		r.Data = make([]byte, request.Size)
		err = device.Read(ctx, request.Target, request.Offset, r.Data)
	default:
		err = fmt.Errorf("unknown request %d", request.Op)
	}
	return err
}
