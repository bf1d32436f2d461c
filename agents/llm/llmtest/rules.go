package llmtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/llm"
)

// rule gives a provider's refusal of a request, or nothing.
type rule func(wireRequest, llm.Request) string

func when(broken bool, refusal string) string {
	if broken {
		return refusal
	}
	return ""
}

func noTemperature(refusal string) rule {
	return func(_ wireRequest, req llm.Request) string { return when(req.Exact, refusal) }
}

func noMaxTokens(wire wireRequest, _ llm.Request) string {
	return when(wire.MaxTokens > 0,
		"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
}

func noStreamOptions(wire wireRequest, _ llm.Request) string {
	return when(wire.StreamOptions != nil, `{"type":"extra_forbidden","loc":["body","stream_options"]}`)
}

func toolsWithoutReasoning(wire wireRequest, _ llm.Request) string {
	return when(len(wire.Tools) > 0 && wire.ReasoningEffort != "none",
		"Function tools with reasoning_effort are not supported for "+wire.Model+" in /v1/chat/completions. "+
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.")
}

func alwaysReasons(wire wireRequest, _ llm.Request) string {
	return when(wire.ReasoningEffort == "none",
		"Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
}

func atMost128Tools(_ wireRequest, req llm.Request) string {
	return when(len(req.Tools) > 128, "Invalid 'tools': array too long. Expected an array with maximum length 128.")
}

func usualCalls(_ wireRequest, req llm.Request) string {
	var ids []string
	for _, message := range req.Messages {
		for _, call := range message.Calls {
			if !regexp.MustCompile(`^[\w-]{1,40} [\w-]{1,64}$`).MatchString(call.ID + " " + call.Name) {
				return "A call's id or name does not match the pattern '^[a-zA-Z0-9_-]+$', or is too long."
			}
			if slices.Contains(ids, call.ID) {
				return "`tool_use` ids must be unique"
			}
			ids = append(ids, call.ID)
		}
		if message.Role == llm.Result && !slices.Contains(ids, message.CallID) {
			return "No tool call found for the result " + message.CallID
		}
	}
	return ""
}

func strictFormat(wire wireRequest, _ llm.Request) string {
	format := wire.ResponseFormat
	if format.Type != "" && format.Type != "json_schema" {
		return "response_format.type: Input should be 'json_schema'"
	}
	return when(format.Type != "" && !format.JSONSchema.Strict, "response_format.json_schema.strict: Field required")
}

func jsonModeOnly(wire wireRequest, req llm.Request) string {
	if wire.ResponseFormat.Type == "json_schema" {
		return "This response_format type is unavailable now"
	}
	saysJSON := func(message llm.Message) bool { return strings.Contains(strings.ToLower(message.Text), "json") }
	return when(wire.ResponseFormat.Type == "json_object" && !slices.ContainsFunc(req.Messages, saysJSON),
		"Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'.")
}

func reasoningBack(refusal string) rule {
	return func(_ wireRequest, req llm.Request) string {
		bare := func(message llm.Message) bool { return len(message.Calls) > 0 && message.Thinking == "" }
		return when(slices.ContainsFunc(req.Messages, bare), refusal)
	}
}

func noFormatWithTools(wire wireRequest, _ llm.Request) string {
	return when(wire.ResponseFormat.Type != "" && len(wire.Tools) > 0,
		"Function calling with a response mime type: 'application/json' is unsupported")
}

func signedCalls(wire wireRequest, _ llm.Request) string {
	for _, message := range wire.Messages {
		if len(message.ToolCalls) == 0 {
			continue
		}
		switch first := message.ToolCalls[0]; first.ExtraContent.Google.Signature {
		case "":
			return "Function call is missing a thought_signature in functionCall parts."
		case seal(first.Function.Name), "skip_thought_signature_validator":
		default:
			return "Corrupted thought signature."
		}
	}
	return ""
}

func mistralMessages(_ wireRequest, req llm.Request) string {
	var previous llm.Role
	for _, message := range req.Messages {
		if message.Role == llm.User && previous == llm.Result {
			return "Unexpected role 'user' after role 'tool'"
		}
		if message.Role == llm.Assistant && message.Text == "" && message.Calls == nil {
			return "Assistant message must have either content or tool_calls, but not none."
		}
		for _, call := range message.Calls {
			if !regexp.MustCompile(`^[a-zA-Z0-9]{9}$`).MatchString(call.ID) {
				return fmt.Sprintf("Tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9.", call.ID)
			}
		}
		previous = message.Role
	}
	return ""
}
