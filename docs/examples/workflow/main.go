// Command workflow reviews a support ticket: code, then an agent, then a tool that asks.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/store"
)

type ticket struct {
	Text string `json:"text"`
}

type verdict struct {
	Urgent  bool   `json:"urgent"`
	Summary string `json:"summary"`
}

type state struct {
	Ticket  ticket
	Verdict verdict
}

func build() (*agents.Workflow[ticket, verdict], error) {
	judge, err := agents.NewAgent[ticket, verdict]("judge", "prompt: Say whether a support ticket is urgent, and sum it up.")
	if err != nil {
		return nil, err
	}
	page := tool.Func("page", "Page the person on call.", func(_ context.Context, in ticket) (string, error) {
		fmt.Println("paged:", in.Text)
		return "paged", nil
	})
	return agents.NewWorkflow("review", func(in ticket) state { return state{Ticket: in} }, func(s state) verdict { return s.Verdict },
		agents.Do("tidy", func(_ context.Context, s *state) error {
			s.Ticket.Text = strings.TrimSpace(s.Ticket.Text)
			return nil
		}),
		agents.Consult("judge", judge, func(s state) ticket { return s.Ticket }, func(s *state, v verdict) { s.Verdict = v }),
		agents.Call[state, ticket, string]("page", page, func(s state) ticket { return ticket{s.Verdict.Summary} }, nil).
			If(func(s state) bool { return s.Verdict.Urgent }),
	)
}

func main() {
	if err := review(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func review(ctx context.Context) error {
	flow, err := build()
	if err != nil {
		return err
	}
	db, err := store.Open(ctx, "data")
	if err != nil {
		return err
	}
	engine, err := agents.Open(ctx, db, agents.Setup{}.With(flow))
	if err != nil {
		return err
	}
	defer engine.Shutdown(ctx)

	result, err := flow.Run(ctx, engine, ticket{" Checkout has been down for an hour. "})
	for err == nil && result.Waiting() {
		card, answer, decision := result.Open()[0], "", agents.Decision{Verdict: agents.Skip}
		fmt.Printf("%q? [y/N] ", card.Sentence)
		if _, _ = fmt.Scanln(&answer); answer == "y" {
			decision.Verdict = agents.Approve
		}
		result, err = result.Decide(ctx, card, decision)
	}
	if err == nil {
		fmt.Printf("%+v\n", result.Value)
	}
	return err
}
