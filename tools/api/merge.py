"""Joins rustdoc's JSON for Throng's crates into one crate: `throng`, as a game sees it.

cargo-semver-checks does not follow a re-export into another crate, and `throng` holds nothing else.

Usage: merge.py FOLDER > throng.json
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# A crate's name, and an id in that crate's file.
Key = tuple[str, int]

ID_FIELDS = {"id", "items", "impls", "fields", "variants", "implementations", "tuple"}
# cargo-semver-checks needs this trait's path, even where no signature names it.
SIZED = {"crate_id": 1, "path": ["core", "marker", "Sized"], "kind": "trait"}


class Merger:
    def __init__(self, crates: dict[str, Json]) -> None:
        self.crates = crates
        self.definitions: dict[tuple[str, ...], Key] = {
            (summary["kind"], *summary["path"]): (name, int(item))
            for name, crate in crates.items()
            for item, summary in crate["paths"].items()
            if summary["crate_id"] == 0
        }
        self.new_ids: dict[Key, int] = {}
        self.pending: list[Key] = []

    def new_id(self, crate: str, item: int) -> int:
        key = (crate, item)
        if summary := self.crates[crate]["paths"].get(str(item)):
            key = self.definitions.get((summary["kind"], *summary["path"]), key)
        if key not in self.new_ids:
            self.new_ids[key] = len(self.new_ids)
            self.pending.append(key)
        return self.new_ids[key]

    def renumber(self, crate: str, value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.renumber(crate, inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            kept = (inner for inner in value if self.is_wanted(crate, inner, field))
            return [self.renumber(crate, inner, field) for inner in kept]
        is_id = field in ID_FIELDS and isinstance(value, int)
        return self.new_id(crate, value) if is_id else value

    def is_wanted(self, crate: str, member: Any, field: str) -> bool:
        """Private items, and impls for every type, are most of the bytes and none of the API."""
        if field not in ("items", "impls"):
            return True
        item = self.crates[crate]["index"].get(str(member))
        if item is None:
            return False
        is_blanket = item["inner"].get("impl", {}).get("blanket_impl") is not None
        return not is_blanket and item["visibility"] in ("public", "default")

    def merge(self, name: str) -> Json:
        root = self.new_id(name, self.crates[name]["root"])
        index: Json = {}
        paths: Json = {}
        while self.pending:
            crate, old = key = self.pending.pop()
            new = self.new_ids[key]
            item = self.crates[crate]["index"].get(str(old))
            summary = self.crates[crate]["paths"].get(str(old))
            is_ours = item is not None and item["crate_id"] == 0
            if is_ours:
                item = self.renumber(crate, item | {"docs": None, "links": {}, "span": None})
                if "module" in item["inner"]:
                    item["inner"]["module"]["is_crate"] = new == root
                index[str(new)] = item
            if summary:
                paths[str(new)] = summary | {"crate_id": 0 if is_ours else 1}
        if SIZED not in paths.values():
            paths[str(len(self.new_ids))] = SIZED
        other = {"name": "other", "html_root_url": None, "path": ""}
        merged = {"root": root, "index": index, "paths": paths, "external_crates": {"1": other}}
        return self.crates[name] | merged


def main() -> None:
    files = Path(sys.argv[1]).glob("throng*.json")
    crates = {file.stem: json.loads(file.read_bytes()) for file in files}
    json.dump(Merger(crates).merge("throng"), sys.stdout, separators=(",", ":"))


if __name__ == "__main__":
    main()
