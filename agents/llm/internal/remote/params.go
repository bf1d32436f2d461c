package remote

import (
	"encoding/json"
	"fmt"
	"maps"
)

// Object is a part of a request. The SDKs' types hold schemas in maps, which
// would lose the order of their properties.
type Object = map[string]any

// encode gives body as JSON, with the operator's params laid over it.
func (l *Link) encode(body Object) ([]byte, error) {
	encoded, err := json.Marshal(merge(body, l.Params))
	if err != nil {
		return nil, fmt.Errorf("a schema in the request is not JSON: %w", err)
	}
	return encoded, nil
}

// merge is a JSON merge patch: objects are merged, and null removes a field. It changes neither argument.
func merge(body, patch Object) Object {
	merged := Object{}
	maps.Copy(merged, body)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(merged, key)
		case Object:
			inner, _ := merged[key].(Object)
			merged[key] = merge(inner, value)
		default:
			merged[key] = value
		}
	}
	return merged
}
