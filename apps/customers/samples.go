package customers

import (
	"context"
	"strings"
)

// LoadSamples fills an empty table with made-up customers. It is an ErrInvalid
// if the table has any row.
func (b *Book) LoadSamples(ctx context.Context) error {
	samples := []Customer{
		{Name: "Amara Okafor", Company: "Example Orchards", City: "Lagos"},
		{Name: "Bruno Keller", Company: "Sample Mills", City: "Zurich"},
		{Name: "Chloe Martin", Company: "Demo Freight", City: "Lyon"},
		{Name: "Daniel Reyes", Company: "Example Orchards", City: "Austin"},
		{Name: "Elena Rossi", Company: "Placeholder Press", City: "Milan"},
		{Name: "Farid Haddad", Company: "Demo Freight", City: "Lyon"},
		{Name: "Grace Liu", Company: "Sample Mills", City: "Toronto"},
		{Name: "Hugo Almeida", Company: "Mockup Marine", City: "Lisbon"},
		{Name: "Ingrid Berg", Company: "Mockup Marine", City: "Oslo"},
		{Name: "Jun Tanaka", Company: "Placeholder Press", City: "Osaka"},
		{Name: "Kavya Nair", Company: "Example Orchards", City: "Toronto"},
		{Name: "Liam Walsh", Company: "Demo Freight", City: "Austin"},
	}
	for i, c := range samples {
		samples[i].Email = strings.ToLower(strings.ReplaceAll(c.Name, " ", ".")) + "@example.com"
	}
	return b.write(ctx, func(e *edit) error {
		existing, err := e.reader().find(where{}, 1)
		if err != nil {
			return err
		}
		if len(existing) > 0 {
			return invalid("the table already has customers; samples go only into an empty one")
		}
		return e.insert(samples)
	})
}
