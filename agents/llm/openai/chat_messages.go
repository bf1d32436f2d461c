package openai

import (
	"cmp"
	"encoding/json"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
)

var (
	// Mistral.
	anyCallID     = provider.Feature{Name: "any call id", Refusal: `tool call id was`}
	userAfterTool = provider.Feature{Name: "user after tool", Refusal: `role .?user.? after role .?tool`}
	emptyReply    = provider.Feature{Name: "an empty reply", Refusal: `assistant.*(not be empty|either content)`}
	// DeepSeek and Kimi want reasoning even with a turn that had none, or that another model wrote.
	noReasoning = provider.Feature{
		Name:    "a turn without reasoning",
		Refusal: `reasoning_content.*(missing|passed back)|missing.*reasoning_content`,
	}
	ownReasoning = provider.Feature{Name: "reasoning_content", Refusal: `reasoning_content`}
	// Gemini, from 3.
	unsignedCall = provider.Feature{Name: "an unsigned call", Refusal: `missing a .?thought.signature`}
	signatures   = provider.Feature{
		Name: "signatures", Refusal: `(corrupted|invalid).{0,20}signature|not valid|reasoning.details`, Transient: true,
	}
)

// chatEcho is what some servers need back with a reply or a call, to carry on their reasoning.
type chatEcho struct {
	Origin string `json:"origin"`
	// ReasoningContent reports that the reply's thinking came in the field of that name.
	ReasoningContent bool              `json:"reasoning_content,omitempty"`
	ExtraContent     json.RawMessage   `json:"extra_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

func chatMessages(a *provider.Attempt, history []llm.Message) []object {
	validID := provider.UsualID
	if !a.Use(anyCallID) {
		validID = provider.NineCharacterID
	}
	messages := []object{}
	var previous llm.Role
	for _, from := range provider.MendCalls(history, validID) {
		if from.Role == llm.Assistant && from.Text == "" && len(from.Calls) == 0 && !a.Use(emptyReply) {
			continue
		}
		if from.Role == llm.User && previous == llm.Result && !a.Use(userAfterTool) {
			messages = append(messages, object{"role": llm.Assistant, "content": "Noted."})
		}
		message := object{"role": from.Role, "content": from.Text}
		switch from.Role {
		case llm.Result:
			message["tool_call_id"] = from.CallID
		case llm.Assistant:
			addReasoning(a, message, from)
			addCalls(a, message, from.Calls)
		default:
		}
		messages, previous = append(messages, message), from.Role
	}
	return messages
}

func addReasoning(a *provider.Attempt, message object, from llm.Message) {
	own := provider.ReadEcho[chatEcho](a, from.Echo).ReasoningContent && from.Thinking != ""
	if !a.Use(noReasoning) || own && a.Use(ownReasoning) {
		// Kimi takes an empty string for none.
		message["reasoning_content"] = cmp.Or(from.Thinking, " ")
	}
}

func addCalls(a *provider.Attempt, message object, from []llm.Call) {
	var calls []object
	for i, c := range from {
		call := object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": string(c.Args)}}
		echo := provider.ReadEcho[chatEcho](a, c.Echo)
		if echo.ExtraContent != nil && a.Use(signatures) {
			call["extra_content"] = echo.ExtraContent
		} else if i == 0 && !a.Use(unsignedCall) {
			call["extra_content"] = object{"google": object{"thought_signature": "skip_thought_signature_validator"}}
		}
		if echo.ReasoningDetails != nil && a.Use(signatures) {
			message["reasoning_details"] = echo.ReasoningDetails
		}
		calls = append(calls, call)
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
}
