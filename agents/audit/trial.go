package audit

import (
	"context"
	"slices"

	"signoff/agents"
	"signoff/agents/policy"
)

// The bounds of a trial.
const (
	mostTried   = 2000
	mostMatches = 100
)

// Trial is what a rule would have made of the latest calls.
type Trial struct {
	Tried, Matched, Changed int
	// Matches holds the first of those that matched, changed ones first.
	Matches []Match
}

// Match is a past call that a rule is about.
type Match struct {
	Entry
	// Now is the verdict of the rules in force, and Then the verdict with the new rule among them.
	Now, Then policy.Verdict
	// Shadowed reports that an earlier rule decides, and Faulty that the new one could not be evaluated.
	Shadowed, Faulty bool
}

// Changes reports whether the call would be treated differently.
func (m Match) Changes() bool { return m.Now.Action != m.Then.Action || m.Now.Terms != m.Then.Terms }

// Try judges the latest 2,000 calls, reads included, with a rule placed below the first `below` rules in force. It changes nothing.
func (l Log) Try(ctx context.Context, rule policy.Rule, below int) (trial Trial, err error) {
	if err := rule.Validate(); err != nil {
		return trial, agents.Refuse(agents.ErrInvalid, "%v", err)
	}
	inForce := l.Engine.Policy()
	var rules []policy.Rule
	for _, each := range inForce.Rules() {
		rules = append(rules, each)
	}
	below = min(max(below, 0), len(rules))
	// Every one of these rules has been validated.
	earlier, _ := policy.New(rules[:below])
	proposed, _ := policy.New(slices.Insert(rules, below, rule))
	probe, _ := policy.New([]policy.Rule{{Tool: rule.Tool, Agent: rule.Agent, Origin: rule.Origin, When: rule.When, Action: policy.Allow}})

	var unchanged []Match
	for entry, err := range l.walk(ctx, Period{}, "", true, l.liveCalls) {
		if err != nil || trial.Tried == mostTried {
			return trial.with(unchanged), err
		}
		trial.Tried++
		probed := probe.DecideAll(entry.judged)
		if !slices.ContainsFunc(entry.judged, func(call policy.Call) bool { return probe.Decide(call).Ruled }) {
			continue
		}
		match := Match{Entry: entry, Now: inForce.DecideAll(entry.judged), Then: proposed.DecideAll(entry.judged), Faulty: probed.Action == policy.Deny}
		match.Shadowed = !match.Changes() && earlier.DecideAll(entry.judged).Ruled
		list := &unchanged
		if trial.Matched++; match.Changes() {
			trial.Changed++
			list = &trial.Matches
		}
		if len(*list) < mostMatches {
			*list = append(*list, match)
		}
	}
	return trial.with(unchanged), nil
}

func (t Trial) with(unchanged []Match) Trial {
	t.Matches = append(t.Matches, unchanged[:min(len(unchanged), mostMatches-len(t.Matches))]...)
	return t
}

// liveCalls passes over pruned runs, whose arguments may have been shortened.
func (l Log) liveCalls(ctx context.Context, runID string) ([]Entry, error) {
	run, err := l.Engine.Run(ctx, runID)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(calls(run), func(e Entry) bool { return e.judged == nil }), nil
}
