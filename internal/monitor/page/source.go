package page

import (
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"bt_executor/internal/monitor/story"
)

const (
	// pulse is how often a quiet story sends the time, by which the page knows that it is still connected.
	pulse = 2 * time.Second
	// pace is the least time between two writes, so that a busy tree wakes a browser no more often than it can draw.
	pace = 30 * time.Millisecond
)

// Source is where the page's story comes from. It answers in JSON Lines: an opening, then entries and beats.
type Source struct {
	opening opening
	tell    func(ctx context.Context, out *stream) error
}

type opening struct {
	Title string `json:"title"`
	Live  bool   `json:"live"`
}

// beat tells the robot's time, which a browser's clock need not share.
type beat struct {
	Now time.Time `json:"now"`
}

// Live follows a feed. What slow browsers miss is added to dropped. viewers hears +1 and -1
// as they come and go, on any goroutine.
func Live(title string, feed *story.Feed, dropped *atomic.Uint64, viewers func(change int)) Source {
	return Source{opening{title, true}, func(ctx context.Context, out *stream) error {
		reader := feed.Follow(dropped)
		defer reader.Close()
		viewers(+1)
		defer viewers(-1)
		for ctx.Err() == nil {
			wait, cancel := context.WithTimeout(ctx, pulse)
			entries, closed := reader.Next(wait)
			cancel()
			if err := out.sendNow(entries); err != nil || closed {
				return err
			}
			time.Sleep(pace)
		}
		return nil
	}}
}

// Recorded tells a finished story, which read goes through afresh for each browser.
func Recorded(title string, read func(take func(*story.Entry) error) error) Source {
	return Source{opening{title, false}, func(_ context.Context, out *stream) error {
		return read(func(e *story.Entry) error { return out.send(e) })
	}}
}

// ServeHTTP tells the story to one browser.
func (s Source) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	if r.Method == http.MethodHead {
		return
	}
	out := &stream{http.NewResponseController(w), json.NewEncoder(w)}
	if out.send(s.opening) != nil || out.control.Flush() != nil || s.tell(r.Context(), out) != nil {
		panic(http.ErrAbortHandler) // so that the page does not take a part of the story for the whole
	}
}

type stream struct {
	control *http.ResponseController
	json    *json.Encoder
}

func (s *stream) send(line any) error {
	if err := s.control.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	return s.json.Encode(line)
}

// sendNow sends entries, if any, and a beat.
func (s *stream) sendNow(entries []*story.Entry) error {
	for _, e := range entries {
		if err := s.send(e); err != nil {
			return err
		}
	}
	if err := s.send(beat{time.Now()}); err != nil {
		return err
	}
	return s.control.Flush()
}
