package web

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"
)

// dialLimit leaves time for a name's next address when one does not answer.
const dialLimit = 5 * time.Second

// notPublic lists the special ranges that netip counts as global: shared, reserved
// and test networks, and the IPv6 forms that carry an IPv4 address.
var notPublic = prefixes(
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10",
)

func prefixes(texts ...string) []netip.Prefix {
	var list []netip.Prefix
	for _, text := range texts {
		list = append(list, netip.MustParsePrefix(text))
	}
	return list
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}

// dial connects to the very address that it checked, so a second look-up cannot
// lead elsewhere.
func (c *client) dial(ctx context.Context, network, target string) (net.Conn, error) {
	name, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	addresses, err := c.Lookup(ctx, "ip", name)
	if err != nil {
		return nil, err
	}
	var failure, refusal error
	for _, address := range addresses {
		address = address.Unmap().WithZone("")
		if !c.mayDial(canonicalName(name), address) {
			refusal = fmt.Errorf("%s leads to %s, which is not a public address; if that is meant, list it under http.allow_networks in the configuration", name, address)
			continue
		}
		conn, err := c.Dial(ctx, network, net.JoinHostPort(address.String(), port))
		if err == nil {
			return conn, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, cmp.Or(failure, refusal, fmt.Errorf("%s has no address", name))
}

// mayDial takes a name that is on the allow list.
func (c *client) mayDial(name string, address netip.Addr) bool {
	public := address.IsGlobalUnicast() && !address.IsPrivate() && !within(notPublic, address)
	return public || name == address.String() || name == "localhost" && address.IsLoopback() || within(c.AllowNetworks, address)
}
