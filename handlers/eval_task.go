package handlers

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/views"
)

// MountEvalTasks lets a run's page download the run as the task file that write makes of it.
func (s *Server) MountEvalTasks(write func(ctx context.Context, engine *agents.Engine, runID string) ([]byte, error)) {
	s.evalTasks = true
	s.Handle(http.MethodGet, "/runs/:id/task.yaml", func(c echo.Context) error {
		run, err := s.Engine.Run(c.Request().Context(), c.Param("id"))
		switch {
		case err != nil:
			return err
		case !s.site(c).MayReadExchanges(run.Run):
			return forbidden("a task quotes what the model was sent, which only %s can read: ask them for it", run.Owner)
		case !views.MakesTask(run):
			return invalid("only a chat turn or a plan that has ended, and asked a model, can become a task: choose another run")
		}
		task, err := write(c.Request().Context(), s.Engine, run.ID)
		if err != nil {
			return err
		}
		Download(c, "run-"+run.ID+".yaml", "application/yaml")
		_, err = c.Response().Write(task)
		return err
	})
}
