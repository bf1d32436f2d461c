package llmtest

import (
	"fmt"
	"regexp"
	"slices"

	"signoff/agents/llm"
)

// anywhere reports whether a schema, or one of its properties, items or choices, is faulty.
func anywhere(value any, faulty func(object) bool) bool {
	schema, ok := value.(object)
	if !ok {
		return false
	}
	choices, _ := schema["anyOf"].([]any)
	inner := append(slices.Clip(choices), schema["items"])
	properties, _ := schema["properties"].(object)
	for _, property := range properties {
		inner = append(inner, property)
	}
	return faulty(schema) || slices.ContainsFunc(inner, func(value any) bool { return anywhere(value, faulty) })
}

func has(keywords ...string) func(object) bool {
	return func(schema object) bool {
		return slices.ContainsFunc(keywords, func(keyword string) bool { return schema[keyword] != nil })
	}
}

func lacksItems(schema object) bool { return schema["type"] == "array" && schema["items"] == nil }

func openAISchemas(_ wireRequest, req llm.Request) string {
	for _, tool := range req.Tools {
		root, start := parsed[object](tool.Params), fmt.Sprintf("Invalid schema for function '%s': ", tool.Name)
		switch {
		case root["type"] != "object" || has("oneOf", "anyOf", "allOf", "enum", "not")(root):
			return start + "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf' at the top level."
		case anywhere(root, lacksItems):
			return start + "array schema missing items."
		case anywhere(root, func(schema object) bool { return schema["required"] == true }):
			return start + "True is not of type 'array'."
		}
	}
	return ""
}

func claudeSchemas(_ wireRequest, req llm.Request) string {
	for i, tool := range req.Tools {
		root, start := parsed[object](tool.Params), fmt.Sprintf("tools.%d.custom.input_schema", i)
		if root["type"] != "object" || has("oneOf", "anyOf", "allOf")(root) {
			return start + ": input_schema does not support oneOf, allOf, or anyOf at the top level"
		}
		properties, _ := root["properties"].(object)
		for name := range properties {
			if !regexp.MustCompile(`^[\w.-]{1,64}$`).MatchString(name) {
				return start + ".properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"
			}
		}
	}
	return ""
}

func claudeFormat(_ wireRequest, req llm.Request) string {
	root := parsed[object](req.Format)
	if anywhere(root, has("minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf")) {
		return "output_config.format.schema: a property of this schema is not supported"
	}
	open := func(schema object) bool { return schema["type"] == "object" && schema["additionalProperties"] != false }
	return when(anywhere(root, open),
		"output_config.format.schema: For 'object' type, 'additionalProperties' must be explicitly set to false")
}

func geminiSchemas(_ wireRequest, req llm.Request) string {
	for i, tool := range req.Tools {
		root := parsed[object](tool.Params)
		if anywhere(root, has("propertyNames", "$ref")) || anywhere(root, lacksItems) {
			return fmt.Sprintf("Invalid JSON payload received at 'tools[0].function_declarations[%d].parameters'", i)
		}
	}
	return ""
}
