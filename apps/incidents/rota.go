package incidents

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"signoff/agents"
	"signoff/store"
)

const (
	mostOnRota   = 100
	longestShift = 31
)

// Person is an entry of the rota. Channel, which is optional, is where notify reaches them.
type Person struct {
	Name    string `json:"name"`
	Channel string `json:"channel,omitempty"`
}

// Rota is people who take shifts of equal length in turn. The first one's began at Since.
type Rota struct {
	People    []Person  `json:"people"`
	ShiftDays int       `json:"shift_days"`
	Since     time.Time `json:"since"`
	// Version counts the saves, so that one from an outdated page is refused.
	Version int64 `json:"-"`
}

func (r Rota) shift() time.Duration { return time.Duration(r.ShiftDays) * 24 * time.Hour }

// At is the same rota, with whoever is on call at that time first.
func (r Rota) At(now time.Time) Rota {
	if len(r.People) == 0 {
		return r
	}
	shifts := max(now.Sub(r.Since)/r.shift(), 0)
	first := int(shifts) % len(r.People)
	r.People, r.Since = slices.Concat(r.People[first:], r.People[:first]), r.Since.Add(time.Duration(int64(shifts)*int64(r.shift())))
	return r
}

// onCall is the owner while the rota is empty, so that no incident is nobody's.
func (r Rota) onCall() Person {
	if len(r.People) == 0 {
		return Person{Name: store.Owner}
	}
	return r.People[0]
}

// rota gives the rota as it stands now.
func (r reader) rota() (Rota, error) {
	found, err := store.All(r, func(rows *sql.Rows) (rota Rota, err error) {
		var content []byte
		if err = rows.Scan(&rota.Version, &content); err == nil {
			err = json.Unmarshal(content, &rota)
		}
		return rota, err
	}, "SELECT version, content FROM incident_rota")
	if err != nil {
		return Rota{}, err
	}
	return found[0].At(time.Now()), nil
}

// text is the rota as people edit it: a person a line, and their channel after a #.
func (r Rota) text() string {
	var lines []string
	for _, p := range r.People {
		lines = append(lines, strings.TrimSuffix(p.Name+" #"+p.Channel, " #"))
	}
	return strings.Join(lines, "\n")
}

func parsePeople(text string, channels []string) (people []Person, err error) {
	for row := range strings.Lines(text) {
		name, channel, _ := strings.Cut(row, "#")
		p := Person{Name: line(name, longestName), Channel: strings.TrimSpace(channel)}
		switch err := fits("a name", strings.TrimSpace(name), longestName); {
		case err != nil:
			return nil, err
		case p == Person{}:
			continue
		case p.Name == "":
			return nil, invalid("the channel %.40q has no name before it: write the line as NAME #CHANNEL", p.Channel)
		case p.Channel != "" && !slices.Contains(channels, p.Channel):
			return nil, invalid("there is no channel %.40q for %s: leave it out, or have it added under channels in the configuration", p.Channel, p.Name)
		case len(people) == mostOnRota:
			return nil, invalid("the rota may have %d lines: remove some", mostOnRota)
		}
		people = append(people, p)
	}
	return people, nil
}

// SaveRota replaces the given version of the rota. The first person is on call from
// now, unless they already are: then their shift keeps its start.
func (d *Desk) SaveRota(ctx context.Context, text string, shiftDays int, version int64) error {
	people, err := parsePeople(text, d.channels())
	if err != nil {
		return err
	}
	if shiftDays < 1 || shiftDays > longestShift {
		return invalid("a shift must last from 1 to %d days", longestShift)
	}
	return d.write(ctx, func(e *edit) error {
		old, err := e.reader().rota()
		if err != nil {
			return err
		}
		if old.Version != version {
			return agents.Refuse(agents.ErrConflict, "someone else has changed the rota meanwhile: copy your lines, and reload the page")
		}
		rota := Rota{People: people, ShiftDays: shiftDays, Since: time.Now()}
		if len(old.People) > 0 && old.onCall().Name == rota.onCall().Name && time.Since(old.Since) < rota.shift() {
			rota.Since = old.Since
		}
		content, err := json.Marshal(rota)
		if err == nil {
			_, err = e.Exec("UPDATE incident_rota SET version = version + 1, content = $1", string(content))
		}
		e.topics = append(e.topics, topicRota)
		return err
	})
}
