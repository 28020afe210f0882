name: objdump
description: objdump is binutils' disassembler; it prints an input's headers and disassembles its code.
domain: binary
language: c
source:
  debian: binutils_2.40.orig.tar.xz
  sha256: d78c2d2eb24a9be1e02f8854cb1bd435556d7f584fb6bfb6b07e6527d43fc41d
packages: [bison, flex]
files: [../readelf/build-tool.sh, ../readelf/elf.py, ../readelf/one_file.c]
build: bash -eu "$SRC/build-tool.sh" objdump
command: [objdump, --all-headers, --disassemble, "@@"]
inputFormat: >-
  An object file or archive in a format that a linker for x86-64 Linux knows: ELF or PE for x86-64 and i386, generic
  ELF, S-records, Intel hex or Tektronix hex. No other file can be opened.
dictionary: ../readelf/elf.dict
crash:
  # Its printers are called through a pointer of another type, for the seeds too.
  disabledChecks: [function]
