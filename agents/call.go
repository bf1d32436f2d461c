package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"signoff/agents/tool"
)

const (
	// maxAttempts stops a repeatable call that takes the process down each time.
	maxAttempts = 3
	// lingering is how long a tool may take to return after its context has ended.
	lingering = 250 * time.Millisecond

	interrupted = "the call was interrupted, so it may or may not have had its effect"
)

type result struct {
	output, memo json.RawMessage
	err          error
	// cutShort reports that the tool gave up because its context ended, or did not return at all.
	cutShort bool
}

// callTool records the intent, and only then acts: forEffect flushes it first.
func (j *journal) callTool(s *Step, t *tool.Tool, intent stepStarted) error {
	e, c, id, args, guard := j.engine, j.run.caller(s), s.ID, intent.Args, intent.Guard
	intent.Guard = e.setup.Load().Secrets.Mask(guard)
	if err := j.stage([]entry{{StepStarted, id, &intent}}); err != nil {
		return err
	}
	attempt := s.attempts
	done := make(chan result, 1)
	var got result
	var began, timedOut, abandoned bool
	leave := j.forEffect
	if t.ReadOnly {
		leave = j.aside
	}
	err := leave(e.acting, func(ctx context.Context) {
		ctx, cancel := e.callContext(ctx, c, id, t, guard)
		defer cancel()
		began = true
		go func() { done <- runTool(ctx, t, args) }()
		select {
		case got = <-done:
		case <-ctx.Done():
			select {
			case got = <-done:
			case <-time.After(lingering):
				got, abandoned = result{cutShort: true}, true
			}
		}
		timedOut = errors.Is(ctx.Err(), context.DeadlineExceeded)
	})
	if !began {
		return err // the intent could not be stored, so there is no result to keep
	}
	if abandoned && !t.ReadOnly {
		e.inBackground(func() { e.awaitLateResult(c.ID, id, attempt, done) })
	}
	if !t.ReadOnly && !got.cutShort && !errors.Is(got.err, tool.ErrOutcomeUnknown) {
		end := e.ending(got)
		e.owed.Store(attemptKey(c.ID, id, attempt), end)
		if err == nil {
			err = j.pay(id, attempt, end)
		}
		return err
	}
	if s = j.run.Step(id); err != nil || s.attempts != attempt || s.Status != Running || j.lost() {
		return err
	}
	switch {
	case errors.Is(got.err, tool.ErrOutcomeUnknown) && !got.cutShort && !t.ReadOnly:
		return j.askOutcome(s, e.ending(got).Error)
	case !got.cutShort:
		return j.stage(endStep(s, e.ending(got)))
	case !timedOut:
		return nil // cancelled or shutting down: the step is settled as after a crash
	case t.ReadOnly:
		return j.stage(endStep(s, stepEnded{Status: Failed, Error: fmt.Sprintf("no result within its time limit of %v", timeLimit(t))}))
	default:
		return j.askOutcome(s, fmt.Sprintf("no result within its time limit of %v, so it may or may not have had its effect", timeLimit(t)))
	}
}

func attemptKey(runID, stepID string, attempt int) string {
	return fmt.Sprint(runID, "/", stepID, "/", attempt)
}

// pay stages the result of an effect, unless a person has settled or retried its step meanwhile.
func (j *journal) pay(stepID string, attempt int, end stepEnded) error {
	key, s := attemptKey(j.id, stepID, attempt), j.run.Step(stepID)
	if s.attempts != attempt || s.Settled() {
		j.engine.owed.Delete(key)
		return nil
	}
	j.staged.paid = append(j.staged.paid, key)
	return j.stage(append(withdraw(s, "the call finished after all"), entry{StepEnded, s.ID, &end}))
}

// payOwed stages the results whose write failed, so that an outage makes no known outcome unknown.
func (j *journal) payOwed() error {
	for _, s := range j.run.Steps {
		if s.attempts == 0 || s.ReadOnly {
			continue
		}
		if end, owed := j.engine.owed.Load(attemptKey(j.id, s.ID, s.attempts)); owed {
			if err := j.pay(s.ID, s.attempts, end.(stepEnded)); err != nil {
				return err
			}
		}
	}
	return nil
}

