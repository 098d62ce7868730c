#!/bin/sh
# Has the real Backlog.md, Task Master and OpenSpec read what AWR wrote. They get an empty environment, a throwaway home
# and a network namespace with no interface up. Needs Linux, unshare, and root or unprivileged user namespaces.
set -eu
cd "$(dirname "$0")/.."

# The lockfile has Backlog.md for one platform alone, which npm ci refuses.
[ test/tools/node_modules/.package-lock.json -nt test/tools/package-lock.json ] || npm install --no-save --ignore-scripts --prefix test/tools
node scripts/build.mjs

flags=--net
[ "$(id -u)" = 0 ] || flags="--net --map-root-user"
# shellcheck disable=SC2086
exec env -i PATH="$(dirname "$(command -v node)"):/usr/local/bin:/usr/bin:/bin" \
  unshare $flags node_modules/.bin/vitest run --mode suite test/tools "$@"
