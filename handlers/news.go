package handlers

import (
	"context"
	"encoding/json"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/outbox"
	"signoff/store"
	"signoff/views"
)

// mostNews bounds each list of /notifications.
const mostNews = 50

// newsRoutes serves the page that turns a browser's notifications on. The script follows
// the same page's socket to learn what is new, so it is told only what the person may see.
func (s *Server) newsRoutes() {
	s.Page("/notifications", func(c echo.Context) (views.Page, error) {
		reader := s.Reader(c)
		cards := views.Region{Topics: []string{agents.TopicApprovals}, Load: func(ctx context.Context) (templ.Component, error) {
			news, err := s.waitingNews(ctx, reader)
			return views.NewsList("waiting-news", "No card is waiting.", news), err
		}}
		failures := views.Region{Topics: []string{agents.TopicRuns}, Load: func(ctx context.Context) (templ.Component, error) {
			runs, err := s.Engine.Runs(ctx, store.RunFilter{Status: string(agents.Failed), Reader: reader}, store.Page{Limit: mostNews})
			return views.NewsList("failed-news", "No run has failed.", mapAll(runs.Items, func(run store.Run) views.News {
				return views.News{ID: run.ID, RunID: run.ID, Status: run.Status, Title: "A run of " + run.Agent + " failed", Detail: run.Title, At: run.EndedAt}
			})), err
		}}
		return views.Page{Title: "Notifications", Main: views.Notifications(cards, failures)}, nil
	})
}

func (s *Server) waitingNews(ctx context.Context, reader *store.Reader) (news []views.News, err error) {
	rows, err := s.DB.NewestApprovals(ctx, store.ApprovalFilter{Reader: reader}, mostNews)
	for _, row := range rows {
		var card agents.Approval
		if err := json.Unmarshal(row.Card, &card); err != nil {
			return nil, err
		}
		news = append(news, views.News{ID: card.ID, RunID: card.Asker.Root, Status: string(agents.Waiting), Title: outbox.Headline(&card), Detail: card.Sentence, At: card.CreatedAt})
	}
	return news, err
}
