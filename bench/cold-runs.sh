# Usage: PROGRAM INPUT TIMES. Prints the nanoseconds of three cold, symbolised runs, TIMES times over.
set -eu
for _ in $(seq "$3"); do
  start=$(date +%s%N)
  for round in 1 2 3; do "$1" "$2" >/dev/null 2>"/tmp/report-$round" || true; done
  end=$(date +%s%N)
  for round in 1 2 3; do grep -Eq '#[0-9]+ .* in LLVMFuzzerTestOneInput' "/tmp/report-$round" || { cat "/tmp/report-$round" >&2; exit 1; }; done
  echo $((end - start))
done
