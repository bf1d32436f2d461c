package handlers

import (
	"errors"
	"fmt"
	"strings"

	"signoff/store"
)

// identity is what a provider says of a person.
type identity struct {
	// subject is the issuer and its id for them: the only claims that never pass to someone else.
	subject string
	claims  map[string]any
}

// groups takes a claim's name as it is, since many are URLs, and only then as a path.
func (who identity) groups(claim string) (groups []string) {
	value, found := who.claims[claim]
	if !found {
		value = who.claims
		for key := range strings.SplitSeq(claim, ".") {
			object, _ := value.(map[string]any)
			value = object[key]
		}
	}
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if group, ok := item.(string); ok {
			groups = append(groups, group)
		}
	}
	return groups
}

// names lists the claims that are fit to be the person's name, best first.
func (who identity) names() (names []string) {
	for _, claim := range []string{"preferred_username", "email", "name"} {
		text, _ := who.claims[claim].(string)
		if name, err := store.CleanName(text); err == nil {
			names = append(names, name)
		}
	}
	return names
}

func (o *OIDC) roleOf(who identity) store.Role {
	highest := o.DefaultRole
	for _, group := range who.groups(o.GroupsClaim) {
		if role, mapped := o.Roles[group]; mapped && !highest.Includes(role) {
			highest = role
		}
	}
	return highest
}

// enrol gives a person their role, and adds them if they are new. A name that is
// taken gets a number: a matching name or address never leads into someone's account.
func (who identity) enrol(tx *store.Tx, role store.Role) (store.Person, error) {
	person, err := tx.PersonBySubject(who.subject)
	switch {
	case err == nil && person.Disabled:
		return person, forbidden("your account is disabled: ask an admin to enable it")
	case err == nil:
		person.Role = role
		return person, tx.UpdatePerson(person)
	case !errors.Is(err, store.ErrNotFound):
		return person, err
	}
	wanted := append(who.names(), "person")[0]
	person = store.Person{ID: store.NewID(), Name: wanted, Role: role, Subject: who.subject}
	for number := 2; ; number++ {
		if err := tx.InsertPerson(person); !errors.Is(err, store.ErrConflict) {
			return person, err
		}
		person.Name = fmt.Sprintf("%s-%d", wanted, number)
	}
}

// shutOut takes what a person still holds from a time when they had a role.
func (who identity) shutOut(tx *store.Tx) error {
	person, err := tx.PersonBySubject(who.subject)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return tx.ShutOut(person.Name)
}
