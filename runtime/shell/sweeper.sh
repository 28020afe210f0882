# Waits for the end of its input, which comes when its parent dies, and then kills every process that has $MARK among
# its arguments. The mark goes to grep through a pipe, so that grep does not find itself.
read -r _
# A process that is just starting shows no arguments yet.
for pause in 0 1; do
  sleep "$pause"
  for path in $(echo "$MARK" | grep -lsFzx -f - /proc/[0-9]*/cmdline); do
    pid=${path#/proc/}
    kill -9 "${pid%/cmdline}"
  done
done
