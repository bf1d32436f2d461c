package mcp

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/tool"
)

const (
	maxSchemaDepth = 32
	draft7         = "http://json-schema.org/draft-07/schema#"
)

var (
	typeNames = []string{"string", "number", "integer", "boolean", "object", "array", "null"}
	// plainKeywords hold no schema. Any other that is not handled by name is left
	// out, and so a server cannot set Signoff's own marks, such as hidden.
	plainKeywords = []string{
		"title", "description", "default", "examples", "format", "deprecated", "enum", "const", "required", "dependentRequired",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern",
		"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
	}
)

// loadSchema takes whatever a server calls a schema. What cannot be checked here,
// such as a pattern with a look-ahead, is left for the server to check, so the
// result never refuses arguments that the original would take.
func loadSchema(given any) (*tool.Schema, error) {
	root, _ := given.(map[string]any)
	if target, ok := lookUp(root, root["$ref"]).(map[string]any); ok {
		root = maps.Clone(root)
		delete(root, "$ref")
		maps.Copy(root, target)
	}
	schema, err := (&cleaner{root: root}).load()
	if err != nil {
		schema, err = (&cleaner{root: root, noDefaults: true}).load()
	}
	if err != nil {
		schema, err = (&cleaner{root: root, noDefaults: true, noRefs: true}).load()
	}
	return schema, err
}

// cleaner copies the parts of a schema that the validator understands.
type cleaner struct {
	root               map[string]any
	noDefaults, noRefs bool
}

func (c *cleaner) load() (*tool.Schema, error) {
	root := c.object(c.root, maxSchemaDepth)
	root["type"] = "object"
	if version, _ := c.root["$schema"].(string); strings.Contains(version, "draft-0") {
		root["$schema"] = draft7
	}
	parsed, err := parse(root)
	if err != nil {
		return nil, err
	}
	return tool.NewSchema(parsed)
}

func parse(keywords map[string]any) (*jsonschema.Schema, error) {
	encoded, err := json.Marshal(keywords)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	return &schema, json.Unmarshal(encoded, &schema)
}

func (c *cleaner) schema(given any, depth int) any {
	if allowed, ok := given.(bool); ok {
		return allowed
	}
	keywords, _ := given.(map[string]any)
	return c.object(keywords, depth-1)
}

func (c *cleaner) object(given map[string]any, depth int) map[string]any {
	kept := map[string]any{}
	if depth == 0 {
		return kept
	}
	for keyword, value := range given {
		list, _ := value.([]any)
		named, _ := value.(map[string]any)
		switch {
		case keyword == "properties", keyword == "$defs" && !c.noRefs, keyword == "definitions" && !c.noRefs:
			schemas := map[string]any{}
			for name, item := range named {
				schemas[name] = c.schema(item, depth)
			}
			kept[keyword] = schemas
		case len(list) > 0 && (keyword == "allOf" || keyword == "anyOf" || keyword == "oneOf" && given["anyOf"] == nil):
			var schemas []any
			for _, item := range list {
				schemas = append(schemas, c.schema(item, depth))
			}
			// Choices that were made looser may overlap, which oneOf would refuse.
			kept[strings.Replace(keyword, "oneOf", "anyOf", 1)] = schemas
		case keyword == "items" && list == nil && given["prefixItems"] == nil,
			keyword == "additionalProperties" && given["patternProperties"] == nil:
			kept[keyword] = c.schema(value, depth)
		case keyword == "$ref" && !c.noRefs && (lookUp(c.root, value) != nil || value == "#" && depth < maxSchemaDepth),
			keyword == "type" && isType(value) && given["nullable"] != true,
			slices.Contains(plainKeywords, keyword) && c.understands(keyword, value):
			kept[keyword] = value
		}
	}
	return kept
}

func isType(value any) bool {
	names, ok := value.([]any)
	if !ok {
		names = []any{value}
	}
	return len(names) > 0 && !slices.ContainsFunc(names, func(name any) bool {
		text, _ := name.(string)
		return !slices.Contains(typeNames, text)
	})
}

func (c *cleaner) understands(keyword string, value any) bool {
	// A null default means "not given", and a number this large was rounded on the way.
	if value == nil || keyword == "default" && c.noDefaults || mayBeRounded(value) {
		return false
	}
	schema, err := parse(map[string]any{keyword: value})
	if err == nil {
		_, err = schema.Resolve(nil)
	}
	return err == nil
}

// lookUp follows a reference into the schema itself. For any other it gives nil.
func lookUp(root map[string]any, reference any) any {
	text, _ := reference.(string)
	pointer, local := strings.CutPrefix(text, "#/")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil {
		return nil
	}
	var at any = root
	for part := range strings.SplitSeq(pointer, "/") {
		list, _ := at.([]any)
		object, _ := at.(map[string]any)
		if index, err := strconv.Atoi(part); err == nil && index >= 0 && index < len(list) {
			at = list[index]
		} else {
			at = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(part)]
		}
	}
	return at
}
