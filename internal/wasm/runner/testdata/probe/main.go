//go:build js

// Probe does what its first argument names, for the runner's tests.
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall/js"
	"time"
)

func main() {
	args := os.Args[2:]
	switch os.Args[1] {
	case "process":
		input, _ := io.ReadAll(os.Stdin)
		fmt.Printf("%q %q %q\n", args, os.Getenv("GREETING"), input)
		js.Global().Get("console").Call("log", "adapter", hasAdapter())
		_, _ = os.Stdout.Write([]byte{0, 0xff, 0xc3})
		fmt.Fprint(os.Stderr, "no newline")
		os.Exit(7)
	case "files":
		for _, path := range args {
			data, err := os.ReadFile(path)
			fmt.Println(string(data), err == nil, os.WriteFile(path, []byte("new"), 0o600) == nil)
		}
		fmt.Println(useTempDir())
	case "panic":
		time.Sleep(time.Millisecond)
		panic("on purpose")
	case "overflow":
		time.Sleep(time.Millisecond)
		fmt.Println(depth(1 << 20))
	case "eval":
		js.Global().Call("eval", "1")
	case "reload":
		js.Global().Get("location").Call("reload")
		time.Sleep(time.Hour)
	case "spin":
		fmt.Println("spinning")
		for start := time.Now(); time.Since(start) < time.Hour; {
			depth(100)
		}
	}
}

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

func hasAdapter() bool {
	found := make(chan bool, 1)
	js.Global().Get("navigator").Get("gpu").Call("requestAdapter").Call("then", js.FuncOf(func(_ js.Value, args []js.Value) any {
		found <- args[0].Truthy()
		return nil
	}))
	return <-found
}

func useTempDir() (string, error) {
	dir, err := os.MkdirTemp("", "probe")
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("abcdef"), 0o600); err != nil {
		return "", err
	}
	if err := os.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "b")); err != nil {
		return "", err
	}
	names, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil {
		return "", err
	}
	file, err := os.Open(names[0])
	if err != nil {
		return "", err
	}
	defer file.Close()
	part := make([]byte, 2)
	if _, err := file.ReadAt(part, 3); err != nil {
		return "", err
	}
	return filepath.Base(names[0]) + " " + string(part), os.RemoveAll(dir)
}
