package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

var (
	overlayFile = filepath.Join(workDir, "overlay.json")
	shownFile   = filepath.Join(workDir, "shown.json")
)

// overlay is how the go command is to see the project. The clean source on the disk is never changed.
type overlay struct {
	// Replace has the file to compile in place of each path. It is empty for a file that is not there.
	Replace map[string]string
	// shown has what a go:embed directive gets for a file: its text as the agent has it, without our additions.
	shown map[string]string
	saved int
}

func newOverlay() *overlay {
	stop(os.RemoveAll(workDir))
	stop(os.MkdirAll(workDir, 0o755))
	made := &overlay{Replace: map[string]string{}, shown: map[string]string{}}
	for _, file := range must(filepath.Glob(filepath.Join(runtimeDir, "*", "*.go"))) {
		made.Replace[filepath.Join(os.Getenv("GOROOT"), "src/branchmark", must(filepath.Rel(runtimeDir, file)))] = file
	}
	return made
}

func (o *overlay) save(text []byte) string {
	o.saved++
	file := filepath.Join(workDir, fmt.Sprint(o.saved, ".go"))
	stop(os.WriteFile(file, text, 0o644))
	return file
}

func (o *overlay) remove(path string) {
	place := filepath.Join(projectDir, path)
	o.Replace[place] = ""
	o.shown[place] = os.DevNull
}

func (o *overlay) write(path string, text []byte) {
	place := filepath.Join(projectDir, path)
	o.Replace[place] = o.save(text)
	o.shown[place] = o.Replace[place]
}

// compileInstead changes a file for the compiler alone.
func (o *overlay) compileInstead(path string, text []byte) {
	place := filepath.Join(projectDir, path)
	o.Replace[place] = o.save(text)
	o.shown[o.Replace[place]] = place
	if written, isWritten := o.shown[place]; isWritten {
		o.shown[o.Replace[place]] = written
	}
}

// flags stores the overlay, and returns the options that have the go command use it.
func (o *overlay) flags() []string {
	stop(os.WriteFile(overlayFile, must(json.Marshal(o)), 0o644))
	stop(os.WriteFile(shownFile, must(json.Marshal(o.shown)), 0o644))
	return []string{"-overlay=" + overlayFile, "-toolexec=" + must(os.Executable())}
}

// runCompilerTool is this program's job under -toolexec. It corrects the list of files to embed, and becomes the tool.
func runCompilerTool(arguments []string) {
	if at := slices.Index(arguments, "-embedcfg"); at >= 0 {
		var shown map[string]string
		stop(json.Unmarshal(must(os.ReadFile(shownFile)), &shown))
		var embedded struct {
			Patterns map[string][]string
			Files    map[string]string
		}
		stop(json.Unmarshal(must(os.ReadFile(arguments[at+1])), &embedded))
		for name, file := range embedded.Files {
			if other, isOther := shown[file]; isOther {
				embedded.Files[name] = other
			}
		}
		stop(os.WriteFile(arguments[at+1], must(json.Marshal(embedded)), 0o644))
	}
	stop(syscall.Exec(arguments[0], arguments, os.Environ()))
}

// compileProbes puts the packages that changed code imports into the build cache.
func compileProbes(module string) {
	printed, err := goCommand(module, slices.Concat([]string{"build"}, newOverlay().flags(), []string{watchPath})...).CombinedOutput()
	if err != nil {
		stop(fmt.Errorf("%s%w", printed, err))
	}
}
