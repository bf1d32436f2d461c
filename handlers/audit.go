package handlers

import (
	"io"
	"iter"
	"net/http"

	"github.com/labstack/echo/v4"

	"signoff/agents/audit"
	"signoff/store"
	"signoff/views"
)

func (s *Server) audit() audit.Log { return audit.Log{DB: s.DB, Engine: s.Engine} }

func (s *Server) auditRoutes() {
	s.Page("/audit", func(c echo.Context) (views.Page, error) {
		list, err := s.auditList(c)
		return views.Page{Title: "Audit", Main: views.Audit(list)}, err
	}, store.Admin)
	s.API(http.MethodGet, "/audit", func(c echo.Context) (any, error) { return s.auditList(c) }, store.Admin)
	for _, prefix := range []string{"", apiPrefix} {
		s.Handle(http.MethodGet, prefix+"/audit.jsonl", s.auditExport("audit.jsonl", "application/x-ndjson", audit.WriteJSONLines), store.Admin)
		s.Handle(http.MethodGet, prefix+"/audit.csv", s.auditExport("audit.csv", "text/csv; charset=utf-8", audit.WriteCSV), store.Admin)
	}
}

func (s *Server) auditList(c echo.Context) (store.List[audit.Entry], error) {
	filter, page, err := s.runQuery(c)
	if err != nil {
		return store.List[audit.Entry]{}, err
	}
	return s.audit().List(c.Request().Context(), audit.Period{From: filter.From, Until: filter.Until}, page)
}

func (s *Server) auditExport(name, contentType string, write func(io.Writer, iter.Seq2[audit.Entry, error]) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		filter, _, err := s.runQuery(c)
		if err != nil {
			return err
		}
		Download(c, name, contentType)
		c.Response().WriteHeader(http.StatusOK)
		if err := write(c.Response(), s.audit().Entries(c.Request().Context(), audit.Period{From: filter.From, Until: filter.Until}, "")); err != nil {
			logFailure(c, http.StatusInternalServerError, err)
			panic(http.ErrAbortHandler) // breaks the connection, so that a part never passes for the whole
		}
		return nil
	}
}
