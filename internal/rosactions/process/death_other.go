//go:build !linux

package process

import "syscall"

// dieWithParent leaves that to the child, which exits at the end of its orders.
func dieWithParent(*syscall.SysProcAttr) {}
