// Package token makes and checks the tokens that admit a viewer to a dashboard.
//
// A token has to outlive its program, so that an open page reconnects, and to be
// unknown to the machine's other users. So each user has one secret, in a file that
// only they can read, and a dashboard's token is a keyed hash of where it is served.
// Whoever is given one link learns neither the secret nor another dashboard's token.
package token

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Variable names the setting that replaces every token made here.
const Variable = "TANDEM_DASH_TOKEN"

// ForListener returns the token of a dashboard at a listener's port.
func ForListener(l net.Listener) string {
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return derived("port " + port)
}

// ForProgram returns the token of a dashboard that a program of this name serves at an address of its own.
func ForProgram(name string) string { return derived("program " + name) }

// ForHub returns the token of `tandem dash`, at whatever port.
func ForHub() string {
	if chosen := os.Getenv(Variable); chosen != "" {
		return chosen
	}
	return kept("dash-token")
}

func derived(scope string) string {
	if chosen := os.Getenv(Variable); chosen != "" {
		return chosen
	}
	return Sign(kept("dash-secret"), scope)[:32]
}

// Sign returns the HMAC-SHA-256 of a text, in hexadecimal.
func Sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// In reports whether a request carries a token, as ?token= or as a bearer token.
func In(r *http.Request, token string) bool {
	given, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if query := r.URL.Query(); !isBearer || query.Has("token") {
		given = query.Get("token")
	}
	return token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

var (
	keeping sync.Mutex
	// unkept stands in for a secret that cannot be kept, as long as the process lasts.
	unkept = sync.OnceValue(rand.Text)
)

// kept returns the secret in a file of the user's cache folder. It makes a new one
// if there is none, or if another user could have read or written it.
func kept(name string) string {
	keeping.Lock()
	defer keeping.Unlock()
	if cache, err := os.UserCacheDir(); err == nil {
		path := filepath.Join(cache, "tandem", name)
		secret := read(path)
		if secret == "" && create(path) == nil {
			secret = read(path)
		}
		if secret != "" {
			return secret
		}
	}
	return Sign(unkept(), name)
}

func read(path string) string {
	const shortest = 26 // 128 bits, as rand.Text writes them
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !isPrivate(info) {
		return ""
	}
	data, _ := io.ReadAll(file)
	if secret := strings.TrimSpace(string(data)); len(secret) >= shortest {
		return secret
	}
	return ""
}

// create replaces the file, and so keeps nothing of an old one's owner, mode or links.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "secret") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(rand.Text() + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
