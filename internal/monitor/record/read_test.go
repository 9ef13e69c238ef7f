package record

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALineIsReadInPartsUpToItsLimit(t *testing.T) {
	long := strings.Repeat("x", 99) + "\n"
	text := bufio.NewReaderSize(strings.NewReader(long+"x"+long), 16)
	line, err := readLine(text, 100)
	require.NoError(t, err)
	assert.Equal(t, long, string(line))
	_, err = readLine(text, 100)
	require.ErrorIs(t, err, errTooLong)
	_, err = readLine(text, 100)
	assert.ErrorIs(t, err, io.EOF)
}
