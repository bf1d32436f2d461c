package openai

import "encoding/json"

// chatEvent is one record of a streamed chat completion, with the fields that other servers add.
type chatEvent struct {
	Error   *json.RawMessage `json:"error"`
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Delta        struct {
			Content          content           `json:"content"`
			Refusal          string            `json:"refusal"`
			Reasoning        string            `json:"reasoning"`
			ReasoningContent string            `json:"reasoning_content"`
			ReasoningDetails []json.RawMessage `json:"reasoning_details"`
			ToolCalls        []callDelta       `json:"tool_calls"`
		} `json:"delta"`
	} `json:"choices"`
	Usage *struct {
		Input         int          `json:"prompt_tokens"`
		Output        int          `json:"completion_tokens"`
		InputDetails  tokenDetails `json:"prompt_tokens_details"`
		OutputDetails tokenDetails `json:"completion_tokens_details"`
	} `json:"usage"`
}

type tokenDetails struct {
	Cached    int `json:"cached_tokens"`
	Reasoning int `json:"reasoning_tokens"`
}

type callDelta struct {
	Index        *int             `json:"index"`
	ID           string           `json:"id"`
	ExtraContent *json.RawMessage `json:"extra_content"`
	Function     struct {
		Name string `json:"name"`
		// Arguments is a piece of JSON in a string, or from some servers the whole object.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

// content is a string or, from Mistral, a list of parts that hold text or thinking.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string
		Thinking content
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		c.text += part.Text
		c.thinking += part.Thinking.text
	}
	return err
}
