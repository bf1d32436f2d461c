package handlers

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/workflow"
	"signoff/store"
	"signoff/views"
)

// runsMeasured is how many of a workflow's latest runs its figures cover.
const runsMeasured = 100

type workflowPages struct {
	*Server
	files Definitions
	// saving makes comparing a file and replacing it one act.
	saving sync.Mutex
}

// MountWorkflowPages adds the pages of workflows and agents, and their editor.
func (s *Server) MountWorkflowPages(files Definitions) {
	p := &workflowPages{Server: s, files: files}
	s.Link(views.Link{Path: "/workflows", Label: "Workflows", Icon: "flow"})
	s.Link(views.Link{Path: "/agents", Label: "Agents", Icon: "agent", Role: store.Admin})
	s.Page("/workflows", p.listPage)
	s.Page("/workflows/:name", p.workflowPage)
	s.Action("/workflows/:name/run", func(c echo.Context) (Done, error) {
		d, err := s.Engine.Workflow(c.Param("name"))
		if err != nil {
			return Done{}, err
		}
		run, err := p.startFromForm(c, d, agents.Start{Workflow: d.Name, Origin: originForm})
		return Done{Location: views.RunURL(run.ID)}, err
	})
	s.Page("/agents", func(echo.Context) (views.Page, error) {
		return views.Page{Title: "Agents", Main: views.Region{Topics: []string{agents.TopicSetup}, Load: p.agentList}}, nil
	}, store.Admin)
	p.editorRoutes()
	p.recipeRoutes()
}

func (p *workflowPages) startFromForm(c echo.Context, d *workflow.Definition, start agents.Start) (run store.Run, err error) {
	if start.By = User(c); d.Input != nil {
		if start.Input, err = views.ReadArgs(d.Input, nil, c.Request().PostForm); err != nil {
			return run, invalid("%v", err)
		}
	}
	return p.Engine.StartWorkflow(c.Request().Context(), start)
}

// sources maps the name of each agent or workflow in force to its Source.
func (p *workflowPages) sources(kind string) map[string]string {
	sources := map[string]string{}
	if kind == views.KindAgents {
		for _, agent := range p.Engine.Agents() {
			sources[agent.Name] = agent.Source
		}
		return sources
	}
	for _, d := range p.Engine.Workflows() {
		sources[d.Name] = d.Source
	}
	return sources
}

func (p *workflowPages) broken(kind string) []views.BrokenFile {
	return p.files.broken(kind, p.sources(kind))
}

func (p *workflowPages) summary(ctx context.Context, d *workflow.Definition, runs int) (views.WorkflowSummary, error) {
	filter := store.RunFilter{Kind: agents.KindWorkflow, Agent: d.Name, Reader: views.SiteOf(ctx).Reader()}
	latest, err := p.Engine.Runs(ctx, filter, store.Page{Limit: runs})
	summary := views.WorkflowSummary{Definition: d, Home: p.files.home(d.Source), Runs: latest.Items}
	if d.Schedule != nil && err == nil {
		summary.NextTick, err = p.nextTick(ctx, d)
	}
	return summary, err
}

// nextTick counts from the last tick, as a schedule such as @every 10m does.
func (p *workflowPages) nextTick(ctx context.Context, d *workflow.Definition) (time.Time, error) {
	stored, err := p.DB.Schedules(ctx)
	if next := d.Schedule.Next(stored[d.Name].LastTick); strings.HasSuffix(stored[d.Name].Times, d.Schedule.Cron) && next.After(time.Now()) {
		return next, err
	}
	return d.Schedule.Next(time.Now()), err
}

func (p *workflowPages) listPage(echo.Context) (views.Page, error) {
	list := views.Region{Topics: []string{agents.TopicSetup, agents.TopicRuns}, Load: func(ctx context.Context) (_ templ.Component, err error) {
		workflows := p.Engine.Workflows()
		summaries := make([]views.WorkflowSummary, len(workflows))
		for i, d := range workflows {
			if summaries[i], err = p.summary(ctx, d, 1); err != nil {
				return nil, err
			}
		}
		return views.Workflows(summaries, p.broken(views.KindWorkflows)), nil
	}}
	return views.Page{Title: "Workflows", Main: list}, nil
}

func (p *workflowPages) workflowPage(c echo.Context) (views.Page, error) {
	name := c.Param("name")
	return views.Page{Title: name, Main: views.Region{Topics: []string{agents.TopicSetup, agents.TopicRuns}, Load: func(ctx context.Context) (templ.Component, error) {
		d, err := p.Engine.Workflow(name)
		if err != nil {
			return nil, err
		}
		summary, err := p.summary(ctx, d, runsMeasured)
		broken := slices.DeleteFunc(p.broken(views.KindWorkflows), func(f views.BrokenFile) bool { return f.Name != name })
		return views.Workflow(summary, broken), err
	}}}, nil
}

func (p *workflowPages) agentList(context.Context) (templ.Component, error) {
	summaries := mapAll(p.Engine.Agents(), func(agent *spec.Agent) views.AgentSummary {
		return views.AgentSummary{Agent: agent, Home: p.files.home(agent.Source)}
	})
	return views.Agents(summaries, p.broken(views.KindAgents)), nil
}
