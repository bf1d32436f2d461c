package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/agents/tool"
)

const (
	maxTools       = 2000
	longestName    = 64
	maxDescription = 4000
)

// catalogue is what a server offered at one moment.
type catalogue struct {
	fingerprint string
	tools       []*tool.Tool
	warnings    []string
}

func (s *server) list(l *link) (catalogue, error) {
	ctx, cancel := context.WithTimeout(s.ctx, answerLimit)
	defer cancel()
	var listed []*sdk.Tool
	for item, err := range l.session.Tools(ctx, nil) {
		if can := l.session.InitializeResult().Capabilities; isAnswer(err) && (can == nil || can.Tools == nil) {
			break // it has only prompts or resources
		}
		if err != nil {
			return catalogue{}, err
		}
		if listed = append(listed, item); len(listed) > maxTools {
			return catalogue{}, fmt.Errorf("it has over %d", maxTools)
		}
	}
	listed = slices.DeleteFunc(listed, func(item *sdk.Tool) bool { return item == nil || !s.def.offers(item.Name) })
	slices.SortStableFunc(listed, func(a, b *sdk.Tool) int { return strings.Compare(a.Name, b.Name) })

	s.mutex.Lock()
	known := s.catalogue
	s.mutex.Unlock()
	next := catalogue{fingerprint: fingerprint(listed)}
	if next.fingerprint == known.fingerprint {
		return known, nil
	}
	for _, item := range listed {
		made, err := s.makeTool(item, s.toolName(item.Name, listed))
		if err != nil {
			next.warnings = append(next.warnings, s.mask(fmt.Sprintf("%.100q is left out: %v", item.Name, err)))
			continue
		}
		next.tools = append(next.tools, made)
	}
	return next, nil
}

// toolName is SERVER_TOOL in the letters that every model takes. A name that had
// to be cut, or whose respelling is another tool's too, ends in a hash of the original.
func (s *server) toolName(own string, all []*sdk.Tool) string {
	respell := func(name string) string { return notInName.ReplaceAllString(name, "_") }
	plain := respell(own)
	name := s.def.Prefix() + plain
	shared := plain != own && slices.ContainsFunc(all, func(other *sdk.Tool) bool { return other.Name != own && respell(other.Name) == plain })
	if !shared && len(name) <= longestName {
		return name
	}
	hash := "_" + fingerprint(s.def.Name, own)[:8]
	return name[:min(len(name), longestName-len(hash))] + hash
}

func (s *server) makeTool(item *sdk.Tool, name string) (*tool.Tool, error) {
	params, err := loadSchema(item.InputSchema)
	if err != nil {
		return nil, err
	}
	var hints sdk.ToolAnnotations
	if s.def.TrustHints && item.Annotations != nil {
		hints = *item.Annotations
	}
	t := &tool.Tool{
		Name: name, Group: tool.GroupMCP, Description: fmt.Sprintf("%.*s", maxDescription, s.mask(strings.TrimSpace(cmp.Or(item.Description, item.Title)))), Params: params,
		ReadOnly: hints.ReadOnlyHint || matches(s.def.ReadOnly, item.Name), Idempotent: hints.IdempotentHint, Timeout: s.def.timeout(),
		Behaviour: fingerprint(s.identity, item.Name, item.Description, item.InputSchema, hints),
	}
	t.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		return s.call(ctx, item.Name, t.Behaviour, args)
	}
	return t, t.Validate()
}
