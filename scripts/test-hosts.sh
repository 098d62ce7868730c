#!/bin/sh
# Drives the real agent clients against a scripted model. They get an empty environment, a throwaway home and
# a network namespace that has only loopback. Needs Linux, unshare and ip, and root or unprivileged user namespaces.
set -eu
cd "$(dirname "$0")/.."

[ test/hosts/node_modules/.package-lock.json -nt test/hosts/package-lock.json ] || npm ci --prefix test/hosts
node scripts/build.mjs

flags=--net
[ "$(id -u)" = 0 ] || flags="--net --map-root-user"
# shellcheck disable=SC2086
exec env -i PATH="$(dirname "$(command -v node)"):/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
  unshare $flags sh -c 'ip link set lo up && exec "$@"' sh node_modules/.bin/vitest run --mode suite test/hosts "$@"
