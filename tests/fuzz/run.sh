#!/bin/sh
# Builds the fuzz targets, seeds them, and runs one or all. From the project's root:
#     tests/fuzz/run.sh [TARGET] [SECONDS]
set -eu

BUILD=build-fuzz
targets=$(basename -s .c tests/fuzz/fuzz_*.c | sed 's/^fuzz_//')
case ${1:-} in
"" | [0-9]*) ;;
*)
    if ! echo "$targets" | grep -qxF -- "$1"; then
        echo "there is no fuzz target '$1'; there are: $(echo "$targets" | xargs)" >&2
        exit 2
    fi
    targets=$1
    shift
    ;;
esac
seconds=${1:-60}
if ! echo "$seconds" | grep -qx '[1-9][0-9]*'; then
    echo "SECONDS must be a whole number above 0, not '$seconds'" >&2
    exit 2
fi

cmake -B $BUILD -G Ninja -DCMAKE_C_COMPILER=clang -DLEDGE_FUZZ=ON \
    -DLEDGE_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -gline-tables-only" >/dev/null
cmake --build $BUILD --target ledge fuzzers
LEDGE=$BUILD/ledge "${PYTHON:-python3}" tests/fuzz/seeds.py $BUILD/corpus
mkdir -p $BUILD/findings

for target in $targets; do
    echo "fuzzing $target for $seconds seconds"
    "$BUILD/fuzz_$target" "$BUILD/corpus/$target" -dict=$BUILD/corpus/dictionary \
        -max_total_time="$seconds" -max_len=16384 -timeout=20 -mutate_depth=20 \
        -entropic_scale_per_exec_time=1 -artifact_prefix="$BUILD/findings/$target-" \
        -verbosity=0 -print_final_stats=1
done
