package main

import (
	"context"
	"errors"
	"fmt"

	"signoff/apps/customers"
	"signoff/apps/incidents"
	"signoff/store"
)

type copyCommand struct{}

func (copyCommand) Run(ctx context.Context, f *flags) error {
	if f.Database == "" {
		return errors.New("name the PostgreSQL database to fill, with --database or SIGNOFF_DATABASE")
	}
	tables, err := store.Copy(ctx, f.Data, f.Database, func(db *store.DB) error {
		_, customersErr := customers.Open(ctx, db, func() {})
		_, incidentsErr := incidents.Open(ctx, incidents.Options{DB: db})
		return errors.Join(customersErr, incidentsErr)
	})
	if err != nil {
		return err
	}
	for _, t := range tables {
		fmt.Printf("%9d  %s\n", t.Rows, t.Table)
		if t.Mended > 0 {
			fmt.Printf("%9s  Texts with a NUL or invalid UTF-8, which now have U+FFFD there: %d\n", "", t.Mended)
		}
	}
	_, err = fmt.Printf("Copied and verified. From now on start Signoff only with this --database.\n"+
		"%s in %s still has the open cards, so serving from it too could run a call twice.\n", store.FileName, f.Data)
	return err
}
