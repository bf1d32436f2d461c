// Command embed serves Signoff's pages and API with a tool of its own.
package main

import (
	"context"
	"crypto/rand"
	"log"
	"net/http"
	"os"
	"time"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/handlers"
	"signoff/store"
)

func main() {
	type lamp struct {
		Room string `json:"room" tool:"quoted"`
	}
	turnOn := tool.Func("turn_on", "Turn on a room's lamp.", func(_ context.Context, in lamp) (string, error) {
		return "The lamp in the " + in.Room + " is on.", nil
	})
	assistant := must(agents.NewAgent[agents.None, string]("assistant", "prompt: You look after the lamps.", turnOn))

	db := must(store.Open(context.Background(), "data"))
	engine := must(agents.Open(context.Background(), db, agents.Setup{}.With(assistant)))
	address, token := os.Args[len(os.Args)-1], rand.Text()
	handler := must(handlers.New(handlers.Options{Engine: engine, DB: db, Token: token}))
	log.Println(handlers.SignInLink("http://"+address, token)) //nolint:gosec // the operator's own argument
	log.Fatal((&http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: time.Minute}).ListenAndServe())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
