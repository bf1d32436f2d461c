package incidents

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/handlers"
	"signoff/views"
)

// Mount adds the pages, the API and the webhook to a server.
func (d *Desk) Mount(server *handlers.Server) {
	server.Link(views.Link{Path: "/incidents", Label: "Incidents", Icon: "alert"})
	server.Page("/incidents", func(c echo.Context) (views.Page, error) {
		page, err := handlers.PageOf(c)
		return views.Page{Title: "Incidents", Main: listPage(d.liveList(c.QueryParam("status"), page), d.liveRota())}, err
	})
	server.Page("/incidents/:id", func(c echo.Context) (views.Page, error) {
		incident, err := d.named(c)
		if err != nil {
			return views.Page{}, err
		}
		chat, err := server.ChatAbout(c, Triage, inputFor(incident.ID), "Find the runbook", "List similar past incidents", "Draft a status update", "Who is on call?")
		return views.Page{Title: incident.name(), Main: incidentPage(d.liveIncident(incident), chat)}, err
	})

	server.Action("/incidents", func(c echo.Context) (handlers.Done, error) {
		report := Report{Title: c.FormValue("arg.title"), Description: views.UnixLines(c.FormValue("arg.description")), Severity: c.FormValue("arg.severity")}
		incident, err := d.Report(c.Request().Context(), report, handlers.User(c), "form")
		return handlers.Done{Location: incident.path()}, err
	})
	server.Action("/incidents/rota", func(c echo.Context) (handlers.Done, error) {
		// What is no number counts as 0, which SaveRota refuses as a shift, and as any version but the first.
		days, _ := strconv.Atoi(c.FormValue("days"))
		version, _ := strconv.ParseInt(c.FormValue("version"), 10, 64)
		return handlers.Done{Notice: "The rota is saved."}, d.SaveRota(c.Request().Context(), c.FormValue("text"), days, version)
	})
	for path, act := range map[string]func(ctx context.Context, id int64, text, by string) error{
		"severity": d.SetSeverity, "assignee": d.Assign,
		"resolve": func(ctx context.Context, id int64, _, by string) error { return d.Resolve(ctx, id, by) },
	} {
		server.Action("/incidents/:id/"+path, func(c echo.Context) (handlers.Done, error) {
			incident, err := d.named(c)
			if err == nil {
				err = act(c.Request().Context(), incident.ID, c.FormValue("text"), handlers.User(c))
			}
			return handlers.Done{}, err
		})
	}
	d.mountAPI(server)
}

func (d *Desk) mountAPI(server *handlers.Server) {
	server.API(http.MethodGet, "/incidents", func(c echo.Context) (any, error) {
		page, err := handlers.PageOf(c)
		if err != nil {
			return nil, err
		}
		return d.List(c.Request().Context(), c.QueryParam("status"), page)
	})
	server.API(http.MethodGet, "/incidents/:id", func(c echo.Context) (any, error) { return d.named(c) })
	server.API(http.MethodPost, "/incidents", func(c echo.Context) (any, error) {
		var report Report
		if err := handlers.ReadJSON(c, &report); err != nil {
			return nil, err
		}
		return d.Report(c.Request().Context(), report, handlers.User(c), "api")
	})
	server.Hook("/alerts", func(c echo.Context) error {
		body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, MaxDeliveryBytes))
		if err == nil {
			err = d.Receive(c.Request().Context(), body, handlers.User(c))
		}
		if err != nil {
			return err
		}
		return c.JSON(http.StatusAccepted, struct{}{})
	})
}

// named is the incident in a request's path.
func (d *Desk) named(c echo.Context) (Incident, error) {
	id, err := strconv.ParseInt(c.Param("id"), 10, 64)
	if err != nil {
		return Incident{}, agents.Refuse(agents.ErrNotFound, "%.40q is not an incident's number: take one from the list of incidents", c.Param("id"))
	}
	return d.reader(c.Request().Context()).incident(id)
}
