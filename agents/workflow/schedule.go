package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // zones must not depend on the machine

	"github.com/robfig/cron/v3"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

// Schedule starts a workflow by the clock.
type Schedule struct {
	Cron string
	// Zone is an IANA name such as Europe/Oslo.
	Zone  string
	Input json.RawMessage

	times cron.Schedule
}

// NewSchedule takes five cron fields, or a word such as @daily or @every 10m.
func NewSchedule(fields, zone string, input json.RawMessage) (*Schedule, error) {
	if _, err := time.LoadLocation(zone); err != nil || zone == "" {
		return nil, fmt.Errorf("unknown time zone %q; write one such as Europe/Oslo or UTC", zone)
	}
	if strings.Contains(fields, "TZ=") {
		return nil, errors.New("give the time zone under timezone")
	}
	times, err := cron.ParseStandard("CRON_TZ=" + zone + " " + fields)
	if err == nil && times.Next(time.Now()).IsZero() {
		err = errors.New("no such time ever comes")
	}
	if err != nil {
		return nil, fmt.Errorf("cron %q: %w; write minute, hour, day, month and weekday, as in \"0 9 * * 1-5\"", fields, err)
	}
	return &Schedule{Cron: fields, Zone: zone, Input: input, times: times}, nil
}

// Next is the first tick after t.
func (s *Schedule) Next(t time.Time) time.Time { return s.times.Next(t) }

func readSchedule(node *spec.Node, input *tool.Schema) *Schedule {
	if node == nil {
		return nil
	}
	fields := node.Fields("cron", "timezone", "input")
	zone := "UTC"
	if fields["timezone"] != nil {
		zone = fields["timezone"].Text()
	}
	given, err := tool.Encode(fields["input"].Value())
	if err == nil {
		given, err = CheckInput(input, given)
	}
	if err != nil {
		node.Errorf("the schedule's input: %v", err)
		return nil
	}
	schedule, err := NewSchedule(fields["cron"].Text(), zone, given)
	if err != nil {
		node.Errorf("schedule: %v", err)
	}
	return schedule
}

// CheckInput holds input against a schema, which is nil if none is taken.
func CheckInput(schema *tool.Schema, input json.RawMessage) (json.RawMessage, error) {
	if schema != nil {
		return schema.Check(input)
	}
	if given, err := tool.DecodeArgs(input); err != nil || len(given) > 0 {
		return nil, errors.New("it takes no input, so leave it out")
	}
	return json.RawMessage("{}"), nil
}
