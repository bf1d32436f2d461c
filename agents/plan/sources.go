package plan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// Source is where a value came from. It does not say that the value is right.
type Source string

// The sources, in the order in which they are tried.
const (
	FromPerson     Source = "person"
	FromSelection  Source = "selection"
	FromAttachment Source = "attachment"
	FromResult     Source = "result"
	FromSchema     Source = "schema"
	// FromWorkflow is for a value that a workflow's definition gives.
	FromWorkflow Source = "workflow"
	FromModel    Source = "model"
)

// Evidence is a text that values may be quoted from.
type Evidence struct {
	Source Source `json:"source"`
	Text   string `json:"text"`
}

// sources is a session's evidence, ready to search.
type sources struct {
	texts map[Source]words.Text
	// said indexes the person's words, and declined those of them that are not English, in which a name may take an ending.
	said, declined func() *words.Inflected
}

func sourcesOf(evidence []Evidence) sources {
	const between = "\n" // a words.Text has none, so no match spans two texts
	texts := map[Source][]string{}
	for _, e := range evidence {
		texts[e.Source] = append(texts[e.Source], string(words.Of(e.Text)))
		if e.Source == FromResult && strings.Contains(e.Text, `\`) {
			for _, text := range stringsIn(e.Text) {
				texts[e.Source] = append(texts[e.Source], string(words.Of(text)))
			}
		}
	}
	all := sources{texts: map[Source]words.Text{}}
	for source, list := range texts {
		all.texts[source] = words.Text(strings.Join(list, between))
	}
	all.said = sync.OnceValue(func() *words.Inflected { return words.Inflections(all.texts[FromPerson]) })
	all.declined = sync.OnceValue(func() *words.Inflected {
		var foreign []string
		for _, e := range evidence {
			if e.Source == FromPerson && !words.IsEnglish(e.Text) {
				foreign = append(foreign, string(words.Of(e.Text)))
			}
		}
		return words.Inflections(words.Text(strings.Join(foreign, between)))
	})
	return all
}

// stringsIn lists the strings of a JSON text without their escapes.
func stringsIn(text string) []string {
	var found []string
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if value, ok := token.(string); ok {
			found = append(found, value)
		}
	}
}

func (s sources) of(field tool.Field) Source {
	if _, ok := field.Value.(bool); ok {
		return FromSchema
	}
	if source := s.ofPhrase(words.Of(strings.TrimPrefix(textOf(field.Value), "./"))); source != FromModel {
		return source
	}
	value := encode(field.Value)
	same := func(other any) bool { return bytes.Equal(value, encode(other)) }
	schema := field.Schema
	if slices.ContainsFunc(schema.Enum, same) || schema.Const != nil && same(*schema.Const) || schema.Default != nil && same(schema.Default) {
		return FromSchema
	}
	return FromModel
}

func (s sources) ofPhrase(phrase words.Text) Source {
	for _, source := range []Source{FromPerson, FromSelection, FromAttachment, FromResult} {
		if s.texts[source].Has(phrase) {
			return source
		}
	}
	if s.declined().Has(phrase) {
		return FromPerson
	}
	return FromModel
}

// resembles reports that the person wrote a word like one of the value's, which is then
// more likely miscopied or declined than made up.
func (s sources) resembles(value any) bool { return s.said().Resembles(words.Of(textOf(value))) }
