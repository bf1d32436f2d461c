package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/tool"
)

// FromRun writes a past run as a task file. Its tools become stand-ins that give
// the results of that day, and the calls that succeeded become the expected ones.
// The engine need not have been started.
func FromRun(ctx context.Context, engine *agents.Engine, id string) ([]byte, error) {
	run, err := engine.Run(ctx, id)
	if errors.Is(err, agents.ErrNotFound) {
		return nil, fmt.Errorf("there is no run %q: copy its id from the address of its page", id)
	}
	if err != nil {
		return nil, err
	}
	if run.Definition.Agent == nil || len(run.Exchanges) == 0 {
		return nil, fmt.Errorf("no model was asked in the run %s: choose a chat turn or a plan", id)
	}
	req, err := engine.ModelRequest(ctx, run, run.Exchanges[0].Seq)
	if err != nil {
		return nil, fmt.Errorf("what the model was sent is no longer stored: %w", err)
	}
	task := &Task{Request: run.Definition.Request, Expect: Expect{Calls: []Call{}}}
	if req.Messages[0].Role == llm.System {
		task.Prompt = req.Messages[0].Text
	}
	for _, offered := range req.Tools {
		s := StandIn{Name: offered.Name, Description: offered.Description}
		// Only the tool itself has the marks, such as quoted, that a model is not shown.
		if t := engine.Tool(offered.Name); t != nil {
			s.Params, s.ReadOnly = t.Params, t.ReadOnly
		} else if err := json.Unmarshal(offered.Params, &s.Params); err != nil {
			return nil, err
		}
		task.Tools = append(task.Tools, s)
	}
	for _, step := range slices.Backward(run.Steps) {
		s := task.standIn(step.Call.Tool)
		if s == nil || step.Status != agents.Succeeded {
			continue
		}
		args, err := tool.DecodeArgs(step.Call.Args)
		if err != nil {
			return nil, err
		}
		s.Result, s.ReadOnly = step.Output, step.ReadOnly
		task.Expect.Calls = slices.Insert(task.Expect.Calls, 0, Call{s.Name, args})
	}
	encoded, err := tool.Encode(task)
	if err != nil {
		return nil, err
	}
	return yaml.JSONToYAML(encoded)
}
