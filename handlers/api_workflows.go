package handlers

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
)

type workflowJSON struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Input       *tool.Schema `json:"input"`
	Webhook     bool         `json:"webhook"`
	NextTick    time.Time    `json:"next_tick,omitzero"`
}

func workflowAsJSON(d *workflow.Definition) workflowJSON {
	described := workflowJSON{Name: d.Name, Description: d.Description, Input: d.Input, Webhook: d.Webhook}
	if d.Schedule != nil {
		described.NextTick = d.Schedule.Next(time.Now())
	}
	return described
}

func (s *Server) workflowAPI() {
	s.API(http.MethodGet, "/workflows", func(echo.Context) (any, error) {
		return store.List[workflowJSON]{Items: mapAll(s.Engine.Workflows(), workflowAsJSON)}, nil
	})
	s.API(http.MethodGet, "/workflows/:name", func(c echo.Context) (any, error) {
		d, err := s.Engine.Workflow(c.Param("name"))
		if err != nil {
			return nil, err
		}
		return workflowAsJSON(d), nil
	})
	s.RunAPI(http.MethodPost, "/workflows/:name/runs", func(c echo.Context) (string, error) {
		var body struct {
			Input json.RawMessage `json:"input"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return "", err
		}
		return s.startWorkflow(c, body.Input, originAPI)
	})
	s.RunAPI(http.MethodPost, "/runs/:id/again", func(c echo.Context) (string, error) {
		var body struct {
			From string `json:"from"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return "", err
		}
		run, err := s.Engine.RunAgain(c.Request().Context(), c.Param("id"), body.From, User(c), originAPI)
		return run.ID, err
	})
	s.Hook("/workflows/:name", s.workflowHook)
}

func (s *Server) startWorkflow(c echo.Context, input json.RawMessage, origin string) (runID string, err error) {
	run, err := s.Engine.StartWorkflow(c.Request().Context(), agents.Start{
		Workflow: c.Param("name"), Input: input, Key: c.Request().Header.Get("Idempotency-Key"), By: User(c), Origin: origin,
	})
	return run.ID, err
}

// workflowHook takes the body as the input. Senders add fields as they please, so those that the workflow does not declare are dropped.
func (s *Server) workflowHook(c echo.Context) error {
	d, err := s.Engine.Workflow(c.Param("name"))
	if err != nil || !d.Webhook {
		return agents.Refuse(agents.ErrNotFound, "no workflow %q takes webhooks: add webhook: true to its file, in the data folder or a trusted project", c.Param("name"))
	}
	var body json.RawMessage
	if err := ReadJSON(c, &body); err != nil {
		return err
	}
	input, err := d.Input.Declared(body)
	if err != nil {
		return invalid("the body is the workflow's input: %v", err)
	}
	id, err := s.startWorkflow(c, input, agents.OriginWebhook)
	if err != nil {
		return err
	}
	return writeJSON(c, http.StatusAccepted, map[string]string{"id": id})
}
