package terminal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"signoff/agents/tool"
)

// Decision is the body of POST /approvals/{id}.
type Decision struct {
	Decision string          `json:"decision"`
	Digest   string          `json:"digest"`
	Args     json.RawMessage `json:"args,omitempty"`
	Note     string          `json:"note,omitempty"`
}

func showCard(to io.Writer, c card) {
	say(to, "\n%s\n", c.Sentence)
	var args bytes.Buffer
	if json.Indent(&args, c.Args, "", "  ") == nil && c.Tool != "" {
		say(to, "%s", indented(c.Tool+" "+args.String()))
	}
	say(to, "%s%s", indented(strings.TrimPrefix(c.Preview, c.Sentence)), indented(c.Change))
	if len(c.Unsourced) > 0 {
		say(to, "  The model's own values: %s\n", strings.Join(c.Unsourced, ", "))
	}
	for _, change := range c.Changes {
		say(to, "  Changed by the repair %s. For %q the model wrote %s\n", change.By, cmp.Or(change.Path, "the call"), change.Was)
	}
	if c.Irreversible {
		say(to, "  This cannot be undone.\n")
	}
	if c.Approvers > 1 {
		say(to, "  It has %d of the %d approvals that it needs.\n", len(c.Votes), c.Approvers)
	}
	say(to, "  Why: %s\n  Card %s, digest %s\n", c.Why, c.ID, c.Digest)
}

// indented sets a tool's lines apart, so that none can pass for the card's own.
func indented(text string) string {
	if text = strings.Trim(text, "\n"); text == "" {
		return ""
	}
	return "  | " + strings.ReplaceAll(text, "\n", "\n  | ") + "\n"
}

// offerCards asks about the first card that has not been offered, and reports whether the run may have moved.
func (s *Session) offerCards(ctx context.Context, r run) (decided bool, err error) {
	for _, c := range r.Approvals {
		if !s.first(c.ID) {
			continue
		}
		if showCard(s.Progress, c); s.Answers == nil {
			continue
		}
		if decided, err = s.ask(ctx, c); decided || err != nil {
			return decided, err
		}
	}
	return false, nil
}

// ask goes on until the card takes an answer, or the person leaves it open.
func (s *Session) ask(ctx context.Context, c card) (decided bool, err error) {
	for {
		d, err := s.readDecision(ctx, c)
		if errors.Is(err, io.EOF) || err == nil && d.Decision == "" {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		_, err = s.decide(ctx, c.ID, d)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused {
			return err == nil, err
		}
		if say(s.Progress, "%s\n", refusal); refusal.Status != http.StatusUnprocessableEntity {
			return true, nil
		}
	}
}

func (s *Session) decide(ctx context.Context, id string, d Decision) (run, error) {
	return s.run(ctx, http.MethodPost, "/approvals/"+url.PathEscape(id), d)
}

func (s *Session) readLine(ctx context.Context, prompt string) (string, error) {
	say(s.Progress, "%s ", prompt)
	type typed struct {
		line string
		err  error
	}
	read := make(chan typed, 1)
	go func() {
		line, err := s.Answers.ReadString('\n')
		read <- typed{line, err}
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case got := <-read:
		if got.line != "" {
			got.err = nil
		}
		return strings.TrimSpace(got.line), got.err
	}
}

func (s *Session) readDecision(ctx context.Context, c card) (Decision, error) {
	offered := map[string][]string{
		"call": {"approve", "skip", "reject", "edit"}, "outcome": {"done", "retry", "fail"}, "question": {"answer", "skip", "reject"},
	}[c.Kind]
	for {
		line, err := s.readLine(ctx, strings.Join(offered, ", ")+", or Enter to leave it open:")
		word, note, _ := strings.Cut(line, " ")
		if word = strings.ToLower(word); err != nil || word == "" {
			return Decision{}, err
		}
		if synonym := map[string]string{"y": "approve", "yes": "approve", "n": "reject", "no": "reject"}[word]; synonym != "" {
			word = synonym
		}
		for _, verdict := range offered {
			if !strings.HasPrefix(verdict, word) {
				continue
			}
			d := Decision{Decision: verdict, Digest: c.Digest, Note: note}
			if verdict == "edit" || verdict == "answer" {
				d.Args, err = s.readArgs(ctx, c)
			}
			return d, err
		}
	}
}

func (s *Session) readArgs(ctx context.Context, c card) (json.RawMessage, error) {
	if c.Form != nil {
		var pairs []string
		for _, field := range c.Form.Fields(map[string]any{}) {
			line, err := s.readLine(ctx, field.Path.String()+":")
			if err != nil {
				return nil, err
			}
			if line != "" {
				pairs = append(pairs, field.Path.String()+"="+line)
			}
		}
		return inputOf(c.Form, "", pairs)
	}
	var choices []tool.Choice
	if c.Question != nil {
		choices = c.Question.Choices
	}
	for i, choice := range choices {
		say(s.Progress, "  %d. %s\n", i+1, choice.Label)
	}
	for {
		line, err := s.readLine(ctx, "The arguments as a JSON object, or a choice's number:")
		if n, notNumber := strconv.Atoi(line); notNumber == nil && n >= 1 && n <= len(choices) {
			return choices[n-1].Args, nil
		}
		if err != nil || strings.HasPrefix(line, "{") && json.Valid([]byte(line)) {
			return json.RawMessage(line), err
		}
	}
}
