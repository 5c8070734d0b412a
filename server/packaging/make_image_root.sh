#!/bin/sh
# usage: make_image_root.sh PROGRAM FOLDER
# Fills the folder with the program and all that it needs to run with no base system.
set -eu
program=$1
root=$2

mkdir -p "$root/usr/bin"
strip -o "$root/usr/bin/ledge" "$program"
ldd "$program" | grep -o '/[^ ]*' | xargs cp --dereference --parents -t "$root"

# glibc loads its reader of UTF-16 only when a file needs it, so ldd does not list that.
gconv=/usr/lib/$(gcc -print-multiarch)/gconv
cp --parents -t "$root" "$gconv/UTF-16.so" "$gconv/gconv-modules"

# `ledge run` records in a temporary folder.
mkdir -m 1777 "$root/tmp"
