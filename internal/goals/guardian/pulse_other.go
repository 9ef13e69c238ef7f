//go:build !linux

package guardian

import (
	"errors"
	"os"
)

func memoryFile() (*os.File, error) { return nil, errors.New("a guardian needs Linux") }
