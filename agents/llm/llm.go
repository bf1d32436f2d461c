// Package llm is the contract between Signoff and a language model: messages,
// and one streaming interface that is free of vendor types.
package llm

import (
	"context"
	"encoding/json"
	"iter"
)

// Role says who wrote a message.
type Role string

// The roles of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role     Role   `json:"role"`
	Text     string `json:"text"`
	Thinking string `json:"thinking,omitempty"`
	Calls    []Call `json:"calls,omitempty"`
	// Echo is the End.Echo of the reply that an Assistant message stands for.
	Echo json.RawMessage `json:"echo,omitempty"`

	// CallID and Tool name the call that a Result message answers.
	CallID string `json:"call_id,omitempty"`
	Tool   string `json:"tool,omitempty"`
}

// Call is a model's request to use a tool.
type Call struct {
	// ID pairs the call with its result. Signoff assigns it, because models
	// omit and repeat theirs; a Model leaves it empty.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Args is always a JSON object.
	Args json.RawMessage `json:"args"`
	// Fault says why Args is not what the model wrote: it was not JSON, or a
	// number was rounded on the way. Such a call must not run.
	Fault string `json:"fault,omitempty"`
	// Echo is opaque data that the server wants back with this call.
	Echo json.RawMessage `json:"echo,omitempty"`
}

// Tool describes a tool to a model.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Params is a JSON Schema object. The order of its properties is kept.
	Params json.RawMessage `json:"params"`
}

// Request asks for one reply.
type Request struct {
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools,omitempty"`
	// Format is a JSON Schema that constrains the reply's text. Tools beside it only keep the cached prefix.
	// A server may refuse it and be asked in words, so check the reply.
	Format json.RawMessage `json:"format,omitempty"`
	// MaxTokens caps the reply; zero leaves it to the window.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Exact asks for the most likely reply (temperature 0), where the model is fit for that.
	Exact bool `json:"exact,omitempty"`
}

// Chunk is a piece of a reply. The last one, and only that, has End.
type Chunk struct {
	Text     string
	Thinking string
	// Draft is a piece of the calls as they are being written, for showing only. In the pieces
	// joined, a call is spelled {"name": NAME, "arguments": ARGUMENTS, among other text.
	Draft string
	End   *End
}

// End closes a reply. Calls arrive only here, so a half-written one is never seen.
type End struct {
	Calls []Call `json:"calls,omitempty"`
	// Raw is the reply as the model wrote it, before the server parsed calls
	// out of it. It is empty where the server does not tell.
	Raw string `json:"raw,omitempty"`
	// Echo is opaque data, such as signed thinking, that the server wants back with this reply.
	Echo json.RawMessage `json:"echo,omitempty"`
	// Truncated reports that the reply hit MaxTokens or the window.
	Truncated bool  `json:"truncated,omitempty"`
	Usage     Usage `json:"usage"`
}

// Usage counts tokens, as the server reported them.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	// Cached is the part of Input that came from the server's prompt cache, where it tells.
	Cached int `json:"cached,omitempty"`
}

// Info is what a model can do.
type Info struct {
	// Window is the context size in tokens that requests really get.
	Window int
	// Tools reports native tool calling.
	Tools bool
	// MaxTools is the most tools that one request may offer, or zero for any number.
	MaxTools int
	// Small reports that the server gives the model's size, and that it is under SmallSize.
	Small bool
	// Repairs reports that code may mend the model's slips. Unless the operator has chosen, it is Small.
	Repairs bool
	// Local reports that the server is the operator's own and keeps the prompts that it has read,
	// so reading one ahead of need saves time and costs no money.
	Local bool
}

// SmallSize is the number of parameters from which a model no longer counts as small.
const SmallSize = 10e9

// Model is one model on one server. It is safe for concurrent use.
type Model interface {
	// Stream yields a reply. It ends with a chunk that has End, or with an
	// error. Leaving the loop or cancelling ctx closes the connection.
	Stream(ctx context.Context, req Request) iter.Seq2[Chunk, error]
	Info(ctx context.Context) (Info, error)
}

// Server offers models by name.
type Server interface {
	// Address is where the server is, without credentials.
	Address() string
	Model(name string) Model
	// List names the chat models that the server has.
	List(ctx context.Context) ([]string, error)
}

// Installer is a Server that downloads and loads its own models.
type Installer interface {
	// Pull downloads a model. The sequence ends without an error only on success.
	Pull(ctx context.Context, name string) iter.Seq2[Progress, error]
	// Preload loads a model with the options that its requests will use.
	Preload(ctx context.Context, name string) error
}

// Progress is the state of a download, in bytes over all of its layers.
type Progress struct {
	Status      string
	Done, Total int64
}
