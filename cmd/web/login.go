package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"signoff/handlers"
)

type loginCommand struct{}

func (loginCommand) Run(ctx context.Context, f *flags) error {
	token, err := f.readToken()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no token: start Signoff once, or give the --data or SIGNOFF_TOKEN that it runs with", f.Data)
	}
	if err != nil {
		return err
	}
	address := f.baseURL(f.Addr)
	if !f.namesServer() {
		found, _ := f.findServer(ctx) // with none, the link is for the default address
		address = cmp.Or(found, address)
	}
	_, err = fmt.Println(handlers.SignInLink(address, token))
	return err
}
