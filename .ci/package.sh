#!/usr/bin/env bash
# Installs the last commit as a user would, from `npm pack` and from a git URL, and runs the demo with each.
# It needs an installed checkout, and what the demo needs.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
commit=$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

from_tarball() {
  mkdir "$work/source"
  git archive "$commit" | tar -x -C "$work/source"
  ln -s "$checkout/node_modules" "$work/source/node_modules"
  (cd "$work/source" && npm pack --silent --pack-destination "$work")
  rm -r "$work/source"
  npm install --global --prefix "$work/tarball" --prefer-offline --no-audit --no-fund "$work"/drover-*.tgz
  run_demo "$work/tarball/bin/drover"
}

from_git() {
  mkdir "$work/git"
  npm install --prefix "$work/git" --prefer-offline --no-audit --no-fund "git+file://$checkout#$commit"
  run_demo "$work/git/node_modules/.bin/drover"
}

run_demo() {
  local report
  report=$(cd "$(mktemp -d -p "$work")" && "$1" demo --json)
  node -e '
    const { outcome, rounds } = JSON.parse(process.argv[1]);
    assert.deepStrictEqual({ outcome, rounds }, { outcome: "approved", rounds: 2 });
  ' "$report"
  echo "The demo passed with $1."
}

from_tarball >"$work/tarball.log" 2>&1 &
tarball=$!
from_git >"$work/git.log" 2>&1 &
git=$!
status=0
wait "$tarball" || status=1
wait "$git" || status=1
tail -n 60 "$work"/*.log
exit "$status"
