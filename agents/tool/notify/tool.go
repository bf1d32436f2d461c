package notify

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/tool"
)

// ToolName is the name of the tool that Channels.Tool makes.
const ToolName = "notify"

type message struct {
	Channel string `json:"channel"`
	Text    string `json:"text" jsonschema:"The message"`
}

// Tool returns notify, which asks first. It is nil if there is no channel.
func (c *Channels) Tool() (*tool.Tool, error) {
	if c.Names() == nil {
		return nil, nil
	}
	t := tool.Func(ToolName, "Send a message to a channel.",
		func(ctx context.Context, in message) (string, error) {
			return "Sent to " + in.Channel + ".", c.Send(ctx, in.Channel, in.Text)
		},
		tool.WithSentence(func(in message) string { return "Send a message to " + in.Channel }),
		tool.WithPrepare(c.prepare))
	root := t.Params.Root().CloneSchemas()
	root.Properties["channel"] = &jsonschema.Schema{Type: "string"}
	for _, name := range c.Names() {
		root.Properties["channel"].Enum = append(root.Properties["channel"].Enum, name)
	}
	var err error
	t.Params, err = tool.NewSchema(root)
	return t, err
}

// prepare makes an approval lapse if its channel comes to lead elsewhere.
func (c *Channels) prepare(_ context.Context, in message) (tool.Prepared, error) {
	url, err := c.address(in.Channel, in.Text)
	if err != nil {
		return tool.Prepared{}, err
	}
	// Guards are stored, so this one is only enough of a hash to show a change.
	sum := sha256.Sum256([]byte(url))
	return tool.Prepared{Guard: fmt.Sprintf("%x", sum[:4]), Preview: tool.Preview{Text: in.Text}}, nil
}
