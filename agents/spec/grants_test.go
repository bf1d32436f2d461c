package spec_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"signoff/agents/spec"
)

func TestToolsAreGrantedByNameOrPattern(t *testing.T) {
	agent := mustParse(t, "prompt: x\ntools: [fs_*, read_file]")
	for name, want := range map[string]bool{"fs_read": true, "read_file": true, "read_file2": false, "nfs_read": false, "fs": false} {
		if agent.Allows(name) != want {
			t.Errorf("Allows(%q) should be %v", name, want)
		}
	}
}

func TestSkillsSurviveBeingStored(t *testing.T) {
	for line, want := range map[string][2]bool{"": {}, "skills: []": {}, "skills: all": {true, false}, "skills: [pdf]": {false, true}, "skills: [all]": {}} {
		stored, err := json.Marshal(mustParse(t, "prompt: x\n"+line))
		var agent spec.Agent
		if err != nil || json.Unmarshal(stored, &agent) != nil {
			t.Fatalf("%s: %v", stored, err)
		}
		if got := [2]bool{agent.HasAllSkills(), slices.Contains(agent.Skills, "pdf")}; got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestFaultyGrants(t *testing.T) {
	for line, want := range map[string]string{"skills: pdf": "a.yaml:2: skills must be all, or a list", `tools: ["fs_["]`: `a.yaml:2: "fs_[" is neither`} {
		if _, err := spec.ParseAgent("a.yaml", []byte("prompt: x\n"+line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
