package mcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// answerLimit bounds connecting and listing. It leaves npx and uvx time to fetch a server.
	answerLimit = 90 * time.Second
	maxMessage  = 16 << 20
	// handshakeVersion is the last that opens with initialize. Later ones open with a
	// request that a server written before them need not survive.
	handshakeVersion = "2025-11-25"
)

// link is one connection.
type link struct {
	session *sdk.ClientSession
	opened  time.Time
	lost    chan struct{}
	// program is nil for a server at a URL.
	program *program
	cancel  context.CancelFunc
}

func (s *server) connect() (*link, error) {
	l, err := s.open(&sdk.ClientSessionOptions{ProtocolVersion: handshakeVersion})
	if isAnswer(err) {
		return s.open(nil) // it has refused the handshake, so it may speak only later versions
	}
	return l, err
}

func (s *server) open(options *sdk.ClientSessionOptions) (*link, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	// The connection outlives s.ctx, so that calls in flight can finish when the entry changes.
	ctx, cancel := context.WithCancel(context.Background())
	l := &link{opened: time.Now(), lost: make(chan struct{}), cancel: cancel}
	transport, err := s.transport(ctx, l)
	if err != nil {
		cancel()
		return nil, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "signoff", Version: "1"}, &sdk.ClientOptions{
		// With the default, which offers roots, a file server would drop the folders in its arguments.
		Capabilities:           &sdk.ClientCapabilities{},
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true}, // it would send a call again
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { s.toolsChanged.raise() },
	})
	limit, keep := time.AfterFunc(answerLimit, cancel), context.AfterFunc(s.ctx, cancel)
	l.session, err = client.Connect(ctx, transport, options)
	keep()
	if !limit.Stop() {
		err = fmt.Errorf("it did not answer within %v", answerLimit)
	}
	if err != nil {
		return nil, l.explain(err)
	}
	go func() {
		_ = l.session.Wait() // a program's exit, or the next attempt, says more
		close(l.lost)
	}()
	return l, nil
}

func (s *server) transport(ctx context.Context, l *link) (_ sdk.Transport, err error) {
	if s.def.URL != "" {
		return s.remote(ctx)
	}
	if l.program, err = s.startProgram(); err != nil {
		return nil, err
	}
	return &sdk.IOTransport{Reader: l.program.messages, Writer: l.program, MaxLineLength: maxMessage}, nil
}

// close lets calls in flight end first. It does nothing to a nil link.
func (l *link) close() {
	if l == nil {
		return
	}
	if l.session != nil {
		_ = l.session.Close() // nothing more is wanted of it
	}
	if l.program != nil {
		l.program.end()
	}
	l.cancel()
}

// explain closes the link, and gives a program's exit in place of the broken pipe that it caused.
func (l *link) explain(err error) error {
	l.close()
	if l.program == nil || isAnswer(err) || l.program.killed {
		return err
	}
	return fmt.Errorf("its program ended with %v; see its error output", l.program.process.ProcessState)
}

// isAnswer reports whether an error is the server's own reply. The SDK gives the
// same type to its troubles with a connection, and gateways to their time-outs.
func isAnswer(err error) bool {
	const timedOut, clientClosing, serverClosing, undelivered = -32001, -32003, -32004, -32005
	reply, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && reply.Code != timedOut && reply.Code != clientClosing && reply.Code != serverClosing && reply.Code != undelivered
}
