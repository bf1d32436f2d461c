// Command console is a chat in the terminal, with a typed agent that has skills.
package main

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"

	"signoff/agents"
	"signoff/skills"
	"signoff/store"
)

//go:embed helper.yaml
var definition string

type visitor struct {
	Name string `json:"name"`
}

func main() {
	if err := chat(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func chat(ctx context.Context) error {
	helper, err := agents.NewAgent[visitor, string]("helper", definition)
	if err != nil {
		return err
	}
	db, err := store.Open(ctx, "data")
	if err != nil {
		return err
	}
	if err := os.MkdirAll("workspace", 0o700); err != nil {
		return err
	}
	library := skills.Open(skills.Options{
		Sources: skills.DefaultSources(".", "data", ""), Data: "data", Workspace: "workspace", Scripts: skills.Scripts{Extensions: []string{".py"}},
	})
	engine, err := agents.Open(ctx, db, agents.Setup{Skills: library}.With(helper))
	if err != nil {
		return err
	}
	defer engine.Shutdown(ctx)

	thread := ""
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		result, err := helper.Ask(ctx, engine, lines.Text(), visitor{Name: os.Getenv("USER")}, agents.InThread(thread))
		for err == nil && result.Waiting() {
			card, verdict := result.Open()[0], agents.Reject
			if fmt.Printf("%q? [y/N] ", card.Sentence); lines.Scan() && lines.Text() == "y" {
				verdict = agents.Approve
			}
			result, err = result.Decide(ctx, card, agents.Decision{Verdict: verdict})
		}
		if err != nil {
			return err
		}
		fmt.Println(result.Value)
		thread = result.ThreadID
	}
	return nil
}
