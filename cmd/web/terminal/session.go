package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"signoff/agents/tool"
)

// progressEvery is how long one request waits for a run, and so how often progress is shown.
const progressEvery = 250 * time.Millisecond

// ErrWaiting means that the run has not ended: it needs a person.
var ErrWaiting = errors.New("the run is waiting")

// Session is one command's use of a server. Results go to Out, and all else to Progress.
type Session struct {
	Client
	Out, Progress io.Writer
	// Answers is nil if nobody is there to ask.
	Answers *bufio.Reader
	JSON    bool
	// Patient waits for decisions that are made elsewhere.
	Patient bool

	shown map[string]bool
}

// say keeps what models and tools wrote from acting on the terminal, or hiding from the reader.
func say(to io.Writer, format string, args ...any) {
	var text strings.Builder
	for _, r := range strings.ReplaceAll(fmt.Sprintf(format, args...), "\r\n", "\n") {
		if r == '\n' || r == '\t' || !unicode.In(r, unicode.Cc, unicode.Cf) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "<%U>", r)
		}
	}
	_, _ = io.WriteString(to, text.String()) // a closed pipe has no reader to tell
}

// first reports whether this is the first time that key comes up.
func (s *Session) first(key string) bool {
	if s.shown == nil {
		s.shown = map[string]bool{}
	}
	before := s.shown[key]
	s.shown[key] = true
	return !before
}

// follow shows a run until it ends or needs somebody who is not there. An interrupt cancels the run.
func (s *Session) follow(ctx context.Context, r run, err error) error {
	id := r.ID
	for ; err == nil; r, err = s.run(ctx, http.MethodGet, "/runs/"+id+"?wait="+progressEvery.String(), nil) {
		s.showSteps(r)
		if r.Status == "queued" || r.Status == "running" {
			continue
		}
		if r.Status != "waiting" {
			return s.finish(r)
		}
		decided, failure := s.offerCards(ctx, r)
		switch {
		case failure != nil && ctx.Err() == nil:
			return failure
		case decided || ctx.Err() != nil:
		case s.Patient:
			time.Sleep(progressEvery)
		default:
			return s.finish(r)
		}
	}
	if ctx.Err() != nil && id != "" {
		if r, err = s.run(context.WithoutCancel(ctx), http.MethodPost, "/runs/"+id+"/cancel", nil); err == nil {
			return s.finish(r)
		}
	}
	return err
}

func (s *Session) showSteps(r run) {
	for _, step := range r.Steps {
		if step.Status != "pending" && step.Status != "waiting" && s.first(step.ID+" "+step.Status) {
			say(s.Progress, "%-9s %s\n", step.Status, strings.TrimSuffix(step.Sentence+": "+step.Error, ": "))
		}
	}
}

// showSummary leaves out what a workflow has done, since that may be thousands of calls.
func (s *Session) showSummary(r run) {
	if r.Summary.Text == "" {
		return
	}
	say(s.Progress, "%s\n", r.Summary.Text)
	for _, call := range r.Summary.Calls {
		if r.Kind != "workflow" || call.Fate != "done" {
			say(s.Progress, "  %-8s %s\n", call.Fate, strings.Join(strings.Fields(call.Sentence), " "))
		}
	}
}

func (s *Session) finish(r run) error {
	switch {
	case s.JSON:
		if _, err := s.Out.Write(r.raw); err != nil {
			return err
		}
	case string(r.Output) != "null":
		say(s.Out, "%s\n", strings.TrimSuffix(tool.Text(r.Output), "\n"))
	}
	s.showSummary(r)
	switch {
	case r.Result == "incomplete":
		return fmt.Errorf("run %s is incomplete: not every call succeeded; see the page /runs/%[1]s", r.ID)
	case r.Status == "succeeded":
		return nil
	case r.Status == "waiting":
		return fmt.Errorf("%w: %s", ErrWaiting, strings.TrimPrefix(r.Parked+"; ", "; ")+"see signoff approvals, or the page /runs/"+r.ID)
	}
	var reason strings.Builder
	say(&reason, "run %s %s: %s", r.ID, r.Status, r.Error)
	return errors.New(reason.String())
}
