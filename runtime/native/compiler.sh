#!/bin/sh
# $CC and $CXX in a build. The name it is called by says which of the two it is.
exec @NODE@ /branchmark/wrapper/main.js "${0##*/}" "$@"
