package web

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var (
	defaultPorts = map[string]string{"http": "80", "https": "443"}
	// Only ASCII, since other letters can fold into the letters of an allowed name.
	hostName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\.?$`)
)

// Host is an entry of the allow list. Without a port it stands for the default
// ports of HTTP and HTTPS.
type Host struct {
	// An empty scheme is either.
	scheme, name, port string
	// wildcard stands for the names below name, and not for name itself.
	wildcard bool
}

// ParseHost reads NAME, *.NAME or an IP address, with an optional scheme and port.
func ParseHost(text string) (Host, error) {
	var h Host
	rest := strings.TrimSuffix(text, "/")
	if scheme, after, ok := strings.Cut(rest, "://"); ok {
		h.scheme, rest = strings.ToLower(scheme), after
	}
	rest, h.wildcard = strings.CutPrefix(rest, "*.")
	name, port, err := net.SplitHostPort(rest)
	if err != nil {
		name, port = strings.TrimSuffix(strings.TrimPrefix(rest, "["), "]"), ""
	}
	h.name, h.port = canonicalName(name), port
	number, _ := strconv.ParseUint(port, 10, 16) // a faulty port does not spell itself again
	_, notAddress := netip.ParseAddr(h.name)
	if h.name == "" || h.wildcard && notAddress == nil || h.scheme != "" && defaultPorts[h.scheme] == "" ||
		err == nil && (number == 0 || strconv.FormatUint(number, 10) != port) {
		return Host{}, fmt.Errorf("%q is not a host; write one as api.example.com, *.example.com or 127.0.0.1:9090, with no path", text)
	}
	return h, nil
}

// canonicalName is empty for what is neither a name nor an address.
func canonicalName(name string) string {
	if address, err := netip.ParseAddr(name); err == nil && address.Zone() == "" {
		return address.Unmap().String()
	}
	if !hostName.MatchString(name) {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

// String spells the host so that ParseHost reads it back.
func (h Host) String() string {
	text := h.name
	if h.port != "" {
		text = net.JoinHostPort(h.name, h.port)
	}
	if h.wildcard {
		text = "*." + text
	}
	if h.scheme != "" {
		text = h.scheme + "://" + text
	}
	return text
}

// Overlaps reports whether some URL belongs to both hosts.
func (h Host) Overlaps(other Host) bool {
	sameName := h.coversName(other.name) && !other.wildcard || other.coversName(h.name) && !h.wildcard ||
		h.wildcard && other.wildcard && (h.name == other.name || h.coversName(other.name) || other.coversName(h.name))
	for scheme, port := range defaultPorts {
		if sameName && h.takes(scheme) && other.takes(scheme) && cmp.Or(h.port, port) == cmp.Or(other.port, port) {
			return true
		}
	}
	return false
}

func (h Host) takes(scheme string) bool { return h.scheme == "" || h.scheme == scheme }

func (h Host) coversName(name string) bool {
	if h.wildcard {
		_, notAddress := netip.ParseAddr(name)
		return notAddress != nil && strings.HasSuffix(name, "."+h.name)
	}
	return name == h.name
}

func (h Host) covers(address *url.URL) bool {
	port := defaultPorts[address.Scheme]
	return port != "" && h.takes(address.Scheme) && h.coversName(canonicalName(address.Hostname())) &&
		cmp.Or(h.port, port) == cmp.Or(address.Port(), port)
}

// expectsPlainHTTP is true if the operator wrote http://, or a port that is not that of HTTPS.
func (h Host) expectsPlainHTTP() bool {
	return h.scheme == "http" || h.port != "" && h.port != defaultPorts["https"]
}
