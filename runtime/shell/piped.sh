# Runs its arguments with both output streams on one real pipe. A sandbox's own streams are sockets, and a
# script cannot open those as /dev/stdout or /dev/stderr.
exec 3> >(exec cat)
reader=$!
"$@" >&3 2>&1 3>&- </dev/null
status=$?
exec 3>&- 2>/dev/null
# The reader ends when nothing holds the pipe, so what was left in the background ends first.
while [[ -e /proc/$reader ]]; do
  for process in /proc/[0-9]*; do
    case ${process#/proc/} in 1 | "$$" | "$reader") ;; *) kill -9 "${process#/proc/}" ;; esac
  done
  [[ -e /proc/$reader ]] && sleep 0.002
done
exit "$status"
