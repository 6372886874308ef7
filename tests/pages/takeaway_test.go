package pages

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"go/format"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// download presses a button, and returns the file that the browser saves.
func (b tab) download(button, name string) []byte {
	b.Helper()
	dir := b.TempDir()
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	b.check(err)
	b.click(button)
	var data []byte
	b.until(func() (bool, string) {
		data, err = os.ReadFile(filepath.Join(dir, name))
		return len(data) > 0, fmt.Sprint(err, "; the page says ", b.eval(`message.textContent`))
	})
	return data
}

// exported has text that a Go string cannot hold as it is, names that are Go's, and every kind of input.
const exported = wideTypes + "// `go` \"quoted\" \\ $& $1 %d \ufeff é //<main> os.Exit */ ``\n" + `layout(local_size_x = 4, local_size_y = 2) in;
struct Item { vec3 place; int64_t big; bool odd; float16_t small; };
buffer Type { uint total; Item items[]; } type;
buffer Range { int range[]; };
buffer Func { int func[]; };
uniform sampler2D photo;
layout(rgba8) writeonly uniform image2D go;
layout(constant_id = 0) const int STEP = 1;
uniform ivec2 offset;
uniform uint frame;
uniform float time;
uint here() { return gl_GlobalInvocationID.y * 5u + gl_GlobalInvocationID.x; }
void start() {
    atomicAdd(type.total, 1u);
    type.items[here()].big -= 9007199254740993l;
}
void main() { func[here()] = 2 * range[here()] + STEP + offset.y + int(frame) + int(round(time * 60.0)); }
void draw() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(go, p, texelFetch(photo, p, 0).bgra);
}
`

func resultsAndProgramAgree(b tab) {
	b.edit("", exported)
	b.set("function of pass 1", "start")
	b.click("#add-pass")
	b.set("function of pass 2", "main")
	b.set("times of pass 2", "2")
	b.set("swap of pass 2", "range, func")
	b.click("#add-pass")
	b.set("function of pass 3", "draw")
	b.set("times of pass 3", "")
	b.set("swap of pass 3", "")
	b.set("invocations of pass 1", "photo")
	b.set("invocations of pass 2", "5, 3")
	b.loadPicture("photo", 5, 3)
	for label, value := range map[string]string{"STEP": "7", "offset": "0, -3", "contents of type": "random", "contents of range": "index"} {
		b.set(label, value)
	}
	b.pauseAtStart()
	for _, clock := range []string{"frame 2 ", "frame 3 "} {
		b.click("#step")
		b.shows("#clock", clock)
	}

	saved := map[string][]byte{"go.png": b.download("#save-picture", "go.png")}
	for _, name := range []string{"type", "range"} {
		b.set("Buffer to show", name)
		saved[name+".csv"] = b.download("#save-csv", name+".csv")
	}
	wantRange := "range\n"
	var wantBytes []byte
	for value := range int32(15) {
		for launch := range int32(6) {
			value = 2*value + 7 - 3 + launch/2 + launch/2
		}
		wantRange += fmt.Sprintln(value)
		wantBytes = binary.LittleEndian.AppendUint32(wantBytes, uint32(value))
	}
	if got := b.download("#save-bin", "range.bin"); string(saved["range.csv"]) != wantRange || !bytes.Equal(got, wantBytes) {
		b.Errorf("the buffer was saved as %q and %v, want %q", saved["range.csv"], got, wantRange)
	}
	picture, err := png.Decode(bytes.NewReader(saved["go.png"]))
	b.check(err)
	if got := picture.At(3, 2); got != (color.NRGBA{30, 40, 30, 255}) || picture.Bounds().Dx() != 5 {
		b.Errorf("the picture has the bounds %v, and the pixel %v", picture.Bounds(), got)
	}
	if got := b.download("#save-shader", "Untitled.comp"); string(got) != exported {
		b.Errorf("the shader was saved as %q", got)
	}

	dir := runExported(b, b.download("#export-go", "main.go"))
	for name, want := range saved {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if b.check(err); !bytes.Equal(got, want) {
			b.Errorf("the program's %s is\n%q, and the playground's\n%q", name, got, want)
		}
	}

	_, err = chromedp.Call(b.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted"})
	b.check(err)
	b.toFront()
	b.set("Function", "start")
	b.check(chromedp.Do(b.ctx, chromedp.MouseClickXY(b.place("#copy-wgsl", 0.5, 0.5)))) // The clipboard wants a real click.
	b.shows("#message", "Copied")
	b.is("true", `navigator.clipboard.readText().then((text) => text.includes("@compute") && text.includes("fn start("))`)
}

// runExported builds and runs a program, and returns the folder of its files.
func runExported(b tab, program []byte) string {
	b.Helper()
	if formatted, err := format.Source(program); err != nil || !bytes.Equal(formatted, program) {
		b.Errorf("gofmt would change the program (%v):\n%s", err, program)
	}
	dir := b.TempDir()
	b.check(os.WriteFile(filepath.Join(dir, "main.go"), program, 0o600))
	build := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", dir+string(filepath.Separator), filepath.Join(dir, "main.go"))
	run := exec.CommandContext(b.Context(), filepath.Join(dir, "main"))
	run.Dir = dir
	for _, cmd := range []*exec.Cmd{build, run} {
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %v\n%s\n%s", cmd, err, output, program)
		}
	}
	return dir
}

