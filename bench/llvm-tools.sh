# The usual way to get one input's branch coverage. Prints the nanoseconds that each input took.
# Usage: llvm-tools.sh PROGRAM INPUT...
set -eu
program=$1
shift
for input in "$@"; do
  start=$(date +%s%N)
  LLVM_PROFILE_FILE=/tmp/one.profraw "$program" "$input" >/dev/null 2>&1
  llvm-profdata merge -sparse /tmp/one.profraw -o /tmp/one.profdata
  llvm-cov export -format=lcov "$program" -instr-profile /tmp/one.profdata >/tmp/one.lcov
  echo $(($(date +%s%N) - start))
  grep -q '^BRDA:.*,[1-9][0-9]*$' /tmp/one.lcov
done
