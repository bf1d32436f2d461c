// Probe answers the questions that the shell scripts have about Ollama, so that
// they read OLLAMA_HOST and judge models exactly as Signoff does.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"signoff/agents/llm/ollama"
)

func main() {
	answer, err := ask(context.Background(), strings.Join(os.Args[1:], " "))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(answer)
}

func ask(ctx context.Context, question string) (string, error) {
	switch question {
	case "models":
		server, err := ollama.New(ollama.Options{})
		if err != nil {
			return "", err
		}
		names, err := server.List(ctx)
		return strings.Join(names, "\n"), err
	case "free-address":
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		return listener.Addr().String(), listener.Close()
	}
	return "", errors.New("usage: probe models | probe free-address")
}
