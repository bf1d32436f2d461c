package agents

import (
	"context"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/rank"
	"signoff/skills"
)

// mostRelevantTools is how many of a large set of tools a model is offered.
const mostRelevantTools = 10

// granted returns the tool if the run's own copy of its agent has it, and the
// agent as it is today still does.
func (s *setup) granted(agent *spec.Agent, name string) *tool.Tool {
	t, today := s.tools[name], s.agents[agent.Name]
	if t == nil && name == ReadResultTool {
		t = s.readResult
	}
	if t == nil || today == nil || t != s.readResult && (!today.Has(t) || !agent.Has(t)) {
		return nil
	}
	return t
}

// withSkills limits ctx to the skills that the agent had, and still has.
func (s *setup) withSkills(ctx context.Context, agent *spec.Agent) context.Context {
	if agent == nil {
		return ctx
	}
	for _, version := range []*spec.Agent{agent, s.agents[agent.Name]} {
		if version != nil && !version.HasAllSkills() {
			ctx = skills.WithAllowed(ctx, version.Skills)
		}
	}
	return ctx
}

// offer gives a session the agent's tools, and returns what it is told of skills.
// A small model is spared the tools that work inside a skill until it has read one.
func (s *setup) offer(ctx context.Context, session *plan.Session, agent *spec.Agent, task string, window, most int) skills.Catalogue {
	var catalogue skills.Catalogue
	if s.Skills != nil && len(agent.Skills) > 0 {
		catalogue = s.Skills.Snapshot().Catalogue(s.withSkills(ctx, agent), task)
	}
	session.Instructor, session.Shorthands = skills.ReadTool, map[string]llm.Call{}
	for _, name := range catalogue.Skills {
		if len(session.Repairs) > 0 {
			args, _ := tool.Encode(map[string]string{"name": name}) // a text always encodes
			session.Shorthands[name] = llm.Call{Name: skills.ReadTool, Args: args}
		}
	}
	var named, matched, ofSkills []*tool.Tool
	for _, name := range agent.Tools {
		if t := s.granted(agent, name); t != nil {
			named = append(named, t)
		}
	}
	for _, t := range s.Tools {
		switch {
		case slices.Contains(named, t) || s.granted(agent, t.Name) == nil:
		case t.Group != tool.GroupSkills:
			matched = append(matched, t)
		case slices.Contains(catalogue.Tools, t.Name) && (!session.Small || skills.Chooses(t.Name)):
			ofSkills = append(ofSkills, t)
		default:
			session.Spare = append(session.Spare, t)
		}
	}
	session.Spare = append(session.Spare, s.readResult)
	room := window*bytesPerToken/3 - toolBytes(ofSkills)
	most -= len(catalogue.Tools) + 1 // the tool that reads a long result may join them
	if toolBytes(named) > room || len(named) > most {
		named, matched = nil, slices.Concat(named, matched)
	}
	relevant, rest := narrow(matched, task, room-toolBytes(named), most-len(named))
	session.Tools, session.Spare = slices.Concat(named, ofSkills, relevant), append(session.Spare, rest...)
	return catalogue
}

// narrow keeps all the tools if they fit room, in bytes, and are no more than most. Otherwise it keeps those most relevant to the task.
func narrow(tools []*tool.Tool, task string, room, most int) (kept, rest []*tool.Tool) {
	if toolBytes(tools) <= room && len(tools) <= most {
		return tools, nil
	}
	items := make([]rank.Item, len(tools))
	for i, t := range tools {
		items[i] = rank.Item{Name: t.Name, Description: t.Description}
	}
	wanted, fillsUp := min(mostRelevantTools, most), toolBytes(tools) <= room
	if fillsUp { // only their number is too great
		wanted = most
	}
	order := rank.New(items).Search(task, wanted)
	for i := 0; fillsUp && len(order) < wanted; i++ {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	chosen := map[int]bool{}
	for _, i := range order {
		if size := toolBytes(tools[i : i+1]); size <= room || len(chosen) == 0 {
			chosen[i], room = true, room-size
		}
	}
	for i, t := range tools {
		if chosen[i] {
			kept = append(kept, t)
		} else {
			rest = append(rest, t)
		}
	}
	return kept, rest
}

func toolBytes(tools []*tool.Tool) (size int) {
	for _, t := range tools {
		size += len(t.Name) + len(t.Description) + len(t.Params.Offered())
	}
	return size
}

// invokeSkill gives a message that begins with /name its skill's instructions.
func (s *setup) invokeSkill(ctx context.Context, agent *spec.Agent, message *Message) error {
	if s.Skills == nil {
		return nil
	}
	called, err := s.Skills.Snapshot().Invoke(s.withSkills(ctx, agent), message.Text)
	if err != nil {
		return Refuse(ErrInvalid, "the skill cannot be read: %v", err)
	}
	if called != nil {
		message.Skill, message.Instructions = called.Skill.Name, called.Instructions
	}
	return nil
}
