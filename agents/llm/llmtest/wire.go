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
		ReasoningContent        string `json:"reasoning_content"`
		ToolName                string `json:"tool_name"`
		ToolCallID              string `json:"tool_call_id"`
		ToolCalls               []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
			ExtraContent struct {
				Google struct {
					Signature string `json:"thought_signature"`
				}
			} `json:"extra_content"`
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
	MaxTokens           int             `json:"max_tokens"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`
	ReasoningEffort     string          `json:"reasoning_effort"`
	StreamOptions       json.RawMessage `json:"stream_options"`
	ResponseFormat      struct {
		Type       string
		JSONSchema struct {
			Schema json.RawMessage
			Strict bool
		} `json:"json_schema"`
	} `json:"response_format"`
}

func isZero(temperature *float64) bool { return temperature != nil && *temperature == 0 }

func (w wireRequest) request() llm.Request {
	req := llm.Request{
		Format:    append(w.Format, w.ResponseFormat.JSONSchema.Schema...),
		MaxTokens: max(w.Options.NumPredict, w.MaxTokens, w.MaxCompletionTokens),
		Exact:     isZero(w.Temperature) || isZero(w.Options.Temperature),
	}
	for _, tool := range w.Tools {
		req.Tools = append(req.Tools, llm.Tool{Name: tool.Function.Name, Description: tool.Function.Description, Params: tool.Function.Parameters})
	}
	for _, m := range w.Messages {
		message := llm.Message{
			Role: llm.Role(m.Role), Text: m.Content, Thinking: m.Thinking + m.ReasoningContent,
			CallID: m.ToolCallID, Tool: m.ToolName,
		}
		for _, call := range m.ToolCalls {
			args := call.Function.Arguments
			var quoted string
			if json.Unmarshal(args, &quoted) == nil {
				args = json.RawMessage(quoted)
			}
			message.Calls = append(message.Calls, llm.Call{ID: call.ID, Name: call.Function.Name, Args: args})
		}
		req.Messages = append(req.Messages, message)
	}
	nameResults(req.Messages)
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
func decoded[T any](handle func(http.ResponseWriter, *http.Request, T)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req T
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

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	push(w, "", body, "")
}

// push sends one framed record at once, and reports whether it went out.
func push(w http.ResponseWriter, before string, record any, after string) bool {
	data, err := json.Marshal(record)
	if err == nil {
		_, err = io.WriteString(w, before+string(data)+after)
	}
	return err == nil && http.NewResponseController(w).Flush() == nil
}
