package transport

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"os"
	"unsafe"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
)

func currentRMW() network.RMW {
	m := network.RMW{Name: C.GoString(C.rmw_get_implementation_identifier()), HasRange: C.BT_SINCE_IRON != 0}
	// Fast DDS 3 moved its classes to the namespace fastdds.
	m.FastDDS3 = rmwSymbol(m.Name, "_ZN8eprosima7fastdds4rtps10RTPSDomain7stopAllEv") != nil
	return m
}

// rmwSymbol looks for a symbol in the loaded RMW and in the libraries that it uses.
func rmwSymbol(rmw, name string) unsafe.Pointer {
	library := withCString("lib"+rmw+".so", func(c *C.char) unsafe.Pointer { return C.dlopen(c, C.RTLD_NOW|C.RTLD_NOLOAD) })
	return withCString(name, func(c *C.char) unsafe.Pointer { return C.dlsym(library, c) })
}

// onDDS reports whether the RMW is one whose DDS topics and acknowledgments we know.
func (t *transport) onDDS() bool { return t.rmw.FastDDS() || t.rmw.Cyclone() }

// loadedProfile is the text that Fast DDS was given. It reads one per process, with its first node.
var loadedProfile string

// configure sets the environment that the next context and node will read. Call cleanUp once they have.
func (t *transport) configure() (cleanUp func(), err error) {
	var file, profile string
	env, caveats, err := t.identity.Network.Environment(t.rmw, t.identity.Localhost, func(text string) (string, error) {
		f, err := os.CreateTemp("", "bt_executor-fastdds-*.xml")
		if err != nil {
			return "", err
		}
		_, err = f.WriteString(text)
		file, profile = f.Name(), text
		return file, errors.Join(err, f.Close())
	})
	cleanUp = func() { _ = os.Remove(file) }
	if loadedProfile = cmp.Or(loadedProfile, profile); err == nil && loadedProfile != profile {
		err = errors.New("one process cannot have nodes with different network settings")
	}
	for name, value := range env {
		setenv(name, value)
	}
	t.caveats = caveats
	return cleanUp, err
}

// Limits implements ros.Limited.
func (t *transport) Limits() ros.Limits {
	return ros.Limits{Caveats: t.caveats, NoAcknowledgments: !t.onDDS()}
}

// setenv changes C's environment only. Go's, which child processes get, stays as the user set it.
func setenv(name, value string) {
	withCString(name, func(cName *C.char) C.int {
		if value == "" {
			return C.unsetenv(cName)
		}
		return withCString(value, func(cValue *C.char) C.int { return C.setenv(cName, cValue, 1) })
	})
}
