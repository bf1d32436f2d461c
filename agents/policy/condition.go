package policy

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"signoff/agents/tool"
)

type variables struct {
	Args     map[string]any `expr:"args"`
	Tool     string         `expr:"tool"`
	Agent    string         `expr:"agent"`
	Workflow string         `expr:"workflow"`
	Origin   string         `expr:"origin"`
}

// compileCondition gives nil for the empty condition, which always holds.
func compileCondition(source string) (*vm.Program, error) {
	if source == "" {
		return nil, nil
	}
	program, err := expr.Compile(source, expr.Env(variables{}), expr.AsBool())
	if err != nil {
		return nil, fmt.Errorf("when: %w; write a condition over args, tool, agent, workflow and origin, such as args.replicas == 0", oneLine(err))
	}
	return program, nil
}

func evaluate(condition *vm.Program, call Call) (bool, error) {
	if condition == nil {
		return true, nil
	}
	args, err := tool.DecodeArgs(call.Args)
	if err != nil {
		return false, err
	}
	convertNumbers(args)
	result, err := expr.Run(condition, variables{args, call.Tool, call.Agent, call.Workflow, call.Origin})
	if err != nil {
		return false, oneLine(err)
	}
	holds, ok := result.(bool)
	if !ok {
		return false, fmt.Errorf("the condition gave %v, not true or false", result)
	}
	return holds, nil
}

// convertNumbers works in place. Past int64 a number becomes a float, not a
// uint64, so that no conversion can wrap it round to below a rule's limit.
func convertNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return int(n)
		}
		n, _ := v.Float64() // out of range gives an infinity, which compares rightly
		return n
	case []any:
		for i := range v {
			v[i] = convertNumbers(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = convertNumbers(v[name])
		}
	}
	return value
}

// oneLine drops the source excerpt that expr draws under its message.
func oneLine(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return errors.New(located.Message)
	}
	return err
}
