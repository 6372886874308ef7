package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

const mostBodyBytes = 16 << 20

// A vector is a JSON array of numbers. Package json would take a null among them, which is how JavaScript writes a NaN, for 0.
type vector []float64

func (v *vector) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, (*[]float64)(v)) != nil || bytes.Contains(text, []byte("null")) {
		return errors.New("a vector must be an array of finite numbers")
	}
	return nil
}

// routes refuses what a page of another site has a browser send. If the service is local, that
// includes a request under a name of that site's which has been pointed at this machine.
func routes(items *index, timeout time.Duration, local bool) http.Handler {
	type batch struct {
		Items []item `json:"items"`
	}
	mux := http.NewServeMux()
	mux.Handle("POST /items", endpoint(batch{}, func(_ context.Context, b batch) (any, error) {
		if len(b.Items) == 0 {
			return nil, fmt.Errorf(`%w: there are no items; send {"items": [{"vector": [...], "tag": "..."}]}`, errRequest)
		}
		first, err := items.add(b.Items)
		return map[string]int{"first": first, "count": len(b.Items)}, err
	}))
	mux.Handle("POST /search", endpoint(query{K: 10}, func(ctx context.Context, q query) (any, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		hits, err := items.search(ctx, q)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("the search took more than %v: %w", timeout, ctx.Err())
		}
		return map[string][]hit{"hits": hits}, err
	}))
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if local && !isLoopback(r.Host) {
			reply(w, http.StatusForbidden, problem{"this service answers only as localhost or a loopback address"})
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

type problem struct {
	Error string `json:"error"`
}

// endpoint reads a request over a copy of its defaults, and writes the answer or the error.
func endpoint[R any](defaults R, answer func(context.Context, R) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, result := defaults, any(nil)
		err := decode(http.MaxBytesReader(w, r.Body, mostBodyBytes), &request)
		if err == nil {
			result, err = answer(r.Context(), request)
		}
		var tooLong *http.MaxBytesError
		switch {
		case err == nil:
			reply(w, http.StatusOK, result)
		case errors.As(err, &tooLong):
			reply(w, http.StatusRequestEntityTooLarge, problem{fmt.Sprintf("the request has over %d bytes; send fewer items at a time", tooLong.Limit)})
		case errors.Is(err, errRequest):
			reply(w, http.StatusBadRequest, problem{err.Error()})
		case errors.Is(err, errFull), errors.Is(err, compute.ErrOutOfMemory):
			reply(w, http.StatusInsufficientStorage, problem{err.Error()})
		case errors.Is(err, context.DeadlineExceeded):
			reply(w, http.StatusServiceUnavailable, problem{err.Error()})
		default:
			reply(w, http.StatusInternalServerError, problem{err.Error()})
		}
	}
}

func decode(body io.Reader, request any) error {
	text, err := io.ReadAll(body)
	if err != nil {
		return fmt.Errorf("%w: %w", errRequest, err)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // as some editors start a file
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: the body is empty; send a JSON object", errRequest)
	} else if err != nil {
		return fmt.Errorf("%w: %w", errRequest, err)
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return fmt.Errorf("%w: there is more after the JSON object", errRequest)
	}
	return nil
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
