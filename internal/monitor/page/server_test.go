package page_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/monitor/page"
	"bt_executor/internal/monitor/story"
)

func serve(t *testing.T, source page.Source) string {
	s, err := page.Serve("127.0.0.1:0", source)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close(context.Background()) })
	return s.URL()
}

func quiet() page.Source {
	return page.Live(page.Executor{Feed: new(story.Feed), Dropped: new(atomic.Uint64), Viewers: func(int) {}, Post: func(f func()) { f() }})
}

func ask(t *testing.T, method, url, host string) *http.Response {
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func TestOnLoopbackOnlyLoopbackNamesAreAnswered(t *testing.T) {
	url := serve(t, quiet())
	for host, want := range map[string]int{
		"localhost:9000": 200, "LOCALHOST": 200, "127.0.0.1:80": 200, "[::1]:9000": 200,
		"site.example": 403, "localhost.example:80": 403, "127.0.0.1.example": 403,
	} {
		for _, route := range []string{"", "story"} {
			assert.Equal(t, want, ask(t, "GET", url+route, host).StatusCode, host+"/"+route)
		}
	}
}

func TestThePageIsReadOnlyAndSelfContained(t *testing.T) {
	url := serve(t, quiet())
	for _, method := range []string{"POST", "PUT", "DELETE"} {
		assert.Equal(t, http.StatusMethodNotAllowed, ask(t, method, url+"story", "").StatusCode)
	}
	assert.Contains(t, ask(t, "GET", url, "").Header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestARecordingThatBreaksOffDoesNotLookWhole(t *testing.T) {
	url := serve(t, page.Recorded([]page.Run{{Read: func(func(*story.Entry) error) error { return errors.New("the file was deleted") }}}))
	_, err := io.ReadAll(ask(t, "GET", url+"story", "").Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
