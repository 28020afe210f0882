// A layer is a read-only part of Go's build cache: the standard library, a project's dependencies, or its clean code.
// Each builder has a cache of its own with links to those, so nothing that it compiles reaches another or fills a disk.

package main

import (
	"os"
	"path/filepath"
)

// The entries of a build cache are named HH/HASH-a and HH/HASH-d.
const cacheEntries = "??/*-[ad]"

func linkLayers() {
	for _, entry := range must(filepath.Glob(filepath.Join(layersDir, "*", cacheEntries))) {
		// Two layers can have the same entry.
		os.Symlink(entry, placeIn(os.Getenv("GOCACHE"), entry))
	}
}

// saveLayer copies out what this process has added to its cache.
func saveLayer() {
	for _, entry := range must(filepath.Glob(filepath.Join(os.Getenv("GOCACHE"), cacheEntries))) {
		if must(os.Lstat(entry)).Mode().IsRegular() {
			stop(os.WriteFile(placeIn(outDir, entry), must(os.ReadFile(entry)), 0o644))
		}
	}
}

func placeIn(cache, entry string) string {
	dir := filepath.Join(cache, filepath.Base(filepath.Dir(entry)))
	stop(os.MkdirAll(dir, 0o755))
	return filepath.Join(dir, filepath.Base(entry))
}