// linkTo makes a link's fragment as docs/formats.md describes it.
func linkTo(b tab, shader map[string]any) string {
	b.Helper()
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	b.check(json.NewEncoder(w).Encode(shader))
	b.check(w.Close())
	return "link=" + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// copyLink returns the fragment of the shader's link, and what that unpacks to.
func (b tab) copyLink() (fragment string, text []byte) {
	b.Helper()
	b.eval(`message.replaceChildren()`)
	b.click("#copy-link")
	b.shows("#message", "link")
	b.screenshot("link")
	_, fragment, _ = strings.Cut(b.eval(`message.querySelector("input").value`), "#")
	r, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(strings.TrimPrefix(fragment, "link="))))
	b.check(err)
	text, err = io.ReadAll(r)
	b.check(err)
	return fragment, text
}

// give hands a file to the input that has a label.
func (b tab) give(label, name string, data []byte) {
	b.Helper()
	b.eval(`((chosen) => {
		chosen.items.add(new File([Uint8Array.from(atob(%s), (c) => c.charCodeAt(0))], %s));
		Object.assign(document.querySelector(%s), { files: chosen.files }).dispatchEvent(new Event("change"));
	})(new DataTransfer())`, data, name, fmt.Sprintf("[aria-label=%q]", label))
}

func linksCarryPictures(b tab) {
	var file bytes.Buffer
	picture := image.NewNRGBA(image.Rect(0, 0, 3, 2))
	picture.Set(2, 1, color.NRGBA{7, 8, 9, 255})
	b.check(png.Encode(&file, picture))
	// The browser has never seen this picture, and the link is wrong about its id and size.
	b.eval(`location.hash = %s`, linkTo(b, map[string]any{
		"version": 1, "source": copyShader, "files": map[string]any{"id": file.Bytes()},
		"inputs": map[string]any{"photo": map[string]any{"picture": map[string]any{"id": "id", "name": "dot.png", "width": 1, "height": 1}}},
	}))
	b.field("size of photo", "3, 2")
	b.pixel(2, 1, [4]int{9, 8, 7, 255})
	var link struct{ Files map[string][]byte }
	_, text := b.copyLink()
	if b.check(json.Unmarshal(text, &link)); !bytes.Equal(link.Files[fmt.Sprintf("%x", sha256.Sum256(file.Bytes()))], file.Bytes()) {
		b.Errorf("the link holds %s", text)
	}

	b.click("#inputs button[title='Remove dot.png']")
	b.give("picture for photo", "large.png", append(file.Bytes(), make([]byte, 256<<10)...))
	b.shows("#inputs", "Remove large.png")
	if _, text = b.copyLink(); !bytes.Contains(text, []byte(`"photo":{"size":"3, 2"}`)) || !bytes.Contains(text, []byte(`"files":{}`)) {
		b.Errorf("the link holds %.2000s", text)
	}
	b.shows("#message", "leaves out large.png")
}

func filesOpenAsTheyAreSaved(b tab) {
	source := "// café\n" + fills(6)
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	wide := func(order binary.ByteOrder) []byte {
		data, err := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+windows)))
		b.check(err)
		return data
	}
	for name, data := range map[string][]byte{
		"marked": []byte("\ufeff" + windows), "latin": []byte(strings.Replace(source, "é", "\xe9", 1)),
		"little": wide(binary.LittleEndian), "big": wide(binary.BigEndian),
	} {
		b.give("GLSL file", name+".comp", data)
		b.field("Name", name)
		b.holds(source)
	}
	b.shows("tbody", "0\t6\n")
	b.give("GLSL file", "photo.png", []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"))
	b.shows("#message", "photo.png is not text")
	b.holds(source)
}

func linksAddAndNeverReplace(b tab) {
	source := oneAxis("buffer Y { int y[]; }; uniform int k; // é </textarea><b id='markup'>", "y[i] += k;")
	b.edit("", source)
	b.set("k", "5")
	b.set("contents of y", "1, 2")
	b.set("times of pass 1", "2")
	b.set("Name", "<b id='markup'>mine")
	fragment, text := b.copyLink()
	if !bytes.HasPrefix(text, []byte(`{"version":1,`)) {
		b.Errorf("the link holds %s", text)
	}

	b.edit("+= k", "-= k")
	b.shows("tbody", "0\t-9\n1\t-8\n")
	for range 2 {
		b.eval(`location.hash = %s`, fragment)
		b.is("true", `location.hash.startsWith("#my/")`)
		b.shows("tbody", "0\t11\n1\t12\n")
		b.holds(source)
	}
	b.is("<b id='markup'>mine,<b id='markup'>mine (link)", `[...mine.children].map((a) => a.innerText)`)
	b.is("null", `document.querySelector("#markup")`)
	b.openOwn("<b id='markup'>mine")
	b.shows("tbody", "0\t-9\n1\t-8\n")

	for bad, want := range map[string]string{
		fragment[:len(fragment)-9]:                               "cut short",
		linkTo(b, map[string]any{"version": 2, "source": "new"}): "version 2",
		linkTo(b, map[string]any{"version": 1}):                  "holds no shader",
		"my/absent":                                              "no such shader",
	} {
		b.eval(`location.hash = %s`, bad)
		b.shows("#message", want)
		b.field("Name", "<b id='markup'>mine")
	}
	b.eval(`location.hash = %s`, linkTo(b, map[string]any{"version": 1, "source": fills(8), "passes": 3, "inputs": map[string]any{"y": []int{1}}}))
	b.shows("tbody", "0\t8\n")
}
