package customers

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"signoff/agents/tool/sheet"
)

// column is what a column of a file means.
type column int

const (
	ignored column = iota
	fullName
	firstName
	middleName
	lastName
	email
	company
	city
	// looseName is a heading such as "Customer", which is the name only if no other column is.
	looseName
)

func columnFor(heading string) column {
	switch strings.ReplaceAll(searchKey(heading), " ", "") {
	case "name", "names", "fullname", "customername", "contactname", "clientname", "displayname":
		return fullName
	case "customer", "client", "contact", "person":
		return looseName
	case "firstname", "first", "givenname", "forename":
		return firstName
	case "middlename":
		return middleName
	case "lastname", "last", "surname", "familyname":
		return lastName
	case "email", "emailaddress", "mail", "email1", "email1value", "primaryemail", "workemail", "contactemail", "customeremail":
		return email
	case "company", "companyname", "organisation", "organization", "organisationname", "organizationname", "org", "employer", "business", "accountname":
		return company
	case "city", "town", "towncity", "citytown", "location", "businesscity", "billingcity", "mailingcity":
		return city
	}
	return ignored
}

// header is the row of a file that names its columns.
type header struct {
	comma rune
	line  int
	cells []string
	// at is the first column of each meaning.
	at map[column]int
}

func readHeader(cells []string) header {
	h := header{cells: cells, at: map[column]int{}}
	for i, cell := range slices.Backward(cells) {
		h.at[columnFor(cell)] = i
	}
	has := func(c column) bool { _, ok := h.at[c]; return ok }
	switch {
	case has(fullName) && has(firstName) && !has(lastName):
		h.at[lastName] = h.at[fullName]
		delete(h.at, fullName)
	case has(fullName) && has(lastName) && !has(firstName):
		h.at[firstName] = h.at[fullName]
		delete(h.at, fullName)
	case has(fullName) || has(firstName) || has(lastName):
	case has(looseName):
		h.at[fullName] = h.at[looseName]
	default:
		return header{}
	}
	delete(h.at, ignored)
	delete(h.at, looseName)
	return h
}

func newReader(text string, comma rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
	return reader
}

// findHeader takes, of the first rows and the usual separators, the pair that
// names the most columns. Title lines and a "sep=" line name fewer.
func findHeader(text string) (header, error) {
	const rowsSearched = 50
	var best header
	for _, comma := range ",;\t|" {
		reader := newReader(text, comma)
		for range rowsSearched {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if h := readHeader(cells); err == nil && len(h.at) > len(best.at) {
				best = h
				best.comma = comma
				best.line, _ = reader.FieldPos(0)
			}
		}
	}
	if best.line == 0 {
		return best, invalid("the file has no header row with a name column; start it with the line name,email,company,city")
	}
	return best, nil
}

func (h header) ignoredColumns() []string {
	unused := slices.Clone(h.cells)
	for _, at := range h.at {
		unused[at] = ""
	}
	return nonEmpty(unused)
}

// customer reads one row below the header.
func (h header) customer(cells []string) (Customer, error) {
	width := len(h.cells)
	for strings.TrimSpace(h.cells[width-1]) == "" && len(nonEmpty(cells[min(width-1, len(cells)):])) == 0 {
		width--
	}
	switch {
	case len(cells) > width && len(nonEmpty(cells[width:])) > 0:
		return Customer{}, invalid("it has more cells than the header; put quotes around a value that holds %q", h.comma)
	case len(cells) == 1 && width > 1:
		return Customer{}, invalid("it has one cell where the header has %d; separate them with %q", width, h.comma)
	case slices.Equal(cells, h.cells) && len(h.at) > 1:
		return Customer{}, invalid("it repeats the header")
	}
	cell := func(c column) string {
		if at, ok := h.at[c]; ok && at < len(cells) {
			return sheet.Restore(strings.TrimSpace(cells[at]))
		}
		return ""
	}
	c := Customer{Name: cell(fullName), Email: cell(email), Company: cell(company), City: cell(city)}
	if c.Name == "" {
		c.Name = cell(firstName) + " " + cell(middleName) + " " + cell(lastName)
	}
	return c.cleaned()
}
