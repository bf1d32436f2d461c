package handlers

import (
	"cmp"
	"context"
	"mime/multipart"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

const (
	turnsShown = 20
	// newThread is the value of ?thread= that asks for an empty chat.
	newThread  = "new"
	originChat = "chat"
)

func (s *Server) chatRoutes() {
	s.Page("/", func(c echo.Context) (views.Page, error) {
		chat, err := s.chat(c, c.QueryParam("thread"), c.QueryParam("agent"), false)
		return views.Page{Title: cmp.Or(chat.Thread.Title, "Chat"), Main: views.ChatPane(chat), Side: views.ThreadSide(s.threadList(c))}, err
	})
	s.Action("/chat/send", s.send)
	s.Action("/chat/warm", func(c echo.Context) (Done, error) {
		request, err := s.composed(c)
		if err != nil {
			return Done{}, err
		}
		return Done{}, s.Engine.Warm(c.Request().Context(), request)
	})
	s.Action("/chat/resend", s.resend)
	s.Action("/chat/retry", func(c echo.Context) (Done, error) {
		thread, err := s.ownThread(c, c.FormValue("thread"))
		if err == nil {
			_, err = s.Engine.Retry(c.Request().Context(), thread.ID, c.FormValue("model"), User(c), originChat)
		}
		return Done{}, err
	})
}

// ChatBeside returns a chat with one agent, for an app's page. It shows the
// thread in ?thread=, or else the person's latest with that agent.
func (s *Server) ChatBeside(c echo.Context, agent string, examples ...string) (templ.Component, error) {
	threadID := c.QueryParam("thread")
	if threadID == "" {
		latest, err := s.Engine.Threads(c.Request().Context(), store.ThreadFilter{Owner: User(c), Agent: agent}, store.Page{Limit: 1})
		if err != nil {
			return nil, err
		}
		for _, thread := range latest.Items {
			threadID = thread.ID
		}
	}
	chat, err := s.chat(c, threadID, agent, true)
	chat.Examples = examples
	return views.ChatPane(chat), err
}

func (s *Server) chat(c echo.Context, threadID, agent string, beside bool) (chat views.Chat, err error) {
	chat = views.Chat{Beside: beside, Title: views.ThreadTitle("", beside), Turns: templ.NopComponent, Grants: templ.NopComponent}
	if threadID != "" && threadID != newThread {
		if chat.Thread, err = s.ownThread(c, threadID); err != nil {
			return chat, err
		}
		upTo, _ := strconv.Atoi(c.QueryParam("upto")) // anything else shows the latest
		chat.Title, chat.Turns = s.threadTitle(threadID, beside), s.turns(threadID, max(upTo, 0))
		chat.Grants = s.grantList(store.GrantFilter{ThreadID: threadID})
	}
	if chat.Agent, err = s.Engine.Agent(cmp.Or(agent, chat.Thread.Agent, agents.DefaultAgent)); err != nil && agent == "" && len(s.Engine.Agents()) > 0 {
		chat.Agent, err = s.Engine.Agents()[0], nil // a thread stays readable when its agent is gone
	}
	if err != nil {
		return chat, err
	}
	chat.ModelPicker = views.Region{Topics: []string{agents.TopicModels, agents.TopicSetup}, Load: func(ctx context.Context) (templ.Component, error) {
		return views.ModelPicker(s.Engine.Models(ctx), chat.Agent.Model, chat.Thread.Model), nil
	}}
	setup := views.Region{Topics: []string{agents.TopicModels}, Load: func(ctx context.Context) (templ.Component, error) {
		if !views.Can(ctx, store.Admin) {
			return views.ModelNotice(s.Engine.Models(ctx)), nil
		}
		return views.ModelSetup(s.Engine.Models(ctx), s.Engine.Download()), nil
	}}
	if !s.Engine.Models(c.Request().Context()).Ready() {
		setup.Every = 3 * time.Second
	}
	chat.ModelSetup = setup
	return chat, nil
}

func (s *Server) threadTitle(threadID string, beside bool) views.Region {
	return views.Region{Topics: []string{agents.TopicTurns(threadID)}, Load: func(ctx context.Context) (templ.Component, error) {
		thread, err := s.Engine.Thread(ctx, threadID)
		return views.ThreadTitle(thread.Title, beside), err
	}}
}

// turns renders the whole stretch only when a turn comes or goes, and otherwise just the last.
func (s *Server) turns(threadID string, upTo int) templ.Component {
	all := views.Region{Topics: []string{agents.TopicTurns(threadID)}, Load: func(ctx context.Context) (templ.Component, error) {
		turns, err := s.Engine.Turns(ctx, threadID, upTo, turnsShown)
		return views.Turns(threadID, turns, upTo == 0), err
	}}
	if upTo != 0 {
		return all
	}
	return templ.Join(all, views.Region{
		Inner: true, Topics: []string{agents.TopicChanged(threadID)}, Tokens: agents.TopicTokens(threadID),
		Load: func(ctx context.Context) (templ.Component, error) {
			turns, err := s.Engine.Turns(ctx, threadID, 0, 1)
			if len(turns) == 0 {
				return templ.NopComponent, err
			}
			return views.Turn(threadID, turns[0], true), err
		},
	})
}

// composed reads the message box, less its files.
func (s *Server) composed(c echo.Context) (agents.Request, error) {
	request := agents.Request{
		ThreadID: c.FormValue("thread"), Agent: c.FormValue("agent"), Text: views.UnixLines(c.FormValue("text")),
		Mode: c.FormValue("mode"), Model: c.FormValue("model"), AskReads: c.FormValue("ask_reads") != "", By: User(c), Origin: originChat,
	}
	if request.ThreadID != "" {
		if _, err := s.ownThread(c, request.ThreadID); err != nil {
			return request, err
		}
	}
	if agent, err := s.Engine.Agent(request.Agent); err == nil && agent.Input != nil {
		if request.Input, err = views.ReadArgs(agent.Input, nil, c.Request().PostForm); err != nil {
			return request, invalid("%v", err)
		}
	}
	return request, nil
}

func (s *Server) send(c echo.Context) (Done, error) {
	request, err := s.composed(c)
	if err != nil {
		return Done{}, err
	}
	if form := c.Request().MultipartForm; form != nil {
		for _, header := range form.File["files"] {
			file, err := readUpload(header)
			if err != nil {
				return Done{}, err
			}
			request.Files = append(request.Files, file)
		}
	}
	run, err := s.Engine.Send(c.Request().Context(), request)
	return Done{Location: threadPage(c, run.ThreadID)}, err
}

func readUpload(header *multipart.FileHeader) (agents.File, error) {
	file, err := header.Open()
	if err != nil {
		return agents.File{}, err
	}
	defer func() { _ = file.Close() }()
	text, err := readText(file)
	return agents.File{Name: header.Filename, Text: string(text)}, err
}

func (s *Server) resend(c echo.Context) (Done, error) {
	ctx := c.Request().Context()
	thread, err := s.ownThread(c, c.FormValue("thread"))
	if err != nil {
		return Done{}, err
	}
	turn, err := strconv.Atoi(c.FormValue("turn"))
	if err != nil || turn < 1 {
		return Done{}, invalid("the form names no turn: reload the page")
	}
	_, err = s.Engine.Send(ctx, agents.Request{
		ThreadID: thread.ID, Replace: turn, Text: views.UnixLines(c.FormValue("text")),
		Mode: thread.Mode, Model: thread.Model, AskReads: thread.AskReads, By: User(c), Origin: originChat,
	})
	return Done{Location: threadPage(c, thread.ID)}, err
}

// threadPage is the page that a form was on, showing the end of a thread.
func threadPage(c echo.Context, threadID string) string {
	page := previousPage(c)
	query := page.Query()
	query.Del("upto")
	query.Del("agent")
	query.Set("thread", threadID)
	page.RawQuery = query.Encode()
	return page.RequestURI()
}
