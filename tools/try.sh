#!/bin/sh
# Bakes the built-in soldier, and draws two armies of it into out/crowd.png.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up

mkdir -p out
throng bake assets/soldier.glb -o out/soldier.throng
throng render out/soldier.throng --count 10000 --spacing 1.6 --teams 2 --floor \
    --attach AP_hand_r=builtin:sword --attach AP_hand_l=builtin:shield \
    --eye 5,4.5,88 --target 0,0,68 -o out/crowd.png
echo "The picture is $PWD/out/crowd.png"
