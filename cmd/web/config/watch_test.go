package config_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"signoff/cmd/web/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestWatchFollowsEveryWayOfSaving(t *testing.T) {
	f := setUp(t, nil)
	loader, changes, ended := f.loader(), make(chan *config.Config, 100), make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { ended <- loader.Watch(ctx, func(c *config.Config) { changes <- c }) }()
	defer func() { cancel(); f.must(<-ended) }()
	await := func(holds func(*config.Config) bool) {
		for !holds(<-changes) {
			t.Log("an earlier state went by")
		}
	}
	awaitAgent := func(want string) {
		t.Log("awaiting", want)
		await(func(c *config.Config) bool { return strings.Contains(agentsOf(c), want) })
	}
	awaitAgent("assistant")

	f.put(projectAgents+"a.yaml", "prompt: in-a-new-folder")
	awaitAgent("a=in-a-new-folder")
	for _, prompt := range []string{"renamed", "renamed-again"} {
		f.put(projectAgents+".draft", "prompt: "+prompt)
		f.must(os.Rename(f.path(projectAgents+".draft"), f.path(projectAgents+"a.yaml")))
		awaitAgent("a=" + prompt)
	}
	f.must(os.Rename(f.path("project/.signoff"), f.path("project/old")))
	for _, prompt := range []string{"in-a-replaced-folder", "in-place"} {
		f.put(projectAgents+"a.yaml", "prompt: "+prompt)
		awaitAgent("a=" + prompt)
	}

	f.put("dotfiles/signoff.yaml", "policy: [{tool: '*', action: deny}]")
	f.put(configFile, "-> ../dotfiles/signoff.yaml")
	await(denies)
	f.put("dotfiles/signoff.yaml", "policy: [")
	await(func(c *config.Config) bool { return denies(c) && c.Problems.Err() != nil })
}
