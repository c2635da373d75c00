#!/usr/bin/env python3
"""Writes the built-in soldier and what he carries."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import actions
import body
import gaits
import head
import props
from gltf import Document
from shapes import Solid

ASSETS = Path(__file__).resolve().parents[2] / "assets"


def soldier() -> Document:
    document = Document()
    document.add_skeleton()
    document.add_mesh("body", body.solids() + head.face())
    document.add_mesh("helmet", head.helmet())
    for clip in (
        actions.idle(),
        gaits.WALK.clip("walk"),
        gaits.RUN.clip("run"),
        actions.attack(),
        actions.hit(),
        actions.die(),
        actions.cheer(),
        gaits.CHARGE.clip("charge", travels=True),
    ):
        document.add_clip(clip)
    return document


def prop(name: str, solids: Sequence[Solid]) -> Document:
    document = Document()
    document.add_mesh(name, solids)
    return document


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ASSETS, help="directory (default: assets/)")
    out: Path = parser.parse_args().out
    documents = {
        "soldier": soldier(),
        "sword": prop("sword", props.sword()),
        "shield": prop("shield", props.shield()),
        "torch": prop("torch", props.torch()),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, document in documents.items():
        path = out / f"{name}.glb"
        print(f"{path}: {path.write_bytes(document.to_glb())} bytes")


if __name__ == "__main__":
    main()
