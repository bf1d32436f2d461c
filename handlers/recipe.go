package handlers

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"signoff/agents/recipe"
	"signoff/store"
	"signoff/views"
)

// inputParam starts each parameter of the editor's address that names an input, and ends with the value's key.
const inputParam = "input."

// recipeRoutes are "Save as workflow". The choices travel to the editor in its address, so nothing is stored until it saves.
func (p *workflowPages) recipeRoutes() {
	p.Page("/runs/:id/save", func(c echo.Context) (views.Page, error) {
		saved, err := p.recipe(c, c.Param("id"))
		return views.Page{Title: "Save as workflow", Main: views.SaveAsWorkflow(c.Param("id"), saved)}, err
	}, store.Admin)
	p.Action("/runs/:id/save", func(c echo.Context) (Done, error) {
		query := url.Values{"from": {c.Param("id")}, "as": {c.FormValue("name")}}
		for _, key := range c.Request().PostForm["pick"] {
			query.Set(inputParam+key, strings.TrimSpace(c.FormValue(inputParam+key)))
		}
		_, err := p.recipeYAML(c, c.Param("id"), query)
		return Done{Location: "/edit/workflows?" + query.Encode()}, err
	}, store.Admin)
}

func (p *workflowPages) recipe(c echo.Context, runID string) (*recipe.Recipe, error) {
	if _, err := p.readableRun(c, runID); err != nil {
		return nil, err
	}
	run, err := p.Engine.Run(c.Request().Context(), runID)
	if err != nil {
		return nil, err
	}
	return recipe.Of(p.Engine, run)
}

func (p *workflowPages) recipeYAML(c echo.Context, runID string, query url.Values) (string, error) {
	saved, err := p.recipe(c, runID)
	if err != nil {
		return "", err
	}
	inputs := map[string]string{}
	for param := range query {
		if key, ok := strings.CutPrefix(param, inputParam); ok {
			inputs[key] = query.Get(param)
		}
	}
	return saved.YAML(inputs)
}
