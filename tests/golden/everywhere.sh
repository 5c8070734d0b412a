#!/bin/sh
# Builds Ledge in several ways, and checks that each passes the golden files and holds no fused
# multiply-add. Run it by './dev determinism [BUILD...]', on x86-64 Debian.
set -eu
cd "$(dirname "$0")/../.."
work=$PWD/build-everywhere
sysroot=$work/sysroot-arm64
BUILDS="usual gcc-O0 clang-O0 gcc-O3-v3 clang-O3-v3 arm64 wasm"
PYTHON=${PYTHON:-python3}
ARM_PACKAGES="libuv1-dev libxxhash-dev libzstd-dev libyajl-dev libssl-dev liblua5.4-dev libwslay-dev
    libexpat1-dev zlib1g-dev zlib1g"

fail() {
    echo "determinism: $*" >&2
    exit 1
}

# With a state of its own, apt needs no root and changes nothing on this machine.
arm_apt() {
    program=$1
    shift
    "$program" -qq -o Dir::State="$work/apt" -o Dir::State::status=/dev/null \
        -o Dir::Cache="$work/apt" -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

either() {
    if arm_apt apt-cache show "$1" 2>/dev/null | grep -q '^Filename:'; then
        echo "$1"
    else
        echo "$2"
    fi
}

# Without the C library, which the cross compiler brings.
fetch_arm_libraries() (
    [ ! -d "$sysroot" ] || return 0
    mkdir -p "$work/apt/lists/partial" "$work/apt/root"
    cd "$work/apt"
    arm_apt apt-get update || echo "determinism: trying with the package lists that came" >&2
    # shellcheck disable=SC2046,SC2086 # one word for each package
    set -- $ARM_PACKAGES $(either libmsgpack-c-dev libmsgpack-dev) \
        $(either libllhttp-dev libhttp-parser-dev)
    # shellcheck disable=SC2046 # likewise
    arm_apt apt-get download "$@" $(arm_apt apt-cache depends "$@" |
        awk '$1 == "Depends:" && $2 ~ /^lib/ && $2 !~ /^libc6/ { print $2 }')
    for package in *.deb; do
        dpkg-deb -x "$package" root
    done
    mv root "$sysroot"
)

# Takes a name, a compiler, its flags, and more arguments for CMake.
build() {
    name=$1 compiler=$2 flags=$3
    shift 3
    cmake -B "$work/$name" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Custom \
        -DCMAKE_C_COMPILER="$compiler" -DCMAKE_C_FLAGS="$flags" "$@" >/dev/null
    cmake --build "$work/$name" --target ledge >"$work/$name.log" ||
        fail "$name does not build: $(cat "$work/$name.log")"
}

build_for_arm() (
    export PKG_CONFIG_LIBDIR="$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig"
    export PKG_CONFIG_SYSROOT_DIR="$sysroot"
    build arm64 aarch64-linux-gnu-gcc \
        "-O3 -march=armv8.3-a -I$sysroot/usr/include/aarch64-linux-gnu" \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_LIBRARY_PATH="$sysroot/usr/lib/aarch64-linux-gnu"
)

# Takes a build's name, and the disassembler for it.
check_unfused() {
    "$2" -d --no-show-raw-insn "$work/$1"/server/*.a >"$work/$1.asm"
    grep -q 'world_step' "$work/$1.asm" || fail "$1 could not be disassembled"
    if grep -E '\s(vfn?m(add|sub)\w+|fn?m(add|sub)|fml[as]|fcmla)\s' "$work/$1.asm" >&2; then
        fail "$1 holds fused multiply-adds"
    fi
}

# Takes a build's name, its back ends, and the emulator to run it under, if any. An emulator is so
# slow that it gets a sample of the files.
check_results() {
    name=$1 backends=$2 emulator=$3
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$emulator" "$work/$name/ledge" >"$work/run-$name"
    chmod +x "$work/run-$name"
    for backend in $backends; do
        LEDGE=$work/run-$name "$PYTHON" tests/golden/check.py --backend "$backend" \
            --also "$work/fresh" ${emulator:+--every 5} ||
            fail "$name with $backend gives other results"
        echo "$name, $backend: the same"
    done
}

check_on_x86() {
    emulator=
    grep -qw avx2 /proc/cpuinfo || emulator="qemu-x86_64 -cpu max"
    check_results "$1" "plain sse2 avx2" "$emulator"
}

check_build() {
    case $1 in
    usual)
        ln -sfn "$(dirname "$LEDGE")" "$work/usual"
        check_on_x86 usual
        ;;
    gcc-O0 | clang-O0)
        build "$1" "${1%%-*}" -O0
        check_on_x86 "$1"
        ;;
    gcc-O3-v3 | clang-O3-v3)
        build "$1" "${1%%-*}" "-O3 -march=x86-64-v3"
        check_on_x86 "$1"
        check_unfused "$1" objdump
        ;;
    arm64)
        fetch_arm_libraries
        build_for_arm
        check_results arm64 "plain neon" "qemu-aarch64 -L /usr/aarch64-linux-gnu"
        check_unfused arm64 aarch64-linux-gnu-objdump
        ;;
    wasm)
        ./dev build local
        "$PYTHON" tests/golden/check.py --backend wasm --also "$work/fresh" ||
            fail "wasm gives other results"
        echo "wasm: the same"
        ;;
    *) fail "there is no build '$1'; there are: $BUILDS" ;;
    esac
}

# Rules have no golden files until they are released, so the usual build makes some.
newest=$(sed -n 's/^ *RULES_NEWEST = \([0-9]*\),$/\1/p' server/world/rules.h)
rm -rf "$work/fresh"
mkdir -p "$work/fresh"
[ -d "tests/golden/rules-$newest" ] || "$PYTHON" tests/golden/generate.py "$newest" "$work/fresh"
# shellcheck disable=SC2086 # one word for each build
[ $# -gt 0 ] || set -- $BUILDS
for each in "$@"; do
    check_build "$each"
done
