package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

var (
	// numeral is a number that is no part of a name, such as CO2, or an exponent, such as m/s^2.
	numeral    = regexp.MustCompile(`(?:^|[^\pL\d^])(\d+(?:,\d{3})*(?:\.\d+)?)`)
	numberWord = regexp.MustCompile(`(?i)\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|dozen|half|twice|double|single|first|second|third|last|top|few|couple|an? (?:minute|hour|day|week|month|year))\b`)
)

func numbersIn(text string) (numbers []string) {
	for _, match := range numeral.FindAllStringSubmatch(text, -1) {
		numbers = append(numbers, zeroFraction.ReplaceAllString(strings.ReplaceAll(match[1], ",", ""), ""))
	}
	return numbers
}

// figures gives a number's significant digits, which 8%, 0.08 and 8k share.
func figures(number string) string { return strings.Trim(strings.ReplaceAll(number, ".", ""), "0") }

// madeUpNumbers lists the required numbers of a step that nobody wrote. One that
// was written accounts for any number of copies, and for one value in another unit.
func (p planner) madeUpNumbers(step Call) (madeUp []tool.Field) {
	t := p.tool(step.Tool)
	if t == nil || !words.IsEnglish(p.whole) || numberWord.MatchString(p.Request) {
		return nil
	}
	// The agent's prompt may hold a standing figure.
	written := numbersIn(p.whole + " " + p.Messages[0].Text)
	unconverted := slices.Clone(written)
	for _, field := range given(t, decode(step.Args)) {
		number, ok := field.Value.(json.Number)
		digits := strings.TrimPrefix(textOf(field.Value), "-")
		if !ok || step.Sources[field.Path.String()] != FromModel || slices.Contains(written, digits) {
			continue
		}
		mantissa, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(number.String(), "-")), "e")
		if at := slices.IndexFunc(unconverted, func(n string) bool { return figures(n) == figures(mantissa) }); at >= 0 {
			unconverted = slices.Delete(unconverted, at, at+1)
		} else if field.Required {
			madeUp = append(madeUp, field)
		}
	}
	return madeUp
}

// missingNumber finds a lone step that rests on a number which the request does not
// give, and returns the question to ask in its place. A number may be implied, so
// the model is asked for it afresh: one that it makes up seldom comes out the same twice.
func (p planner) missingNumber(ctx context.Context, steps []step) string {
	const format = `{"type":"object","properties":{"number":{"type":"string","maxLength":9}},"required":["number"],"additionalProperties":false}`
	const none = "not given"
	if !p.makes(UnaskedNumber) || len(steps) != 1 || hasProblem(steps[0].Call) || p.past.rounds > 0 || p.hasHistory() {
		return ""
	}
	fields, used := p.madeUpNumbers(steps[0].Call), p.used(steps[0].Call)
	// A number of the request that the step lacks may be there in another unit.
	if len(fields) == 0 || slices.ContainsFunc(numbersIn(p.Request), func(n string) bool { return !used.Has(words.Of(n)) }) {
		return ""
	}
	name := strings.ReplaceAll(paramOf(fields[0].Path), "_", " ")
	prompt := fmt.Sprintf("Text: %s\n\nWhat number does the text give for %q? Answer in JSON, with %q if it gives none.", p.Request, name, none)
	reply, _ := p.ask(ctx, Executor, llm.Request{Messages: []llm.Message{user(prompt)}, Format: json.RawMessage(format)})
	answer, _ := objectIn(reply) // a failure, or nonsense, leaves the plan as it is
	text, _ := answer["number"].(string)
	again := numbersIn(text)
	isSymbol := again == nil && words.Of(p.Request).Has(words.Of(text))
	if strings.EqualFold(text, none) || isSymbol || len(again) > 0 && !slices.Equal(again[:1], numbersIn(textOf(fields[0].Value))) {
		return questionAbout(fields)
	}
	return ""
}

// converted reports a number that the calls have in another unit.
func converted(word string, used words.Text) bool {
	numbers := numbersIn(word)
	return numbers != nil && slices.ContainsFunc(numbersIn(string(used)), func(n string) bool { return strings.Contains(n, ".") && figures(n) == figures(numbers[0]) })
}

// dropsNumber reports a number of the request that one draft uses, and the next does not.
func (p planner) dropsNumber(steps, next []Call) bool {
	before, after := p.used(steps...), p.used(next...)
	return slices.ContainsFunc(numbersIn(p.whole), func(n string) bool { return before.Has(words.Of(n)) && !after.Has(words.Of(n)) })
}

// withoutUnaskedNumbers drops the optional numbers of a first read, such as a range of lines, if the request has none.
func (p planner) withoutUnaskedNumbers(t *tool.Tool, call Proposed) Proposed {
	if !p.makes(UnaskedNumber) || !t.ReadOnly || p.Since > 0 || p.hasHistory() || !words.IsEnglish(p.whole) {
		return call
	}
	args := decode(call.Args)
	maps.DeleteFunc(args, func(name string, value any) bool {
		_, isNumber := value.(json.Number)
		return isNumber && !slices.Contains(t.Params.Root().Required, name)
	})
	if len(args) == len(decode(call.Args)) || numeral.MatchString(p.whole) || numberWord.MatchString(p.whole) {
		return call
	}
	return call.amended(UnaskedNumber, t, args)
}
