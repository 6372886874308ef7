package web

import (
	"cmp"
	"mime"
	"net/http"
	"strings"
	"unicode"

	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/web/internal/contents"
)

func (q *query) serveDownload() error {
	format := datafile.Format(q.params.Get("format"))
	file := &attachment{w: q.w, name: fileName(q.params.Get("name")) + "." + string(format)}
	return file.end(q.download(file, format))
}

func (q *query) download(file *attachment, format datafile.Format) error {
	switch format {
	case datafile.Bin:
		layout, err := q.layout()
		if err != nil {
			return err
		}
		return contents.WriteBytes(file, layout.Size, q.reader(q.target))
	case datafile.NPY, datafile.CSV:
		t, layout, err := q.table()
		if err != nil {
			return err
		}
		return t.WriteFile(file, format, layout.Extent, layout.Shape...)
	}
	return badRequestf("there is no format %q; use bin, npy or csv", format)
}

// fileName makes a label safe as a file's name on any system.
func fileName(label string) string {
	name := []rune(label)
	name = name[:min(len(name), maxNameLength)]
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			name[i] = '-'
		}
	}
	return cmp.Or(strings.Trim(string(name), "-"), "buffer")
}

// attachment sends its headers with its first bytes, so that an error before
// those is still an ordinary answer.
type attachment struct {
	w       http.ResponseWriter
	name    string
	started bool
}

// end returns the error, if any, that ended the writing.
func (a *attachment) end(err error) error {
	if err != nil && a.started {
		panic(http.ErrAbortHandler) // breaks the connection, so that a part is not saved as if it were the whole
	}
	return err
}

func (a *attachment) Write(data []byte) (int, error) {
	if !a.started {
		a.started = true
		a.w.Header().Set("Content-Type", "application/octet-stream")
		a.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	}
	return a.w.Write(data)
}
