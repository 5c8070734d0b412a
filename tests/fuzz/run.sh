#!/bin/sh
# Builds the fuzz targets, seeds them, and runs one or all. From the project's root:
#     tests/fuzz/run.sh [TARGET] [SECONDS | seeded]
set -eu

BUILD=build-fuzz
targets=$(basename -s .c tests/fuzz/fuzz_*.c | sed 's/^fuzz_//')
case ${1:-} in
"" | [0-9]* | seeded) ;;
*)
    if ! echo "$targets" | grep -qxF -- "$1"; then
        echo "there is no fuzz target '$1'; there are: $(echo "$targets" | xargs)" >&2
        exit 2
    fi
    targets=$1
    shift
    ;;
esac
length=${1:-60}
if ! echo "$length" | grep -qxE '[1-9][0-9]*|seeded'; then
    echo "expected seconds above 0, or 'seeded', not '$length'" >&2
    exit 2
fi

# Takes the target, and more flags for libFuzzer.
fuzz() {
    target=$1
    shift
    "$BUILD/fuzz_$target" -dict=$BUILD/seeds/dictionary -max_len=16384 -timeout=20 \
        -mutate_depth=20 -artifact_prefix="$BUILD/findings/$target-" "$@"
}

explore() {
    echo "fuzzing $1 for $length seconds"
    mkdir -p "$BUILD/corpus/$1"
    fuzz "$1" "$BUILD/corpus/$1" "$BUILD/seeds/$1" -max_total_time="$length" \
        -entropic_scale_per_exec_time=1 -verbosity=0 -print_final_stats=1
}

# The same inputs every time, so no corpus, timing, address or order of a folder may guide it.
repeat_seeded_pass() {
    case $1 in
    tokens | scenarios | maps) runs=20000 ;;
    http | scripts | shapes | snapshots) runs=4000 ;;
    *) runs=1500 ;;
    esac
    log=$BUILD/seeded-$1.log
    seeds=$(printf '%s\n' "$BUILD/seeds/$1"/* | LC_ALL=C sort | paste -sd ,)
    if ! fuzz "$1" -seed_inputs="$seeds" -seed=1 -runs=$runs -use_cmp=0 -use_memmem=0 2>"$log"; then
        tail -n 100 "$log" >&2
        return 1
    fi
    echo "$1: $(grep -o '^#[0-9]*.DONE .* ft: [0-9]*' "$log")"
}

cmake -B $BUILD -G Ninja -DCMAKE_C_COMPILER=clang -DLEDGE_FUZZ=ON \
    -DLEDGE_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -gline-tables-only" >/dev/null
cmake --build $BUILD --target ledge fuzzers
rm -rf $BUILD/seeds
LEDGE=$BUILD/ledge "${PYTHON:-python3}" tests/fuzz/seeds/make_seeds.py $BUILD/seeds
mkdir -p $BUILD/findings

for each in $targets; do
    if [ "$length" = seeded ]; then
        repeat_seeded_pass "$each"
    else
        explore "$each"
    fi
done
