package page_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const askForStory = "GET /story HTTP/1.1\r\nHost: localhost\r\n\r\n"

// connect sends the text. Its patience is shorter than the server's, so that no timeout can free a seat for it.
func connect(t *testing.T, url, text string) net.Conn {
	conn, err := net.Dial("tcp", strings.Trim(strings.TrimPrefix(url, "http:"), "/"))
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(8*time.Second)))
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

// view returns the story once it has begun.
func view(t *testing.T, url string) *bufio.Reader {
	response, err := http.ReadResponse(bufio.NewReader(connect(t, url, askForStory)), nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode)
	return bufio.NewReader(response.Body)
}

func TestANewViewerDisplacesTheOldest(t *testing.T) {
	url := serve(t, quiet())
	oldest := view(t, url)
	for range 16 {
		view(t, url)
	}
	_, err := io.ReadAll(oldest)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestOtherConnectionsNeitherKeepOutNorDisplaceAViewer(t *testing.T) {
	for name, text := range map[string]string{
		"send nothing":          "",
		"send half a request":   "GET / HTTP/1.1\r\n",
		"never send their body": "GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n",
		"never read a file":     "GET /page.css HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"ask only for the head": "HEAD /story HTTP/1.1\r\nHost: localhost\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := serve(t, quiet())
			early := view(t, url)
			for range 100 {
				connect(t, url, text)
			}
			// Those that the server has yet to hear may still come before a newcomer, who then tries again.
			require.Eventually(t, func() bool {
				response, err := http.ReadResponse(bufio.NewReader(connect(t, url, askForStory)), nil)
				return err == nil && response.StatusCode == http.StatusOK
			}, 8*time.Second, time.Millisecond)
			for since := time.Now(); time.Since(since) < time.Second; { // until a beat that was not in a buffer
				_, err := early.ReadString('\n')
				require.NoError(t, err)
			}
		})
	}
}
