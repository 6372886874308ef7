//go:build unix

package token

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newUser gives the test an empty cache folder, and returns where the secret will be.
func newUser(t *testing.T) string {
	t.Helper()
	t.Setenv(Variable, "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", t.TempDir())
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(cache, "tandem", "dash-secret")
}

func TestTokensLastAndDifferByUserAndPlace(t *testing.T) {
	seen := map[string]bool{}
	for range 2 {
		path := newUser(t)
		for _, make := range []func() string{ForHub, func() string { return ForProgram("a") }, func() string { return ForProgram("b") }} {
			token := make()
			if len(token) < 26 || seen[token] || make() != token {
				t.Errorf("%q is short, or used elsewhere, or does not last", token)
			}
			seen[token] = true
		}
		secret, err := os.ReadFile(path)
		if info, _ := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || seen[strings.TrimSpace(string(secret))] {
			t.Errorf("the secret is not private: %v, %v", info, err)
		}
	}
}

func TestASecretThatOthersCouldKnowIsReplaced(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"readable":  func(path string) error { return os.Chmod(path, 0o640) },
		"writable":  func(path string) error { return os.Chmod(path, 0o602) },
		"too short": func(path string) error { return os.Truncate(path, 3) },
	} {
		path := newUser(t)
		before := ForProgram("a")
		if err := spoil(path); err != nil {
			t.Fatal(err)
		}
		after := ForProgram("a")
		if info, _ := os.Stat(path); after == before || after != ForProgram("a") || info.Mode().Perm() != 0o600 || info.Size() < 26 {
			t.Errorf("%s: the token went from %s to %s, and the file is %v", name, before, after, info)
		}
	}
}

func TestWithoutAHomeATokenLastsForTheProcess(t *testing.T) {
	newUser(t)
	t.Setenv("HOME", "")
	if token := ForProgram("a"); len(token) < 26 || token != ForProgram("a") || token == ForProgram("b") {
		t.Errorf("got %q", token)
	}
}

func TestTheVariableComesFirst(t *testing.T) {
	path := newUser(t)
	t.Setenv(Variable, "mine")
	if ForHub() != "mine" || ForProgram("a") != "mine" {
		t.Error("the variable was passed over")
	}
	if _, err := os.Stat(filepath.Dir(path)); err == nil {
		t.Error("a secret was made with no need")
	}
}
