package shrink

import "testing"

func TestFunctionsThatAreAlikeMoveTogether(t *testing.T) {
	const alike = "\x41\x01\x41\x02\x6a\x41\x03\x6b\x41\x04\x6c\x41\x05\x71\x41\x06\x74\x41\x07\x76\x41\x08\x78\x1a"
	body := func(code string) string { return string(appendSized(nil, []byte("\x00"+code+"\x0b"))) }
	// Function 0 is imported. The constant, the label and the exported memory are no functions.
	module := func(types, two, three, code string) map[byte]string {
		return map[byte]string{
			importSection: "\x01\x01m\x01f\x00\x00", functionSection: "\x03" + types, startSection: three,
			exportSection:  "\x02\x01f\x00" + two + "\x01m\x02\x02",
			elementSection: "\x01\x00\x41\x02\x0b\x03\x01" + two + three,
			codeSection:    "\x03" + body(alike+"\x10\x00\x10"+two+"\x41\x10\x0e\x01\x10\x02") + code,
		}
	}
	unreadable := module("\x04\x05\x06", "\x02", "\x03", body("\xfd\x0f")+body(alike))
	for name, c := range map[string]struct{ given, want map[byte]string }{
		"readable": {
			module("\x04\x05\x06", "\x02", "\x03", body("\x10\x03")+body(alike)),
			module("\x04\x06\x05", "\x03", "\x02", body(alike)+body("\x10\x02")),
		},
		"unreadable": {unreadable, unreadable},
	} {
		byID := map[byte]*section{}
		for id, data := range c.given {
			byID[id] = &section{id, []byte(data)}
		}
		reorder(byID)
		for id, want := range c.want {
			if got := byID[id].data; string(got) != want {
				t.Errorf("%s, section %d:\ngot  % x\nwant % x", name, id, got, want)
			}
		}
	}
}
