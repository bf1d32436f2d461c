package handlers

import (
	"errors"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
)

// Reader limits a list of runs or cards to those that the caller may see.
func (s *Server) Reader(c echo.Context) *store.Reader { return s.site(c).Reader() }

// MayRead returns agents.ErrNotFound for a run that is not the caller's to see.
func (s *Server) MayRead(c echo.Context, run store.Run) error {
	reader := s.Reader(c)
	if reader == nil || !run.Private || run.Owner == reader.Name {
		return nil
	}
	if reader.WithCards {
		if has, err := s.DB.HasCards(c.Request().Context(), run.ID); has || err != nil {
			return absent(err, "run", run.ID)
		}
	}
	return absent(agents.ErrNotFound, "run", run.ID)
}

// absent words a record that is missing and one that is another's alike, so that nobody can tell which.
func absent(err error, what, id string) error {
	if errors.Is(err, agents.ErrNotFound) {
		return agents.Refuse(agents.ErrNotFound, "there is no %s %q; it may have been deleted, or be private to someone else", what, id)
	}
	return err
}

func (s *Server) ownThread(c echo.Context, id string) (store.Thread, error) {
	thread, err := s.Engine.Thread(c.Request().Context(), id)
	if err == nil && thread.Owner != User(c) {
		return store.Thread{}, absent(agents.ErrNotFound, "thread", id)
	}
	return thread, absent(err, "thread", id)
}

func (s *Server) readableRun(c echo.Context, id string) (store.Run, error) {
	run, err := s.DB.Run(c.Request().Context(), id)
	if err == nil {
		err = s.MayRead(c, run)
	}
	return run, absent(err, "run", id)
}

func (s *Server) readableCard(c echo.Context, id string) (*agents.Approval, error) {
	card, err := s.Engine.Approval(c.Request().Context(), id)
	if err == nil && !RoleOf(c).Includes(store.Approver) {
		_, err = s.readableRun(c, card.RunID)
	}
	return card, absent(err, "approval", id)
}

// decide is the one way from a request to Engine.Decide.
func (s *Server) decide(c echo.Context, id string, d agents.Decision) (runID string, err error) {
	if !RoleOf(c).Includes(store.Approver) {
		card, err := s.readableCard(c, id)
		if err != nil {
			return "", err
		}
		if !s.site(c).MayDecide(card, d.Verdict) {
			return "", forbidden("a %s may only answer, skip or reject the cards of their own runs: ask an approver", RoleOf(c))
		}
	}
	d.By = User(c)
	return s.Engine.Decide(c.Request().Context(), id, d)
}
