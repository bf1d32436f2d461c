package plan

import (
	"regexp"
	"slices"
	"strings"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool/rank"
)

const (
	// mostClauses and longestSplit keep splitting to requests that read as a short list of jobs.
	mostClauses  = 6
	longestSplit = 1200

	// openers are words with which a job or a question begins, beside the verbs of the agent's tools.
	openers = "add ask book calculate can change check compute convert copy could count create delete do draft edit estimate fetch find generate get give " +
		"how let list look make move play post provide put read remove rename replace run save search select send set show summarise summarize tell " +
		"update what when where which who write"
)

var (
	// joint is where one clause may end and the next begin.
	joint = regexp.MustCompile(`(?i)(?:[.?!;,]?\s+(?:and\s+)?(?:then|also|finally|after that|additionally)\b,?|[.?!;,]?\s+and\b|[.?!;,])\s+(?:please\s+)?`)
	// quotation is text that is no part of the request's own grammar.
	quotation = regexp.MustCompile("(?:^|\\s)(?:\"[^\"]*\"|'[^']*'|“[^”]*”|`[^`]*`)|:\\s.*")
	// proviso marks a request whose clauses restrict each other.
	proviso = regexp.MustCompile(`(?i)\b(?:unless|otherwise|instead|respectively)\b|(?:^|[.,;] ?)if\b`)
	// backReference marks a clause that cannot be understood alone.
	backReference = regexp.MustCompile(`(?i)\b(?:it|its|them|they|their|he|his|him|she|her|same|that|these|those|there|another|results?)\b`)
)

// clauses splits the request into its jobs. It errs towards one clause, as it
// gives for any language but English.
func (s *Session) clauses() []string {
	request := strings.TrimSpace(s.Request)
	if len(request) > longestSplit || strings.Contains(request, "\n") || exception.MatchString(request) || proviso.MatchString(request) {
		return []string{request}
	}
	if len(request) > 2 && strings.Count(request, `"`) == 2 && request[0] == '"' && request[len(request)-1] == '"' {
		request = request[1 : len(request)-1]
	}
	bare := quotation.ReplaceAllStringFunc(request, func(text string) string { return text[:1] + strings.Repeat("_", len(text)-1) })
	verbs := s.verbs()
	var clauses []string
	start := 0
	for _, at := range joint.FindAllStringIndex(bare, -1) {
		before, link, after := bare[start:at[0]], strings.ToLower(bare[at[0]:at[1]]), strings.Fields(bare[at[1]:])
		if len(strings.Fields(before)) < 2 || len(after) < 2 {
			continue
		}
		opens := slices.Contains(verbs, after[0]) || strings.ContainsAny(link, ".?!") && slices.Contains(verbs, strings.ToLower(after[0]))
		opens = opens && (link != ", " || s.asks(before)) // "In Rome, who is there?" is one question
		ordered := strings.Trim(link, ".?!;, ") != "" && strings.Trim(link, ".?!;, ") != "and"
		// Without another comma before it, ", and" ends no list.
		paired := link == ", and " && !strings.Contains(before, ",") && len(after) > 3
		if opens || ordered && (link[0] != ' ' || strings.Contains(link, "and ")) || paired {
			clauses, start = append(clauses, request[start:at[0]]), at[1]
		}
	}
	if len(clauses) >= mostClauses {
		return []string{request}
	}
	return append(clauses, request[start:])
}

func (s *Session) verbs() []string {
	verbs := strings.Fields(openers)
	for _, t := range s.Tools {
		verb, _, _ := strings.Cut(strings.ToLower(t.Description), " ")
		verbs = append(verbs, verb)
	}
	return verbs
}

// asks reports whether a text has a word with which a job or a question begins.
func (s *Session) asks(text string) bool {
	return slices.ContainsFunc(s.verbs(), func(verb string) bool { return words.Of(text).Has(words.Of(verb)) })
}

// clauseOfEach gives each step the clause that has most of its values, and else the most words of its tool.
func (p planner) clauseOfEach(steps []step, clauses []string) (chosen []int) {
	if len(clauses) == 1 {
		return make([]int, len(steps)) // it may be long, and there is no choice
	}
	items := make([]rank.Item, len(clauses))
	for i, clause := range clauses {
		items[i].Description = clause
	}
	index := rank.New(items)
	for _, step := range steps {
		about := step.Tool
		if t := p.tool(step.Tool); t != nil {
			about += " " + t.Description
		}
		related := index.Search(about, len(clauses))
		best, most := 0, -1
		for i, clause := range clauses {
			score := 0
			for _, value := range leaves(decode(step.Args)) {
				if words.Of(clause).Has(words.Of(value)) {
					score += 4 * len(strings.Fields(value))
				}
			}
			if at := slices.Index(related, i); at >= 0 {
				score += 2 - min(at, 1)
			}
			if !slices.Contains(chosen, i) {
				score += 2
			}
			if score > most {
				best, most = i, score
			}
		}
		chosen = append(chosen, best)
	}
	return chosen
}
