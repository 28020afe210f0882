# FOLDER CWD SCRIPT, in the image of an imported task: applies a submission to FOLDER, runs the script, and prints the
# end of its output. As in Harbor, the script's own status says nothing. Only the steps around it can fail.
set -e
mkdir -p "$1" "$2"
cd "$1"
while IFS= read -r -d '' path; do rm -rf -- "./$path"; done </.branchmark/removed
cp -R --remove-destination /.branchmark/changes/. .

# A reward that the image or the submission brought would pass for the verifier's.
rm -rf /logs/verifier "${3%/*}"
mkdir -p /logs/verifier /logs/agent /logs/artifacts
cp -R /.branchmark/script "${3%/*}"
rm -rf /.branchmark

# The container has no network. Where the script may have one, a relay leads to Branchmark's proxy.
if [ -d /.branchmark-network ]; then
  port=$(/.branchmark-network/relay /.branchmark-network/proxy.sock)
  for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do export "$name=http://127.0.0.1:$port"; done
  export no_proxy=localhost,127.0.0.1,::1 NO_PROXY=localhost,127.0.0.1,::1
fi

cd "$2"
"$3" </dev/null >/logs/verifier/test-stdout.txt 2>&1 || true
tail -c 8192 /logs/verifier/test-stdout.txt || true
