#!/bin/sh
# Builds the image with buildah, which needs no Docker engine, and checks what the docs promise of it.
# Run it as root in a checkout, after `make install`. It needs Debian's buildah and debootstrap,
# and a Python that has a folder of its own, as uv's and pyenv's do.
set -eu
work="$(mktemp -d)"
chmod 755 "$work"
box=""
trap '[ -z "$box" ] || buildah rm "$box" >/dev/null; rm -rf "$work"' EXIT

# In place of the official Python image: Debian, with a copy of the Python that .venv was made from.
if ! buildah inspect --type image multiorder-python >/dev/null 2>&1; then
    debootstrap --variant=minbase bookworm "$work/root" >/dev/null
    rm -rf "$work"/root/var/cache/apt
    cp -a "$(.venv/bin/python -c 'import sys; print(sys.base_prefix)')/." "$work/root/usr/local"
    base="$(buildah from scratch)"
    buildah add --quiet "$base" "$work/root" /
    buildah commit --quiet --rm "$base" multiorder-python
fi
buildah build --pull-never --isolation chroot --network host --build-arg BASE=multiorder-python \
    --secret "id=ca,src=${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" -t generate -f docker/Dockerfile .
box="$(buildah from --pull-never generate)"
megabytes="$(du -sm --apparent-size "$(buildah mount "$box")" | cut -f1)"
echo "size: $megabytes MiB"
[ "$megabytes" -lt 2384 ]

job="--materials paired --quality standard --scenes 1 --size 64 --frames 3"
inside() { unshare --net buildah run --isolation chroot "$@" "$box" -- python -P -m generators $job; }
.venv/bin/python -m generators $job --out "$work/host"
install -d -o 1234 -g 1234 "$work/as-root" "$work/as-user"
inside --volume "$work/as-root:/data"
inside --volume "$work/as-user:/data" --user 1234:1234
for folder in as-root as-user; do
    diff -r "$work/host" "$work/$folder"
    [ -z "$(find "$work/$folder" ! -user 1234)" ]
done
echo "with no network: the same bytes as the host, owned by the caller"
inside --user 4321 2>&1 | grep 'docker cp'
[ -s "$(buildah mount "$box")/data/scenes/scene_00000.json" ]
echo "with no volume: it renders, and says how to get the data out"
