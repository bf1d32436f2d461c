package ollama

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/ollama/ollama/api"
	orderedmap "github.com/wk8/go-ordered-map/v2"

	"signoff/agents/llm"
)

// keepAlive outlasts a person's look at a plan, which Ollama's five minutes often do not.
const keepAlive = 30 * time.Minute

// chatRequest never sets think, because Ollama 0.24 ignores format when a
// thinking model is told not to think.
func chatRequest(name string, model traits, req llm.Request) (*api.ChatRequest, error) {
	chat := &api.ChatRequest{
		Model:     name,
		Format:    req.Format,
		KeepAlive: &api.Duration{Duration: keepAlive},
		Options:   map[string]any{"num_ctx": model.Window},
		// Left on, these drop the oldest messages and tokens without a word.
		Truncate: new(false),
		Shift:    new(false),
	}
	if req.Exact && !model.mustSample {
		chat.Options["temperature"] = 0
	}
	if limit := req.MaxTokens; limit > 0 {
		if model.thinks {
			// Thinking counts against the limit, and would use up a short one.
			limit += model.Window / 4
		}
		chat.Options["num_predict"] = limit
	}
	for _, tool := range req.Tools {
		params, err := parameters(tool.Params)
		if err != nil {
			return nil, fmt.Errorf("the parameters of tool %s are not a JSON Schema: %w", tool.Name, err)
		}
		chat.Tools = append(chat.Tools, api.Tool{Type: "function", Function: api.ToolFunction{Name: tool.Name, Description: tool.Description, Parameters: params}})
	}
	for _, m := range req.Messages {
		message := api.Message{Role: string(m.Role), Content: m.Text, Thinking: m.Thinking, ToolName: m.Tool, ToolCallID: m.CallID}
		for i, call := range m.Calls {
			args, err := arguments(call.Args)
			if err != nil {
				return nil, fmt.Errorf("the arguments of an earlier call to %s are not a JSON object: %w", call.Name, err)
			}
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: api.ToolCallFunction{Index: i, Name: call.Name, Arguments: args}})
		}
		chat.Messages = append(chat.Messages, message)
	}
	return chat, nil
}

// addParams lays the operator's params over chat. Decoding into a map keeps its other keys, so options are merged.
func (s *Server) addParams(chat *api.ChatRequest) error {
	encoded, err := json.Marshal(s.link.Params)
	if err == nil {
		err = json.Unmarshal(encoded, chat)
	}
	if err != nil {
		return fmt.Errorf("its params do not fit Ollama's chat request: %w", err)
	}
	maps.DeleteFunc(chat.Options, func(_ string, value any) bool { return value == nil })
	return nil
}

// members is a JSON object that keeps its order, and the text of its values.
type members = orderedmap.OrderedMap[string, json.RawMessage]

func arguments(object json.RawMessage) (api.ToolCallFunctionArguments, error) {
	args := api.NewToolCallFunctionArguments()
	var fields members
	if err := json.Unmarshal(object, &fields); err != nil {
		return args, err
	}
	for field := fields.Oldest(); field != nil; field = field.Next() {
		args.Set(field.Key, field.Value)
	}
	return args, nil
}
