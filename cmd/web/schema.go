package main

import (
	"encoding/json"
	"os"

	"signoff/agents/spec"
	"signoff/agents/workflow"
)

type schemaCommand struct {
	Kind string `arg:"" enum:"agent,workflow" help:"agent or workflow."`
}

func (c *schemaCommand) Run() error {
	schema, err := spec.EditorSchema(map[string]string{"agent": spec.AgentFileSchema, "workflow": workflow.FileSchema}[c.Kind])
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(schema)
}
