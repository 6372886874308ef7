package dashlink

import (
	"context"
	"fmt"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// MaxPending is the most requests that may await their replies on one link.
const MaxPending = 8

// Agent is the program's end of one connection to a hub.
type Agent struct {
	Feed

	send    func([]byte)
	ctx     context.Context // ends the answers in progress
	cancel  context.CancelFunc
	pending chan struct{}
}

// NewAgent returns an agent that writes each message with send, from several
// goroutines at once.
func NewAgent(send func([]byte)) *Agent {
	a := &Agent{send: send, pending: make(chan struct{}, MaxPending)}
	a.ctx, a.cancel = context.WithCancel(context.Background())
	a.Deliver = a.sendUpdate
	return a
}

// Receive acts on a message from the hub, without waiting. After an error the
// caller closes the connection.
func (a *Agent) Receive(data []byte) error {
	request, err := Decode[Request](data)
	if err != nil {
		return err
	}
	if request.Op == OpWatch {
		a.Switch(request.On)
		return nil
	}
	select {
	case a.pending <- struct{}{}:
		go a.answer(request)
		return nil
	default:
		return fmt.Errorf("the hub has sent more than %d requests at once", MaxPending)
	}
}

// Close stops the feed and the answers in progress.
func (a *Agent) Close() {
	a.Switch(false)
	a.cancel()
}

func (a *Agent) answer(request Request) {
	data := Encode(Message{Reply: Answer(a.ctx, request)})
	if len(data) > MaxMessage {
		text := fmt.Sprintf("the answer takes %d bytes; the hub accepts %d", len(data), MaxMessage)
		data = Encode(Message{Reply: &Reply{Seq: request.Seq, Error: text}})
	}
	<-a.pending // before the hub can hear the reply and ask again
	a.send(data)
}

// sendUpdate drops events, and counts them, until the update fits a message.
func (a *Agent) sendUpdate(update inspect.Update) {
	data := Encode(Message{Update: &update})
	for len(data) > MaxMessage && len(update.Events) > 0 {
		kept := len(update.Events) / 2
		update.Dropped += uint64(len(update.Events) - kept)
		update.Events = update.Events[:kept]
		data = Encode(Message{Update: &update})
	}
	a.send(data)
}
