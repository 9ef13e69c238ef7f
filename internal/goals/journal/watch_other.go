//go:build !linux

package journal

func watchRemoval(string, func()) (stop func()) { return func() {} }
