package ollama

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/ollama/ollama/api"

	"signoff/agents/llm"
)

// From here on, neighbouring integers share a float64, which is how Ollama holds numbers.
const firstInexact = 1 << 53

// readCalls converts calls, and puts back from raw the numbers that Ollama rounded.
func readCalls(parsed []api.ToolCall, raw string) ([]llm.Call, error) {
	var calls []llm.Call
	numbers := exactNumbers{raw: raw}
	for _, p := range parsed {
		numbers.fault = ""
		args := api.NewToolCallFunctionArguments()
		for name, value := range p.Function.Arguments.All() {
			args.Set(name, numbers.restore(value))
		}
		encoded, err := json.Marshal(args)
		if err != nil {
			return nil, fmt.Errorf("reading the call to %s: %w", p.Function.Name, err)
		}
		calls = append(calls, llm.Call{Name: p.Function.Name, Args: encoded, Fault: numbers.fault})
	}
	return calls, nil
}

// exactNumbers finds how the model wrote a large number.
type exactNumbers struct {
	raw string
	// written is empty for a value that the model wrote in several ways.
	written map[float64]string
	fault   string
}

func (e *exactNumbers) restore(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = e.restore(member)
		}
	case []any:
		for i, item := range v {
			v[i] = e.restore(item)
		}
	case float64:
		if math.Abs(v) < firstInexact {
			break
		}
		if literal := e.literal(v); literal != "" {
			return json.Number(literal)
		}
		e.fault = fmt.Sprintf("Ollama may have rounded the number %.0f, as it does beyond 2^53", v)
	}
	return value
}

func (e *exactNumbers) literal(rounded float64) string {
	if e.written == nil {
		e.written = map[float64]string{}
		for _, literal := range regexp.MustCompile(`-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?`).FindAllString(e.raw, -1) {
			value, err := strconv.ParseFloat(literal, 64)
			if earlier, seen := e.written[value]; err != nil || (seen && earlier != literal) {
				literal = ""
			}
			e.written[value] = literal
		}
	}
	return e.written[rounded]
}
