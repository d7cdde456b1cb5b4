// Package workbench serves the page on which people draw graphs, label them and
// play games. The page holds all state and sends it with each question, so the
// server keeps none.
package workbench

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"strconv"
	"time"
)

//go:embed page
var page embed.FS

// The bounds on one request, and on how many are answered at once.
const (
	mostBytes    = 2 << 20
	mostTime     = 10 * time.Second
	mostRequests = 4
)

// Listen listens on a port of the loopback interface, or on any free one for 0.
func Listen(port int) (net.Listener, error) {
	return net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// Serve answers on listener until ctx is cancelled. The page opens with start, unless that is nil.
func Serve(ctx context.Context, listener net.Listener, start *Task) error {
	server := &http.Server{
		Handler:        newHandler(listener.Addr().(*net.TCPAddr).Port, start),
		ReadTimeout:    mostTime,
		WriteTimeout:   2 * mostTime,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 1 << 16,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newHandler(port int, start *Task) http.Handler {
	files, _ := fs.Sub(page, "page")
	slots := make(chan struct{}, mostRequests)
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("POST /api/open", endpoint(slots, func(ctx context.Context, q source) (*Task, error) { return q.open(ctx, start) }))
	mux.Handle("POST /api/learn", endpoint(slots, learnFormula))
	mux.Handle("POST /api/eval", endpoint(slots, evalFormula))
	mux.Handle("POST /api/ef", endpoint(slots, playEF))
	mux.Handle("POST /api/solve", endpoint(slots, solveEF))
	mux.Handle("POST /api/splitter", endpoint(slots, playSplitter))
	return guard(port, mux)
}

// guard turns away other sites. They could reach a loopback port by a form or a
// script, which Origin gives away, or by a name that resolves to it, which Host does.
func guard(port int, next http.Handler) http.Handler {
	hosts := map[string]bool{}
	for _, name := range []string{"127.0.0.1", "localhost"} {
		hosts[name], hosts[name+":"+strconv.Itoa(port)] = port == 80, true
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); !hosts[r.Host] || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "The workbench answers only its own page, at the address that folearn serve printed.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// endpoint answers a question in JSON, within the bounds.
func endpoint[Q, A any](slots chan struct{}, answer func(context.Context, Q) (A, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			http.Error(w, "send JSON", http.StatusUnsupportedMediaType)
			return
		}
		var question Q
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes)).Decode(&question); err != nil {
			refuse(w, err)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), mostTime)
		defer cancel()
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			refuse(w, ctx.Err())
			return
		}
		result, err := answer(ctx, question)
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the page has gone
	}
}

func refuse(w http.ResponseWriter, err error) {
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		http.Error(w, fmt.Sprintf("the workbench takes at most %d MB at a time", mostBytes>>20), http.StatusRequestEntityTooLarge)
	case errors.Is(err, context.DeadlineExceeded):
		http.Error(w, fmt.Sprintf("that takes more than %v; the command line has no such limit", mostTime), http.StatusServiceUnavailable)
	default:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
