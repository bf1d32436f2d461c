package tool

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// modestNumber keeps exact arithmetic cheap, whatever the input.
var modestNumber = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,2})?$`)

func wantsInteger(schema *jsonschema.Schema) bool {
	return schema.Type == "integer" || slices.Contains(schema.Types, "integer") && !slices.Contains(schema.Types, "number")
}

// exactInteger writes 3.0 and 1e3 in plain digits, which is what a Go int and a
// command line take. The validator cannot judge this: it sees a rounded float.
func exactInteger(n json.Number, at Path) (json.Number, error) {
	if modestNumber.MatchString(n.String()) {
		if exact, ok := new(big.Rat).SetString(n.String()); ok && exact.IsInt() && (exact.Num().IsInt64() || exact.Num().IsUint64()) {
			return json.Number(exact.Num().String()), nil
		}
	}
	return "", fmt.Errorf("%s: %.40s is not an integer of at most 64 bits", at, n)
}
