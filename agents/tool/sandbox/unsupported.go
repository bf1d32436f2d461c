//go:build !linux || !(amd64 || arm64)

package sandbox

import "runtime"

func (Policy) confined(func() error) error {
	return unable("that needs Linux on amd64 or arm64, and this is %s on %s", runtime.GOOS, runtime.GOARCH)
}
