// Package notify sends messages to the operator's channels: chat, mail, push and webhooks.
package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

const maxText = 16 << 10

// Channel is an entry under channels in the configuration.
type Channel struct {
	Name string
	// URL is a shoutrrr URL, and may hold ${{ secrets.NAME }}.
	URL string
}

// Channels is safe for concurrent use. A nil Channels has none. No error of its
// methods holds any part of a URL.
type Channels struct {
	list    []Channel
	secrets *secret.Set
}

// New reads no secret and opens no connection.
func New(channels []Channel, secrets *secret.Set) *Channels {
	return &Channels{slices.Clone(channels), secrets}
}

// Names lists the channels in written order.
func (c *Channels) Names() []string {
	if c == nil {
		return nil
	}
	var names []string
	for _, channel := range c.list {
		names = append(names, channel.Name)
	}
	return names
}

// CheckURL reports a URL whose scheme is no service. It takes one whose secrets are in place.
func CheckURL(url string) error {
	var services router.ServiceRouter
	scheme, _, _ := strings.Cut(url, "://")
	name, _, _ := strings.Cut(scheme, "+")
	if _, err := services.NewService(name); err == nil && scheme != url {
		return nil
	}
	if strings.EqualFold(name, "http") || strings.EqualFold(name, "https") {
		return errors.New("the url is a plain web address; put generic+ before it, or use the service's own form, such as slack://")
	}
	known := slices.DeleteFunc(services.ListServices(), func(name string) bool { return name == "" })
	slices.Sort(known)
	return errors.New("the url must start with a service and ://; choose from " + strings.Join(known, ", "))
}

func (c *Channels) find(name string) (Channel, error) {
	names := c.Names()
	at := slices.Index(names, name)
	switch {
	case at >= 0:
		return c.list[at], nil
	case names == nil:
		return Channel{}, fmt.Errorf("there is no channel %q; declare it under channels in the configuration", name)
	}
	return Channel{}, fmt.Errorf("there is no channel %q; choose from %s", name, strings.Join(names, ", "))
}

// address gives the URL for a message that can be sent.
func (c *Channels) address(name, text string) (string, error) {
	channel, err := c.find(name)
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(text) == "":
		return "", errors.New("the text is empty; give the message to send")
	case len(text) > maxText:
		return "", fmt.Errorf("the text is over the limit of %d KiB; shorten it", maxText>>10)
	}
	url, err := c.secrets.Expand(channel.URL)
	if err == nil {
		err = CheckURL(url)
	}
	if err != nil {
		return "", fmt.Errorf("channel %s: %w", name, err)
	}
	return url, nil
}

// Send makes one attempt, of at most 30 s. Secrets in text are masked. If the
// message may have arrived after all, the error wraps tool.ErrOutcomeUnknown.
func (c *Channels) Send(ctx context.Context, channel, text string) error {
	url, err := c.address(channel, text)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, tool.DefaultTimeout)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- deliver(url, c.secrets.Mask(text)) }() // shoutrrr takes no context
	select {
	case err = <-done:
	case <-ctx.Done():
		err = fmt.Errorf("the service did not answer in time, so %w", tool.ErrOutcomeUnknown)
	}
	if err != nil {
		return fmt.Errorf("channel %s: %w", channel, err)
	}
	return nil
}

// Test sends a message that says it is a test.
func (c *Channels) Test(ctx context.Context, channel string) error {
	return c.Send(ctx, channel, "This is a test message from Signoff.")
}

func deliver(url, text string) (err error) {
	malformed := errors.New("the service does not accept the url; compare it with the form in shoutrrr's documentation")
	defer func() {
		if recover() != nil { // some services index into a URL's parts without counting them
			err = malformed
		}
	}()
	service, err := new(router.ServiceRouter).Locate(url)
	if err != nil {
		return malformed
	}
	if err := service.Send(text, &types.Params{}); err != nil {
		return explain(err)
	}
	return nil
}

var lookAlikes = strings.NewReplacer("<", "‹", ">", "›", "@", "＠", "[", "(", "]", ")", "://", "∶//")

// Inert swaps the marks of which chat services make mentions and links for ones that only look alike.
func Inert(text string) string { return lookAlikes.Replace(text) }
