#!/bin/sh
# Unpacks in FOLDER the sources of the libraries that the core uses, as lua/, msgpack/ and zstd/.
# They come from this system's own archives, so the module has the same releases as the server.
set -eu
[ $# -eq 1 ] || { echo "usage: $0 FOLDER" >&2 && exit 2; }
[ ! -d "$1" ] || exit 0
rm -rf "$1.partial"
mkdir -p "$1.partial/apt/lists/partial" "$1.partial/apt/sources"
work=$(cd "$1.partial" && pwd)

# With a state of its own, apt needs no root and changes nothing on this machine.
source_apt() {
    program=$1
    shift
    "$program" -o Dir::State="$work/apt" -o Dir::Cache="$work/apt" \
        -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/apt/sources" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# Takes a folder's name and a source package. A mirror may list a revision that it does not hold,
# so the newest that it does is taken.
unpack() (
    mkdir "$work/apt/$1"
    cd "$work/apt/$1"
    for version in $(source_apt apt-cache madison "$2" | cut -d '|' -f 2); do
        if source_apt apt-get -qq source "$2=$version" >"$work/apt/log" 2>&1; then
            echo "unpacked $2 $version" >&2
            mv ./*/ "$work/$1"
            return
        fi
        echo "could not fetch $2 $version: $(grep -m 1 '^E:' "$work/apt/log")" >&2
    done
    echo "$0: no archive gave the source of $2" >&2
    exit 1
)

for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
    [ ! -f "$list" ] || sed -e '/^deb-src /d' -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' \
        "$list" >"$work/apt/sources/$(basename "$list")"
done
source_apt apt-get -qq update || echo "$0: trying with the lists that came" >&2
unpack lua lua5.4
unpack msgpack msgpack-c
unpack zstd libzstd
rm -r "$work/apt"
mv "$work" "$1"
