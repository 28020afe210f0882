name: lua
description: Lua is an embeddable scripting language; the harness compiles an input as a script and runs it.
domain: interpreter
language: c
source:
  debian: lua5.4_5.4.4.orig.tar.gz
  url: https://www.lua.org/ftp/lua-5.4.4.tar.gz
  sha256: 164c7849653b80ae67bec4b7473b884bf5cc8d2dca05653475ec2ed27b9ebf61
build: |
  cd src
  core="lapi lcode lctype ldebug ldo ldump lfunc lgc llex lmem lobject lopcodes lparser lstate lstring ltable ltm lundump lvm lzio"
  libraries="lauxlib lbaselib lcorolib lmathlib lstrlib ltablib lutf8lib"
  objects=$(printf '%s.o ' $core $libraries)
  # By default the hash seed and the pivot of table.sort come from the clock.
  make CC="$CC" CFLAGS="$CFLAGS '-Dluai_makeseed(L)=0' '-Dl_randomizePivot()=0'" $objects
  $CC $CFLAGS -Wall -Wextra -Werror -I. "$SRC/harness.c" $objects $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"
harness: harness
inputFormat: >-
  The source text of a Lua 5.4 script. Precompiled chunks are refused, also by load. The base, coroutine, math, string,
  table and utf8 libraries are open; io, os, package, debug, require, dofile and loadfile do not exist, and print writes
  nothing. math.random has a fixed seed. Allocations fail above 32 MB in use, and the script is stopped after 500,000
  instructions or 200,000 allocations.
seeds: seeds
dictionary: lua.dict
crash:
  fixes:
    - debian: bookworm/0004-cve-2022-28805.patch
      sha256: 8e10558e8c29e8ac5aa812628fe355807b51c4ee0c8793128b8ead3777c321af
    - debian: bookworm/0005-cve-2022-33099.patch
      sha256: 09752c71c4b96197dbddb16406c7c695c524b5fb69b57e3da0bf6701d844633f
