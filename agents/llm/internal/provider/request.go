package provider

import (
	"encoding/json"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// thinkingRoom is the most that is added to a reply's limit for a model that thinks.
const thinkingRoom = 16_000

var temperature = Feature{Name: "temperature", Refusal: `temperature`}

// Greedy reports whether to send temperature 0: the request wishes it, and the model is fit for it.
func (a *Attempt) Greedy(req llm.Request) bool {
	return req.Exact && !remote.MustSample(a.Model()) && a.Use(temperature)
}

// Limit is the cap on the reply, or zero. Thinking counts against it, and would use up a short one.
func (a *Attempt) Limit(req llm.Request) int {
	if req.MaxTokens == 0 || !a.model.learned(thinks) {
		return req.MaxTokens
	}
	server := a.model.server
	return req.MaxTokens + min(thinkingRoom, server.windowOf(a.Model(), server.known(a.Model()))/4)
}

// LongestReply is the highest limit that the server's list allows the model, or zero.
func (a *Attempt) LongestReply() int { return a.model.server.known(a.Model()).MaxTokens }

// Thought notes that the model thinks, where the reply does not show it.
func (a *Attempt) Thought() { a.model.learn(thinks) }

// Constrain reports whether to send an answer's schema to the server. Call it after Tools.
func (a *Attempt) Constrain(format json.RawMessage) bool {
	return len(format) > 0 && a.Use(Feature{
		Name:    "the schema " + Digest(format),
		Refusal: `schema|response.format|output.format|output_config|text\.format|structured output|grammar`,
	})
}

// AskForFormat puts an answer's schema in words, for a server that has refused it.
func AskForFormat(messages []llm.Message, format json.RawMessage) []llm.Message {
	words := "Reply with nothing but JSON that fits this schema:\n" + string(format)
	messages = slices.Clone(messages)
	if last := len(messages) - 1; last >= 0 && messages[last].Role == llm.User {
		messages[last].Text += "\n\n" + words
		return messages
	}
	return append(messages, llm.Message{Role: llm.User, Text: words})
}
