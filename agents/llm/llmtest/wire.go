package llmtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"signoff/agents/llm"
)

type object = map[string]any

// wireRequest holds what Ollama's and OpenAI's requests have in common, and
// the few fields in which they differ. It is written apart from the clients'
// types, so that their mistakes show.
type wireRequest struct {
	Model    string
	Messages []struct {
		Role, Content, Thinking string
		ToolName                string `json:"tool_name"`
		ToolCallID              string `json:"tool_call_id"`
		ToolCalls               []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	Tools []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}

	Format   json.RawMessage
	Logprobs bool
	Options  struct {
		NumPredict  int `json:"num_predict"`
		Temperature *float64
	}

	Temperature         *float64
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	ResponseFormat      struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
}

func (w wireRequest) request() llm.Request {
	zero := func(temperature *float64) bool { return temperature != nil && *temperature == 0 }
	req := llm.Request{
		Format:    append(w.Format, w.ResponseFormat.JSONSchema.Schema...),
		MaxTokens: max(w.Options.NumPredict, w.MaxTokens, w.MaxCompletionTokens),
		Exact:     zero(w.Temperature) || zero(w.Options.Temperature),
	}
	for _, tool := range w.Tools {
		req.Tools = append(req.Tools, llm.Tool{Name: tool.Function.Name, Description: tool.Function.Description, Params: tool.Function.Parameters})
	}
	toolOf := map[string]string{}
	for _, m := range w.Messages {
		message := llm.Message{Role: llm.Role(m.Role), Text: m.Content, Thinking: m.Thinking, CallID: m.ToolCallID, Tool: m.ToolName}
		if message.Tool == "" && m.ToolCallID != "" {
			message.Tool = toolOf[m.ToolCallID]
		}
		for _, call := range m.ToolCalls {
			args := call.Function.Arguments
			var quoted string
			if json.Unmarshal(args, &quoted) == nil {
				args = json.RawMessage(quoted)
			}
			toolOf[call.ID] = call.Function.Name
			message.Calls = append(message.Calls, llm.Call{ID: call.ID, Name: call.Function.Name, Args: args})
		}
		req.Messages = append(req.Messages, message)
	}
	return req
}

// serve runs mux until the test ends, and then cancels paused replies.
func serve(t testing.TB, mux *http.ServeMux) string {
	t.Helper()
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		_ = server.Config.Close()
		server.Close()
	})
	return server.URL
}

// decoded reads the body to its end, since only then does net/http notice a
// client that leaves.
func decoded(handle func(http.ResponseWriter, *http.Request, wireRequest)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req wireRequest
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = json.Unmarshal(body, &req)
		}
		if err != nil {
			respond(w, http.StatusBadRequest, object{"error": err.Error()})
			return
		}
		handle(w, r, req)
	}
}

func respond(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	push(w, "", body, "")
}

// push sends one framed record at once, and reports whether it went out.
func push(w http.ResponseWriter, before string, record object, after string) bool {
	data, err := json.Marshal(record)
	if err == nil {
		_, err = io.WriteString(w, before+string(data)+after)
	}
	return err == nil && http.NewResponseController(w).Flush() == nil
}
