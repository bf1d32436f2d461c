package agents

import (
	"errors"
	"fmt"

	"signoff/store"
)

// The kinds of refusal. An error that is one of these changed nothing, and its
// text is meant for the person who asked.
var (
	ErrNotFound  = store.ErrNotFound
	ErrConflict  = store.ErrConflict
	ErrInvalid   = errors.New("invalid")
	ErrForbidden = errors.New("forbidden")
	ErrTooLarge  = errors.New("too large")
)

type refusal struct {
	kind    error
	message string
}

// Refuse returns an error of one of the kinds above, with its own words.
func Refuse(kind error, format string, args ...any) error {
	return &refusal{kind: kind, message: fmt.Sprintf(format, args...)}
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

// missing words the store's bare ErrNotFound.
func missing(err error, what, id string) error {
	if errors.Is(err, store.ErrNotFound) {
		return Refuse(ErrNotFound, "there is no %s %q; it may have been deleted", what, id)
	}
	return err
}
