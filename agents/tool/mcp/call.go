package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/agents/tool"
)

const (
	maxOutput    = 256 << 10
	longestError = 2000
)

// call sends a call at most once. It first has the server list its tools, which
// finds a dead connection while it is still safe to make another.
func (s *server) call(ctx context.Context, name, behaviour string, args json.RawMessage) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, s.def.timeout())
	defer cancel()
	defer context.AfterFunc(s.manager.ctx, cancel)()

	// Giving up before the time limit lets the step fail, where it would otherwise be unknown.
	reaching, stop := context.WithTimeout(ctx, s.def.timeout()/2)
	now, err := s.reach(reaching)
	stop()
	if err != nil {
		return nil, fmt.Errorf("%w; the call was not sent", err)
	}
	if !slices.ContainsFunc(now.catalogue.tools, func(t *tool.Tool) bool { return t.Behaviour == behaviour }) {
		return nil, fmt.Errorf("the MCP server %s has changed or withdrawn %s, so the call was not sent; ask for it again", s.def.Name, name)
	}
	params := &sdk.CallToolParams{Name: name}
	if len(args) > 0 {
		params.Arguments = args // as bytes, so that no number is rounded
	}
	result, err := now.link.session.CallTool(ctx, params)
	switch {
	case err == nil:
		return s.outcome(result)
	case isAnswer(err) || wasNotSent(err):
		return nil, fmt.Errorf("the MCP server %s did not take the call: %.*s", s.def.Name, longestError, s.describe(err))
	}
	return nil, fmt.Errorf("the MCP server %s gave no answer (%s), so %w", s.def.Name, s.describe(err), tool.ErrOutcomeUnknown)
}

func wasNotSent(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial" || errors.As(err, new(unsentError))
}

// outcome gives the result's text, or the JSON that the text spells if the tool
// has structured results. The text comes first because the SDK rounds large numbers in the structure.
func (s *server) outcome(result *sdk.CallToolResult) (json.RawMessage, error) {
	if result.NeedsInput() {
		return nil, fmt.Errorf("the MCP server %s wants more input for this call, which Signoff cannot give", s.def.Name)
	}
	var parts []string
	for _, content := range result.Content {
		parts = append(parts, textOf(content))
	}
	text := strings.Join(parts, "\n")
	if text == "" && result.StructuredContent != nil {
		encoded, err := tool.Encode(result.StructuredContent)
		if err != nil {
			return nil, err
		}
		if text = string(encoded); mayBeRounded(result.StructuredContent) {
			text += "\n[numbers of 16 digits or more may have been rounded]"
		}
	}
	if text = s.mask(text); len(text) > maxOutput {
		text = fmt.Sprintf("%s\n[cut at %d KiB: %d more bytes]", strings.ToValidUTF8(text[:maxOutput], ""), maxOutput>>10, len(text)-maxOutput)
	}
	switch {
	case result.IsError:
		return nil, fmt.Errorf("%.*s", longestError, cmp.Or(text, "the tool failed, and gave no reason"))
	case result.StructuredContent != nil && strings.HasPrefix(text, "{") && spells(text, result.StructuredContent):
		return tool.Encode(json.RawMessage(text))
	}
	return tool.Encode(text)
}

// spells tells a structure's own spelling from text that merely is JSON, such as a file's.
func spells(text string, structure any) bool {
	var parsed any
	return json.Unmarshal([]byte(text), &parsed) == nil && fingerprint(parsed) == fingerprint(structure)
}

func mayBeRounded(value any) bool {
	switch v := value.(type) {
	case float64:
		return math.Abs(v) >= 1<<53
	case []any:
		return slices.ContainsFunc(v, mayBeRounded)
	case map[string]any:
		for _, item := range v {
			if mayBeRounded(item) {
				return true
			}
		}
	}
	return false
}

func textOf(content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ImageContent:
		return fmt.Sprintf("[%s, %d bytes, not shown]", c.MIMEType, len(c.Data))
	case *sdk.AudioContent:
		return fmt.Sprintf("[%s, %d bytes, not shown]", c.MIMEType, len(c.Data))
	case *sdk.ResourceLink:
		return fmt.Sprintf("[%s: %s]", c.Name, c.URI)
	case *sdk.EmbeddedResource:
		if r := c.Resource; r != nil && len(r.Blob) > 0 {
			return fmt.Sprintf("[%s, %d bytes, not shown]", r.URI, len(r.Blob))
		} else if r != nil {
			return r.Text
		}
	}
	return "[content of another kind, not shown]"
}
