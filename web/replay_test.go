package web

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
)

// replayable is a fakeDevice with a capture.
type replayable struct {
	*fakeDevice
	recipe inspect.Recipe
}

func (d *replayable) Recipe(inspect.ID) (inspect.Recipe, error) { return d.recipe, nil }

// A saved kernel of version 1 whose source is "?".
const brokenKernel = "\x89TANDEM\r\n\x1a\n\x00\x01\x00\x00\x00MAIN\x01\x00\x00\x00a\x01\x00\x00\x00?\x33\xc1\x43\x13"

func TestACaptureIsFetchedWholeOrRefused(t *testing.T) {
	const size = dashlink.MaxRead + 10
	base, _ := serve(t)
	var file bytes.Buffer
	if err := (&capture.Capture{Kernel: []byte(brokenKernel), Arguments: []capture.Argument{{Name: "ssbo A", Buffer: 1}}}).Save(&file); err != nil {
		t.Fatal(err)
	}
	ask := func(endpoint string, change func(*replayable)) (int, string) {
		d := &replayable{newFakeDevice(t, size), inspect.Recipe{At: 5, File: file.Bytes(), Copies: []inspect.Copy{{ID: 1, Size: size, Argument: "ssbo A"}}}}
		change(d)
		inspect.Unregister(d.fakeDevice)
		inspect.Register(d)
		defer inspect.Unregister(d)
		return get(t, "%sapi/%s&device=%d&id=1&captured=5", base, endpoint, d.id)
	}
	same := func(*replayable) {}

	_, body := ask("capture-file?name=a", same)
	c, err := capture.Load(strings.NewReader(body))
	if err != nil || len(c.Arguments[0].Before) != size || c.Arguments[0].Before[size-1] != (size-1)%251 {
		t.Fatalf("the download of %d bytes: %v", len(body), err)
	}
	for want, change := range map[string]func(*replayable){
		"a later capture has replaced": func(d *replayable) { d.recipe.At++ },
		"more than 1024 MiB":           func(d *replayable) { d.recipe.Copies[0].Size = 1 << 62 },
		"described its capture":        func(d *replayable) { d.recipe.Copies[0].Size = -1 },
		"capture wrongly":              func(d *replayable) { d.recipe.Copies[0].Argument = "ssbo B" },
		"damaged":                      func(d *replayable) { d.recipe.File = d.recipe.File[:30] },
		"reading ssbo A":               func(d *replayable) { d.failFrom-- },
	} {
		for _, endpoint := range []string{"capture-file?", "writers?", "steps?"} {
			if status, body := ask(endpoint, change); !strings.Contains(body, want) || endpoint == "capture-file?" && status == http.StatusOK {
				t.Errorf("%s gave %d %.100q, want %q", endpoint, status, body, want)
			}
		}
	}
	for endpoint, want := range map[string]string{
		"writers?row=99999999": "no such element", "writers?column=1": "no such element", "steps?x=4294967296": "32 bits", "writers?": `"Refusal":"a:1:1:`,
	} {
		if _, body := ask(endpoint, same); !strings.Contains(body, want) {
			t.Errorf("%s gave %.200q, want %q", endpoint, body, want)
		}
	}
}
