package handlers

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/store"
	"signoff/views"
)

func (p *workflowPages) editorRoutes() {
	for _, kind := range []string{views.KindAgents, views.KindWorkflows} {
		e, path := editor{p, kind}, "/edit/"+kind
		p.Page(path, e.page, store.Admin)
		p.Action(path, e.submit, store.Admin)
		p.Action(path+"/delete", e.remove, store.Admin)
		p.Handle(http.MethodPost, path+"/check", e.checkAsTyped, store.Admin)
	}
}

// editor edits either agents or workflows.
type editor struct {
	*workflowPages
	kind string
}

// page opens ?name=, or else a new file that starts from ?copy=, a run (?from=) or a ?template=.
func (e editor) page(c echo.Context) (page views.Page, err error) {
	draft := views.Draft{Kind: e.kind, Name: c.QueryParam("name")}
	switch {
	case draft.Name != "":
		err = e.openNamed(&draft)
	case c.QueryParam("copy") != "":
		draft.Name = c.QueryParam("copy")
		err = e.openNamed(&draft)
		draft = views.Draft{Kind: e.kind, Name: draft.Name + "-copy", Text: draft.Text}
	case c.QueryParam("from") != "":
		draft.Name = c.QueryParam("as")
		draft.Text, err = e.recipeYAML(c, c.QueryParam("from"), c.QueryParams())
	default:
		draft.Text = views.Starter(e.kind, c.QueryParam("template"))
	}
	if err != nil {
		return page, err
	}
	if id := c.QueryParam("run"); id != "" {
		if _, err := e.readableRun(c, id); err != nil {
			return page, err
		}
		draft.TestRun = e.runRegion(id, views.TestRun)
	}
	e.check(&draft)
	return views.Page{Title: draft.Title(), Main: views.Editor(draft), Section: "/" + draft.Kind}, nil
}

func (e editor) openNamed(draft *views.Draft) error {
	file, err := e.files.open(e.kind, draft.Name)
	source, inForce := e.sources(e.kind)[draft.Name]
	switch {
	case err != nil:
		return err
	case file.version != "":
		draft.Text, draft.Seen = file.text, []string{file.version}
	case inForce:
		draft.Text, draft.ReadOnly = e.files.text(e.kind, draft.Name, source), e.files.home(source)
	default:
		return agents.Refuse(agents.ErrNotFound, "there is no %s %q; it may have been deleted", draft.Noun(), draft.Name)
	}
	return nil
}

// check fills in what is known of a draft without saving it.
func (e editor) check(draft *views.Draft) {
	name := draft.Name
	if !spec.ValidName(name) {
		name = "untitled"
	}
	if e.kind == views.KindAgents {
		draft.Agent, draft.Problems = e.files.Checker().CheckAgent(name+".yaml", []byte(draft.Text))
	} else {
		draft.Workflow, draft.Problems = e.files.Checker().CheckWorkflow(name+".yaml", []byte(draft.Text))
	}
	if source, inForce := e.sources(e.kind)[draft.Name]; inForce && e.files.home(source) != views.HomeData {
		draft.Namesake = e.files.home(source)
	}
}

func (e editor) typed(c echo.Context) views.Draft {
	draft := views.Draft{Kind: e.kind, Name: c.FormValue("name"), Text: views.UnixLines(c.FormValue("text")), Seen: c.Request().PostForm["version"]}
	e.check(&draft)
	return draft
}

func (e editor) checkAsTyped(c echo.Context) error {
	if err := parseForm(c.Request()); err != nil {
		return err
	}
	draft := e.typed(c)
	if file, err := e.files.open(e.kind, draft.Name); err == nil && draft.Seen != nil && file.version != "" && file.version != draft.Seen[0] {
		draft.Newer, draft.Difference = file.version, udiff.Unified("saved", "yours", views.UnixLines(file.text), draft.Text)
	}
	return e.render(c, http.StatusOK, views.Findings(draft))
}

func (e editor) submit(c echo.Context) (Done, error) {
	draft := e.typed(c)
	if draft.Problems.Err() != nil {
		first := draft.Problems[slices.IndexFunc(draft.Problems, func(p spec.Problem) bool { return !p.Warning })]
		return Done{}, invalid("correct line %d first: %s", first.Line, first.Message)
	}
	if c.FormValue("do") == "test" && draft.Workflow != nil {
		run, err := e.startFromForm(c, draft.Workflow, agents.Start{Draft: draft.Workflow, Origin: views.OriginTest})
		page := previousPage(c)
		query := page.Query()
		query.Del("step")
		query.Del("events")
		query.Set("run", run.ID)
		return Done{Location: "/edit/" + e.kind + "?" + query.Encode()}, err
	}
	if err := e.save(draft); err != nil {
		return Done{}, err
	}
	switch {
	case e.kind == views.KindWorkflows:
		return Done{Location: views.WorkflowURL(draft.Name)}, nil
	case c.FormValue("do") == "chat":
		return Done{Location: "/?agent=" + draft.Name}, nil
	}
	return Done{Location: "/agents"}, nil
}

func (e editor) save(draft views.Draft) error {
	if draft.Namesake == views.HomeProject && draft.Seen == nil {
		return agents.Refuse(agents.ErrConflict, "the project has its own %s named %s: choose another name", draft.Noun(), draft.Name)
	}
	return e.change(draft, func(file ownFile) error { return file.write(draft.Text) })
}

func (e editor) remove(c echo.Context) (Done, error) {
	draft := views.Draft{Kind: e.kind, Name: c.FormValue("name"), Seen: []string{c.FormValue("version")}}
	return Done{Location: "/" + e.kind}, e.change(draft, func(file ownFile) error {
		if file.version == "" {
			return agents.Refuse(agents.ErrNotFound, "the data folder has no %s %q; it may have been deleted already", draft.Noun(), draft.Name)
		}
		return os.Remove(file.path)
	})
}

// change alters a file that is as the person saw it, and puts the result in force.
func (e editor) change(draft views.Draft, alter func(ownFile) error) error {
	e.saving.Lock()
	defer e.saving.Unlock()
	file, err := e.files.open(e.kind, draft.Name)
	if err = cmp.Or(err, file.unchanged(draft.Seen)); err != nil {
		return err
	}
	if err := alter(file); err != nil {
		return err
	}
	if err := e.files.Reload(); err != nil {
		return fmt.Errorf("the file was changed, but the change is not in force: %w", err)
	}
	return nil
}
