#!/bin/sh
# Stands in for rustdoc. Set for all of cargo, RUSTC_BOOTSTRAP would rebuild the dependencies.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json \
    --document-private-items --document-hidden-items --cap-lints allow
