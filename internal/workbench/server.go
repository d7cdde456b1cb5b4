//go:build !js

package workbench

import (
	"context"
	"embed"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"strconv"
	"time"
)

//go:embed page
var embedded embed.FS

// Page returns the files of the page.
func Page() fs.FS {
	files, _ := fs.Sub(embedded, "page") // the name is valid
	return files
}

// mostRequests is how many questions are answered at once.
const mostRequests = 4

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
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(Page()))
	mux.Handle("POST /api/{kind}", api{Workbench{start}, make(chan struct{}, mostRequests)})
	return guard(port, mux)
}

// guard turns away other sites. The header Origin shows a request from another site's form or script.
// The header Host shows one to another site's name that resolves to this computer.
func guard(port int, next http.Handler) http.Handler {
	hosts := map[string]bool{}
	for _, name := range []string{"127.0.0.1", "localhost"} {
		hosts[name+":"+strconv.Itoa(port)] = true
		hosts[name] = port == 80 // browsers leave out the default port
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); !hosts[r.Host] || origin != "" && origin != "http://"+r.Host {
			const message = "The workbench answers only its own page, at the address that folearn serve printed."
			http.Error(w, message, http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // the page itself has the other rules
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// api passes questions to a workbench, as many at a time as it has slots.
type api struct {
	workbench Workbench
	slots     chan struct{}
}

func (a api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "send JSON", http.StatusUnsupportedMediaType)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	reply, err := a.answer(r)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		reply = Refusal(err)
	}
	_, _ = w.Write(reply) // fails only if the page has gone
}

func (a api) answer(r *http.Request) ([]byte, error) {
	question, err := io.ReadAll(io.LimitReader(r.Body, mostBytes+1))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), mostTime)
	defer cancel()
	select {
	case a.slots <- struct{}{}:
		defer func() { <-a.slots }()
		return a.workbench.Answer(ctx, r.PathValue("kind"), question)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
