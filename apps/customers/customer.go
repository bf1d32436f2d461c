package customers

import (
	"errors"
	"fmt"
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// The failures that callers act on. Each is wrapped in a message for people.
var (
	ErrInvalid  = errors.New("not valid")
	ErrNotFound = errors.New("no such customer")
	// ErrChanged means that customers changed after a call was approved, so it did nothing.
	ErrChanged = errors.New("the customers changed after this was approved, so nothing was done; ask again")
)

// invalidError is an ErrInvalid that reads as its own message alone.
type invalidError string

func (e invalidError) Error() string { return string(e) }
func (invalidError) Unwrap() error   { return ErrInvalid }

func invalid(format string, args ...any) error { return invalidError(fmt.Sprintf(format, args...)) }

const longestField = 300

// Customer is one row of the table. Only Name is required.
type Customer struct {
	// ID is never given to another customer.
	ID      int64  `json:"id,string"`
	Name    string `json:"name"`
	Email   string `json:"email"`
	Company string `json:"company"`
	City    string `json:"city"`
}

type field struct {
	name  string
	value *string
}

func (c *Customer) fields() []field {
	return []field{{"name", &c.Name}, {"email", &c.Email}, {"company", &c.Company}, {"city", &c.City}}
}

func (c Customer) cells() []string { return []string{c.Name, c.Email, c.Company, c.City} }

func heading() []string { return []string{"Name", "Email", "Company", "City"} }

// label tells customers of one name apart.
func (c Customer) label() string {
	if details := nonEmpty(c.cells()[1:]); len(details) > 0 {
		return c.Name + " (" + strings.Join(details, ", ") + ")"
	}
	return c.Name
}

// cleaned returns the customer as it is stored: each field on one line, trimmed and checked.
func (c Customer) cleaned() (Customer, error) {
	for _, f := range c.fields() {
		if !utf8.ValidString(*f.value) {
			return c, invalid("%s is not UTF-8 text", f.name)
		}
		*f.value = strings.Join(strings.Fields(*f.value), " ")
		if length := utf8.RuneCountInString(*f.value); length > longestField {
			return c, invalid("%s has %d characters; shorten it to %d", f.name, length, longestField)
		}
		if strings.ContainsFunc(*f.value, unicode.IsControl) {
			return c, invalid("%s holds a control character; remove it", f.name)
		}
	}
	if c.Name == "" {
		return c, invalid("name is empty; every customer needs one")
	}
	if c.Email != "" {
		if parsed, err := mail.ParseAddress(c.Email); err != nil || parsed.Address != c.Email {
			return c, invalid("email %q is not an address; write it like name@example.com, or leave it empty", c.Email)
		}
	}
	return c, nil
}

// searchKey spells a text as its words, without case or accents, and with a
// space on both sides of each. It holds no wildcard of LIKE.
func searchKey(text string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case r >= '\u0300' && r <= '\u036f':
			return -1
		case unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.So):
			return r
		}
		return ' '
	}, norm.NFD.String(cases.Fold().String(text)))
	return " " + strings.Join(strings.Fields(plain), " ") + " "
}
