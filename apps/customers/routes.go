package customers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/handlers"
	"signoff/views"
)

// Agent is the name of the table's agent.
const Agent = "customers"

// Topic keeps the grid live. Publish it when the Book has changed.
const Topic = "customers"

// Mount adds the table's page and API to a server.
func (b *Book) Mount(server *handlers.Server) {
	server.Link(views.Link{Path: "/customers", Label: "Customers", Icon: "table"})
	server.Page("/customers", func(c echo.Context) (views.Page, error) {
		chat, err := server.ChatBeside(c, Agent, "Who lives in London?", "Delete the selected customers", "Add a customer named ")
		return views.Page{Title: "Customers", Main: page(b.liveGrid(c), chat)}, err
	})
	for path, act := range map[string]func(echo.Context) error{
		"/customers": b.addRow, "/customers/:id": b.editCell, "/customers/:id/select": b.toggleRow, "/customers/delete": b.deleteRows,
		"/customers/samples":  func(c echo.Context) error { return b.LoadSamples(c.Request().Context()) },
		"/customers/unselect": func(c echo.Context) error { return b.ClearSelection(c.Request().Context(), handlers.User(c)) },
	} {
		server.Action(path, func(c echo.Context) (handlers.Done, error) { return handlers.Done{}, refusal(act(c)) })
	}
	server.Action("/customers/import", b.importUpload)

	server.API(http.MethodGet, "/customers", func(c echo.Context) (any, error) {
		page, err := handlers.PageOf(c)
		if err != nil {
			return nil, err
		}
		list, err := b.List(c.Request().Context(), Query{Text: c.QueryParam("q"), After: page.After, Limit: page.Limit})
		return list, refusal(err)
	})
	server.API(http.MethodPost, "/customers/import", func(c echo.Context) (any, error) { return b.importFrom(c, c.Request().Body) })
	server.Handle(http.MethodGet, "/api/v1/customers/export", func(c echo.Context) error {
		handlers.Download(c, "customers.csv", "text/csv; charset=utf-8")
		return b.Export(c.Request().Context(), c.Response())
	})
}

// refusal gives the table's errors their HTTP status.
func refusal(err error) error {
	for own, kind := range map[error]error{ErrInvalid: agents.ErrInvalid, ErrNotFound: agents.ErrNotFound} {
		if errors.Is(err, own) {
			return agents.Refuse(kind, "%v", err)
		}
	}
	return err
}

func (b *Book) liveGrid(c echo.Context) views.Region {
	query := Query{Text: c.QueryParam("q"), After: c.QueryParam("after"), User: handlers.User(c)}
	return views.Region{Topics: []string{Topic}, Load: func(ctx context.Context) (templ.Component, error) {
		rows, err := b.List(ctx, query)
		if err != nil {
			return nil, refusal(err)
		}
		counts, err := b.Count(ctx, query, &rows)
		return grid(rows, counts), err
	}}
}

func parseID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, invalid("%q is not a customer's id", shorten(text))
	}
	return id, nil
}

func (b *Book) addRow(c echo.Context) error {
	var added Customer
	for _, f := range added.fields() {
		*f.value = c.FormValue("arg." + f.name)
	}
	_, err := b.Add(c.Request().Context(), added)
	return err
}

func (b *Book) editCell(c echo.Context) error {
	id, err := parseID(c.Param("id"))
	if err == nil {
		_, err = b.Update(c.Request().Context(), id, c.QueryParam("field"), c.FormValue("text"))
	}
	return err
}

func (b *Book) toggleRow(c echo.Context) error {
	id, err := parseID(c.Param("id"))
	if err != nil {
		return err
	}
	return b.Toggle(c.Request().Context(), handlers.User(c), id)
}

// deleteRows takes the ids that the page showed, since the selection may have changed since.
func (b *Book) deleteRows(c echo.Context) error {
	var ids []int64
	for _, text := range c.Request().PostForm["id"] {
		id, err := parseID(text)
		if err != nil {
			return err
		}
		ids = append(ids, id)
	}
	return b.Delete(c.Request().Context(), ids...)
}

type importResult struct {
	Imported int      `json:"imported"`
	Problems []string `json:"problems"`
}

func (b *Book) importFrom(c echo.Context, file io.Reader) (importResult, error) {
	imported, problems, err := b.Import(c.Request().Context(), http.MaxBytesReader(c.Response().Writer, io.NopCloser(file), MaxImportBytes))
	return importResult{imported, append([]string{}, problems...)}, refusal(err)
}

func (b *Book) importUpload(c echo.Context) (handlers.Done, error) {
	file, err := handlers.Upload(c, "file")
	if err != nil {
		return handlers.Done{}, err
	}
	defer func() { _ = file.Close() }()
	result, err := b.importFrom(c, file)
	lines := append([]string{fmt.Sprintf("Imported %s.", views.Count(result.Imported, "customer"))}, result.Problems...)
	return handlers.Done{Notice: strings.Join(lines, "\n")}, err
}
