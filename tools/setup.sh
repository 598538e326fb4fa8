#!/usr/bin/env bash
# Installs what is missing, builds simtlm, and simulates a bundled CUDA program.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh

if (($# != 0)); then
  echo "usage: tools/setup.sh" >&2
  exit 2
fi

install_and_build release -DSIMTLM_TESTS=OFF
example=(build/bin/simtlm run --platform v100 -- build/kernels/sgemm)
say "${example[*]}"
"${example[@]}"