func runTool(ctx context.Context, t *tool.Tool, args json.RawMessage) (got result) {
	defer recoverInto(&got.err)
	call := tool.CallOf(ctx)
	call.KeepMemo = func(memo json.RawMessage) { got.memo = memo }
	got.output, got.err = t.Run(tool.WithCall(ctx, call), args)
	got.cutShort = got.err != nil && ctx.Err() != nil
	return got
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the tool panicked: %v", cause)
	}
}

func timeLimit(t *tool.Tool) time.Duration { return cmp.Or(t.Timeout, tool.DefaultTimeout) }

// CallKey is the tool.Call.Key of a step's attempts.
func CallKey(runID, stepID string) string { return runID + "/" + stepID }

func (e *Engine) callContext(ctx context.Context, c caller, stepID string, t *tool.Tool, guard string) (context.Context, context.CancelFunc) {
	call := tool.Call{Key: CallKey(c.ID, stepID), RunID: c.ID, User: c.Owner, Guard: guard}
	ctx, cancel := context.WithTimeout(ctx, timeLimit(t))
	if c.ThreadID != "" {
		call.Attachments = attachmentFS{ctx: ctx, db: e.db, threadID: c.ThreadID}
	}
	return tool.WithCall(e.setup.Load().withSkills(ctx, c.agent), call), cancel
}

// ending is a result as it is stored: valid JSON, with secrets masked.
func (e *Engine) ending(got result) stepEnded {
	secrets := e.setup.Load().Secrets
	if len(got.output) > 0 && !json.Valid(got.output) {
		got.output, _ = tool.Encode(string(got.output)) // a string always encodes
	}
	end := stepEnded{Status: Succeeded}
	if len(got.output) > 0 {
		end.Output = secrets.MaskJSON(got.output)
	}
	if got.memo != nil {
		end.Memo = secrets.MaskJSON(got.memo)
	}
	if got.err != nil {
		end.Status, end.Error = Failed, secrets.Mask(got.err.Error())
	}
	return end
}

// awaitLateResult settles an unknown step if its call finishes after all.
func (e *Engine) awaitLateResult(runID, stepID string, attempt int, done <-chan result) {
	var got result
	select {
	case got = <-done:
	case <-e.acting.Done():
		return
	}
	if got.cutShort || errors.Is(got.err, tool.ErrOutcomeUnknown) {
		return
	}
	// If this write fails the step stays unknown, which is still true.
	_ = e.withJournal(e.acting, runID, func(j *journal) error {
		return j.pay(stepID, attempt, e.ending(got))
	})
	e.waker.wake(runID)
}

// recoverStep settles a step that the journal shows as started, and that nobody is running.
func (j *journal) recoverStep(s *Step) error {
	intent := s.lastStart
	id, seq := s.ID, s.lastChange
	if settle := j.engine.setup.Load().Settle; settle != nil && j.engine.Tool(s.Call.Tool) == nil {
		if err := j.outside(j.engine.working, settle); err != nil || !j.undisturbed(id, seq) {
			return err
		}
		s = j.run.Step(id)
	}
	r := j.engine.permit(j.engine.setup.Load(), j.run.caller(s), s.Call.Tool, intent.Args)
	switch {
	case intent.Repeatable && r.refusal == nil && toolDigest(r.tool) == intent.Tool && s.attempts-s.failures < maxAttempts:
		intent.Authority = "repeated after an interruption, which is safe for this tool"
		return j.callTool(s, r.tool, intent)
	case intent.ReadOnly:
		return j.stage(endStep(s, stepEnded{Status: Failed, Error: "the call was interrupted, and cannot be repeated"}))
	default:
		return j.askOutcome(s, interrupted)
	}
}

func (j *journal) askOutcome(s *Step, reason string) error {
	r := ruling{sentence: s.Sentence, digest: digest(s.lastStart.Tool, string(s.Args), fmt.Sprint(s.attempts))}
	r.Args, r.Reason = s.Args, reason
	if s.Card != nil {
		// A retry is a second effect, so it takes the same people as the first. It does not expire, since only a person can say what happened.
		r.Preview, r.Terms = s.Card.Preview, s.Card.Terms
		r.Terms.Expires = 0
	}
	card := j.run.newCard(s, s.Call, r, CardOpen)
	card.Kind = KindOutcome
	return j.stage([]entry{{StepEnded, s.ID, &stepEnded{Status: Unknown, Error: reason}}, {CardMade, s.ID, card}})
}
