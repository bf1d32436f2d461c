package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"signoff/agents/tool"
	"signoff/agents/workflow"
)

func (j *journal) endWorkflow(fault *Step) error {
	r := j.run
	if fault != nil {
		if h := blame(fault); h.status == Rejected {
			return j.end(runEnded{Status: Cancelled, Error: h.reason})
		}
		return j.end(runEnded{Status: Failed, Error: blame(fault).reason})
	}
	if r.Workflow().Output == nil {
		return j.end(runEnded{Status: Succeeded, Output: r.flow.output()})
	}
	output, err := evaluate(r.Workflow().Output, j.scope(r.flow))
	if err != nil {
		return j.end(runEnded{Status: Failed, Error: "every step ran, but the output cannot be worked out: " + err.Error()})
	}
	return j.end(runEnded{Status: Succeeded, Output: output})
}

// gather ends a loop with each round's last output, or a parallel step with each branch's.
func (j *journal) gather(s *Step) error {
	rounds, branches := make([]json.RawMessage, len(s.lanes)), map[string]json.RawMessage{}
	var outputs any = rounds
	for i, l := range s.lanes {
		if rounds[i] = l.output(); s.Node.Kind == workflow.Parallel {
			branches[s.Node.Branches[i].Name], outputs = rounds[i], branches
		}
	}
	output, err := tool.Encode(outputs)
	if err != nil {
		return err
	}
	return j.stage(endStep(s, stepEnded{Status: Succeeded, Output: output}))
}

// drop ends a step that waits, since the work around it has stopped.
func (j *journal) drop(s *Step, reason string) error {
	if s.attempts > 0 {
		return j.stage(endStep(s, stepEnded{Status: Failed, Error: "not tried again: " + reason}))
	}
	return j.stage(endStep(s, stepEnded{Status: Skipped, Error: "not run: " + reason}))
}

func (j *journal) retryStep(s *Step) error {
	return j.stage([]entry{{StepRetried, s.ID, &stepRetried{At: time.Now().Add(s.Node.Retry.Pause(s.failures))}}})
}

func (j *journal) setState(s *Step) error {
	scope := j.scope(s.lane)
	scope.Output = s.Output
	state, err := evaluate(s.Node.State, scope)
	set := &stateSet{State: state}
	if err != nil {
		set = &stateSet{Error: "its result does not fit the state: " + err.Error()}
	}
	return j.stage([]entry{{StateSet, s.ID, set}})
}

// runFunction passes no gate: a function is the program's own code, and promises to be repeatable.
func (j *journal) runFunction(s *Step) error {
	if s.attempts-s.failures >= maxAttempts {
		return j.stage(endStep(s, stepEnded{Status: Failed, Error: "the function was interrupted each time that it ran"}))
	}
	name, function, in := j.run.Workflow().Name, s.Node.Target, j.scope(s.lane).Arguments
	t := &tool.Tool{ReadOnly: true, Timeout: s.Node.Timeout, Run: func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		return j.engine.callFunction(ctx, name, function, in)
	}}
	return j.callTool(s, t, stepStarted{Sentence: s.Sentence, ReadOnly: true, Repeatable: true, Authority: "a function of the workflow"})
}

func (s *setup) function(workflowName, name string) (workflow.Func, error) {
	if d := s.workflows[workflowName]; d != nil && d.Functions[name] != nil {
		return d.Functions[name], nil
	}
	return nil, fmt.Errorf("the workflow %s needs the Go function %s, and this build of the program does not have it", workflowName, name)
}

func (e *Engine) callFunction(ctx context.Context, workflowName, name string, in workflow.Arguments) (_ json.RawMessage, err error) {
	defer recoverInto(&err)
	function, err := e.setup.Load().function(workflowName, name)
	if err != nil {
		return nil, err
	}
	return function(ctx, in)
}

// park holds a run while one of its Go functions is gone, and lets it go on once all are back.
func (j *journal) park() error {
	for s := j.engine.setup.Load(); j.run.flow != nil && j.checkedFor != s && !j.run.Ended(); s = j.engine.setup.Load() {
		reason := ""
		for _, name := range j.run.Definition.Bundle.functions[j.run.Definition.Workflow] {
			if _, err := s.function(j.run.Workflow().Name, name); err != nil {
				reason = cmp.Or(reason, err.Error())
			}
		}
		if reason != j.run.Parked {
			if err := j.commit([]entry{{RunParked, "", &runParked{reason}}}); err != nil {
				return err
			}
		}
		j.checkedFor = s
	}
	return nil
}
