package ollama

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// sizeLabel matches 361.82M, 8.0B and a plain count.
var sizeLabel = regexp.MustCompile(`^([\d.]+)([KMBT]?)$`)

// traits is what /api/show tells about a model.
type traits struct {
	llm.Info
	chats, thinks, mustSample bool
	digest                    string
}

// show asks about a model once, and again when it is seen with a new digest.
func (s *Server) show(ctx context.Context, name, digest string) (traits, error) {
	cached, _ := s.traits.Load(name)
	if known, ok := cached.(traits); ok && (digest == "" || digest == known.digest) {
		return known, nil
	}
	shown, err := s.client.Show(ctx, &api.ShowRequest{Model: name})
	if err != nil {
		return traits{}, err
	}
	found := traits{
		Info:   s.link.Sized(parameterCount(shown)),
		chats:  slices.Contains(shown.Capabilities, model.CapabilityCompletion),
		thinks: slices.Contains(shown.Capabilities, model.CapabilityThinking),
		digest: digest,
	}
	found.Tools = slices.Contains(shown.Capabilities, model.CapabilityTools)
	found.Local = shown.RemoteHost == "" && !cloudTag.MatchString(name) && s.link.Base.Hostname() != cloudHost
	architecture := fmt.Sprint(shown.ModelInfo["general.architecture"])
	found.mustSample = remote.MustSample(name) || remote.MustSample(architecture)
	found.Window = cmp.Or(s.window, defaultWindow)
	if trained, _ := shown.ModelInfo[architecture+".context_length"].(float64); trained > 0 {
		if !found.Local { // the window takes none of the operator's memory
			found.Window = cmp.Or(s.window, int(trained))
		}
		found.Window = min(found.Window, int(trained))
	}
	s.traits.Store(name, found)
	return found, nil
}

// parameterCount is zero if the server does not tell.
func parameterCount(shown *api.ShowResponse) float64 {
	if count, _ := shown.ModelInfo["general.parameter_count"].(float64); count > 0 {
		return count
	}
	label := sizeLabel.FindStringSubmatch(shown.Details.ParameterSize)
	if label == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(label[1], 64)
	return number * map[string]float64{"": 1, "K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}[label[2]]
}
