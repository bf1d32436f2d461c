package spec

import (
	_ "embed"
	"encoding/json"
	"errors"

	"github.com/google/jsonschema-go/jsonschema"
)

// AgentFileSchema describes an agent file, for EditorSchema.
//
//go:embed agent.schema.json
var AgentFileSchema string

//go:embed properties.schema.json
var propertiesSchema []byte

// EditorSchema completes a file's JSON Schema with the definitions that agents and workflows share.
func EditorSchema(file string) (*jsonschema.Schema, error) {
	var schema jsonschema.Schema
	err := json.Unmarshal([]byte(file), &schema)
	return &schema, errors.Join(err, json.Unmarshal(propertiesSchema, &schema.Defs))
}
