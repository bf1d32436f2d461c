package handlers

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"

	"github.com/labstack/echo/v4"
)

// The limits on open sockets, unless Options sets others.
const (
	DefaultMaxSockets       = 4096
	DefaultMaxPersonSockets = 1024
)

type socketCount struct {
	mu       sync.Mutex
	all      int
	byPerson map[string]int
}

func (n *socketCount) total() float64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return float64(n.all)
}

// admitSocket counts a socket until leave is called.
func (s *Server) admitSocket(person string) (leave func(), err error) {
	n := &s.sockets
	n.mu.Lock()
	defer n.mu.Unlock()
	if most := cmp.Or(s.MaxPersonSockets, DefaultMaxPersonSockets); n.byPerson[person] >= most {
		return nil, echo.NewHTTPError(http.StatusTooManyRequests, fmt.Sprintf("one person may have %d live pages open: close some tabs", most))
	}
	if most := cmp.Or(s.MaxSockets, DefaultMaxSockets); n.all >= most {
		return nil, echo.NewHTTPError(http.StatusServiceUnavailable, fmt.Sprintf("the server is at its limit of %d live pages: try later, or raise --max-sockets", most))
	}
	if n.byPerson == nil {
		n.byPerson = map[string]int{}
	}
	n.all++
	n.byPerson[person]++
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.all--
		n.byPerson[person]--
	}, nil
}
