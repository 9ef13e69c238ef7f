// Package page serves the web page that shows a story, live or from a recording.
//
// The page is the folder web, embedded as it is. It reads one route, /story, and changes nothing.
// Of the project this package imports only seats and story.
package page

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

//go:embed web
var web embed.FS

const (
	// patience is how long a browser may take to ask, or to take a part of the answer.
	patience = 10 * time.Second
	policy   = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

// Server serves the page.
type Server struct {
	http *http.Server
	url  string
	done chan struct{}
}

// Serve listens on address, which is host:port.
func Serve(address string, source Source) (*Server, error) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w", err)
	}
	at := *l.Addr().(*net.TCPAddr)
	files, _ := fs.Sub(web, "web") // the name is a good one
	seating := newSeating()
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.Handle("GET /story", seating.viewing(source))
	s := &Server{done: make(chan struct{}), http: &http.Server{
		Handler:           guarded(routes, at.IP.IsLoopback()),
		ReadHeaderTimeout: patience, WriteTimeout: patience, IdleTimeout: patience, MaxHeaderBytes: 64 << 10,
		ConnContext: withConn, ConnState: seating.connChanged,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}}
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	s.url = "http://" + at.String() + "/"
	go func() {
		defer close(s.done)
		_ = s.http.Serve(l) // it returns when closed
	}()
	return s, nil
}

// URL is the page's address for a browser on this machine.
func (s *Server) URL() string { return s.url }

// lastWords is how long browsers get to take the end of the story.
const lastWords = 200 * time.Millisecond

// Close lets the story's end reach the browsers, briefly, and hangs up.
func (s *Server) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastWords)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
	<-s.done
}

// guarded keeps other sites out. One of them can point its own name at 127.0.0.1, but the Host header gives it away.
func guarded(next http.Handler, loopback bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if loopback && !namesLoopback(r.Host) {
			http.Error(w, "This page is served on loopback: open it as localhost or 127.0.0.1.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// namesLoopback takes any port, as an SSH tunnel may have changed it.
func namesLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
