package workflow

import (
	"encoding/json"
	"strings"
)

const (
	varInput = "input"
	varSteps = "steps"
	varItem  = "item"
	varIndex = "index"
	varState = "state"
)

type variables struct {
	Input any            `expr:"input"`
	Steps map[string]any `expr:"steps"`
	Item  any            `expr:"item"`
	Index int            `expr:"index"`
	State any            `expr:"state"`
}

// Scope is what a Value can see.
type Scope struct {
	Arguments
	// Item and Index are those of the nearest loop.
	Item  json.RawMessage
	Index int
	// Step gives the result of the step with an id of the definition.
	Step func(id string) Result
	Call func(function string, in Arguments) (json.RawMessage, error)
	// Decoded spares decoding a large value for each expression. It may be shared between scopes.
	Decoded Decoded
}

// Result is what became of a step.
type Result struct {
	Status, Error string
	Output        json.RawMessage
}

// Decoded remembers JSON values by the place of their bytes, which must never change.
type Decoded map[*byte]any

func (d Decoded) of(raw json.RawMessage) (any, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	if value, ok := d[&raw[0]]; ok {
		return value, nil
	}
	value, err := decode(raw)
	if err == nil {
		value, err = mapLeaves(value, exactNumber)
	}
	const worthKeeping = 256
	if err == nil && d != nil && len(raw) > worthKeeping {
		d[&raw[0]] = value
	}
	return value, err
}

// exactNumber leaves an integer past 64 bits as its digits: it can be passed on, and arithmetic on it fails.
func exactNumber(leaf any) (any, error) {
	number, ok := leaf.(json.Number)
	if !ok {
		return leaf, nil
	}
	if n, err := number.Int64(); err == nil {
		return int(n), nil
	}
	if n, err := number.Float64(); err == nil && strings.ContainsAny(number.String(), ".eE") {
		return n, nil
	}
	return number, nil
}

// variables holds only what is referred to, so the cost does not grow with the run.
func (s *Scope) variables(references []reference) (v variables, err error) {
	v.Index, v.Steps = s.Index, map[string]any{}
	for _, ref := range references {
		switch ref[0] {
		case varInput:
			v.Input, err = s.Decoded.of(s.Input)
		case varItem:
			v.Item, err = s.Decoded.of(s.Item)
		case varState:
			v.State, err = s.Decoded.of(s.State)
		case varSteps:
			var output any
			result := s.Step(ref[1])
			output, err = s.Decoded.of(result.Output)
			v.Steps[ref[1]] = map[string]any{"output": output, "status": result.Status, "error": result.Error}
		}
		if err != nil {
			break
		}
	}
	return v, err
}
