# The quickest way to a corpus's totals with the LLVM tools: one process for all inputs, and no more than a summary.
# Prints the nanoseconds that each replay took. Usage: llvm-replay.sh PROGRAM CORPUS TIMES
set -eu
for _ in $(seq "$3"); do
  start=$(date +%s%N)
  LLVM_PROFILE_FILE=/tmp/all.profraw "$1" "$2"/* >/dev/null 2>&1
  llvm-profdata merge -sparse /tmp/all.profraw -o /tmp/all.profdata
  llvm-cov report "$1" -instr-profile /tmp/all.profdata >/tmp/report
  echo $(($(date +%s%N) - start))
  grep -Eq '^TOTAL +[0-9]+ +[0-9]+ +[1-9]' /tmp/report
done
