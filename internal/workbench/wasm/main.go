//go:build js && wasm

// Command wasm is the workbench's handlers, to run in a browser's worker. It
// defines the global function answer(kind, question, reply), which calls
// reply(isAnswer, json) when it is done.
package main

import (
	"context"
	"runtime/debug"
	"syscall/js"

	"folearn/internal/option"
	"folearn/internal/workbench"
)

func main() {
	option.UseFlags()       // the page teaches the command
	debug.SetGCPercent(400) // the heap is small, and the collector shares the one thread
	js.Global().Set("answer", js.FuncOf(func(_ js.Value, args []js.Value) any {
		go respond(args[0].String(), args[1].String(), args[2]) // a call from JavaScript must not block
		return nil
	}))
	select {}
}

func respond(kind, question string, reply js.Value) {
	text, err := workbench.Workbench{}.Answer(context.Background(), kind, []byte(question))
	if err != nil {
		text = workbench.Refusal(err)
	}
	reply.Invoke(err == nil, string(text))
}
