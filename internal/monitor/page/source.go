package page

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"bt_executor/internal/monitor/story"
)

// Source is where the page's story comes from. It answers in JSON Lines: an opening, then entries, and among them what they add up to.
type Source struct {
	has  func(run string) bool
	tell func(ctx context.Context, run string, out *stream) error
}

type opening struct {
	Title string `json:"title"`
	Live  bool   `json:"live"`
	// Of a replay:
	Run    string `json:"run,omitempty"`
	Runs   []Run  `json:"runs,omitempty"`
	Before string `json:"before,omitempty"`
}

// headline is the top of the page, as of the entry before it.
type headline struct {
	State string           `json:"state"`
	Now   []story.Sentence `json:"now"`
	Stop  story.Stop       `json:"stop,omitzero"`
}

// mostLines is how many leaves, goals or problems a headline names.
const mostLines = 8

// ServeHTTP tells the story to one browser.
func (s Source) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	run := r.URL.Query().Get("run")
	if run != "" && !s.has(run) {
		http.Error(w, "The run that this link names is not here. Remove the # and what follows from the address.", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	if r.Method == http.MethodHead {
		return
	}
	out := &stream{control: http.NewResponseController(w), json: json.NewEncoder(w)}
	if s.tell(r.Context(), run, out) != nil {
		panic(http.ErrAbortHandler) // so that the page does not take a part of the story for the whole
	}
}

type stream struct {
	control *http.ResponseController
	json    *json.Encoder

	summary story.Summary // of the entries sent
	shown   headline
}

func (s *stream) send(line any) error {
	if err := s.control.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	return s.json.Encode(line)
}

func (s *stream) open(o opening) error {
	if err := s.send(o); err != nil {
		return err
	}
	return s.control.Flush()
}

func (s *stream) sendEntry(e *story.Entry) error {
	s.summary.Add(e)
	return s.send(e)
}

// sendHeadline sends nothing if that would change nothing.
func (s *stream) sendHeadline(status *story.Status) error {
	h := headline{status.State, status.Now(mostLines), status.Stop}
	if reflect.DeepEqual(h, s.shown) {
		return nil
	}
	s.shown = h
	return s.send(map[string]headline{"headline": h})
}
