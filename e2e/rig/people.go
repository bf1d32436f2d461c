package rig

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// Person sends requests to a running Server with their own token.
type Person struct {
	*Server
	ID, Token string
}

// As returns a handle for requests alone, which carry the given token.
func (s *Server) As(token string) *Server { return &Server{URL: s.URL, t: s.t, token: token} }

// Add adds a person through the API.
func (s *Server) Add(name, role string) Person {
	s.t.Helper()
	added := API[struct{ ID, Token string }](s, http.MethodPost, "/users", JSON("name", name, "role", role))
	return Person{s.As(added.Token), added.ID, added.Token}
}

// Post sends a form, as a browser without scripts does. Fields are pairs of name and value.
func (s *Server) Post(path string, fields ...string) Reply {
	s.t.Helper()
	form := url.Values{}
	for i := 0; i+1 < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return s.Do(http.MethodPost, path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}

// Socket follows one page.
type Socket struct {
	t    testing.TB
	conn *websocket.Conn
}

// Listen opens the socket of a page. It returns no Socket, and the status, if that is refused.
func (s *Server) Listen(page string) (*Socket, int) {
	s.t.Helper()
	return Dial(s.t, websocket.DefaultDialer, s.URL, page, http.Header{"Authorization": {"Bearer " + s.token}})
}

// Dial is Listen for any address and headers.
func Dial(t testing.TB, dialer *websocket.Dialer, base, page string, header http.Header) (*Socket, int) {
	t.Helper()
	conn, response, err := dialer.Dial("ws"+strings.TrimPrefix(base, "http")+"/ws?page="+url.QueryEscape(page), header)
	if response == nil {
		t.Fatal(err)
	}
	_ = response.Body.Close() // it is in memory
	if err != nil {
		return nil, response.StatusCode
	}
	t.Cleanup(func() { _ = conn.Close() })
	return &Socket{t, conn}, response.StatusCode
}

// heartbeat is the update that only shows that the socket lives.
const heartbeat = "{}"

// Next returns the next message that is no heartbeat, or false once the server has closed the socket.
// It gives up sooner than the server's periodic check of a socket would come.
func (s *Socket) Next() (message string, open bool) {
	s.t.Helper()
	must(s.t, s.conn.SetReadDeadline(time.Now().Add(20*time.Second)))
	for message, open = s.read(); message == heartbeat; {
		message, open = s.read()
	}
	return message, open
}

// AwaitHeartbeat passes over any other message.
func (s *Socket) AwaitHeartbeat() {
	s.t.Helper()
	must(s.t, s.conn.SetReadDeadline(time.Now().Add(20*time.Second)))
	for message, open := s.read(); message != heartbeat; message, open = s.read() {
		if !open {
			s.t.Fatal("the socket closed before a heartbeat came")
		}
	}
}

func (s *Socket) read() (string, bool) {
	s.t.Helper()
	_, message, err := s.conn.ReadMessage()
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		s.t.Fatal("the socket stayed open and silent")
	}
	return string(message), err == nil
}

// Until returns all that arrives up to a message with the text. If text is empty, that is until the socket is closed.
func (s *Socket) Until(text string) (all string) {
	s.t.Helper()
	for {
		message, open := s.Next()
		all += message
		switch {
		case !open && text != "":
			s.t.Fatalf("the socket closed before %q came", text)
		case !open || text != "" && strings.Contains(message, text):
			return all
		}
	}
}
