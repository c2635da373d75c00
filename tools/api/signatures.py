"""Fails if a released item has changed a type, or a released re-export has gone.

cargo-semver-checks looks at neither the types in a signature nor re-exports of others' crates.

Usage: signatures.py RELEASED.json CURRENT.json
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from merge import Json


class Api:
    def __init__(self, file: str) -> None:
        self.crate: Json = json.loads(Path(file).read_bytes())

    def plain(self, value: Any) -> Any:
        """Names types by their crate and last word, so that they may move between our modules."""
        if isinstance(value, list):
            return [self.plain(inner) for inner in value]
        if not isinstance(value, dict):
            return value
        if "path" in value and "id" in value:
            return [self.type_name(value), self.plain(value["args"])]
        return {name: self.plain(inner) for name, inner in value.items()}

    def type_name(self, reference: Json) -> str:
        summary = self.crate["paths"].get(str(reference["id"]))
        if summary is None:
            return str(reference["path"])
        crate = "throng" if summary["crate_id"] == 0 else summary["path"][0]
        return f"{crate}::{summary['path'][-1]}"

    def signatures(
        self, item_id: int | None, parent: str, name: str = ""
    ) -> Iterator[tuple[str, Any]]:
        """Each public path at or below an item, with its types."""
        item = self.crate["index"].get(str(item_id))
        if item is None or item["visibility"] not in ("public", "default"):
            return
        if "doc(hidden)" in json.dumps(item["attrs"]):
            return
        [(kind, inner)] = item["inner"].items()
        path = f"{parent}::{name or item['name']}".removeprefix("::")
        members: list[int | None] = []
        match kind:
            case "use" if inner["is_glob"]:
                target = self.crate["index"][str(inner["id"])]["inner"]
                path, members = parent, target["module"]["items"]
            case "use":
                if str(inner["id"]) not in self.crate["index"]:
                    yield f"{parent}::{inner['name']}", "a re-export"
                yield from self.signatures(inner["id"], parent, inner["name"])
            case "extern_crate":
                yield path, "a re-export"
            case "module" | "trait":
                members = inner["items"]
            case "struct":
                members = fields(inner["kind"]) + inner["impls"]
            case "enum":
                members = inner["variants"] + inner["impls"]
            case "variant":
                members = fields(inner["kind"])
            case "impl":
                trait = inner["trait"]
                if trait:
                    # The trait decides its methods' types, but not its own arguments.
                    parent = f"{parent} as {json.dumps(self.plain(trait))}"
                    if (
                        not self.type_name(trait).endswith("StructuralPartialEq")
                        and not inner["is_synthetic"]
                    ):
                        yield parent, "an impl"
                else:
                    path, members = parent, inner["items"]
            case "function":
                inputs = [argument for _, argument in inner["sig"]["inputs"]]
                yield path, self.plain([inputs, inner["sig"]["output"], inner["generics"]])
            case "struct_field":
                yield path, self.plain(inner)
            case "constant" | "static" | "assoc_const" | "type_alias":
                yield path, self.plain(inner["type"])
        for member in members:
            yield from self.signatures(member, path)


def fields(kind: str | Json) -> list[int | None]:
    if isinstance(kind, str):
        return []
    [inner] = kind.values()
    return list(inner if isinstance(inner, list) else inner["fields"])


def main() -> None:
    apis = map(Api, sys.argv[1:])
    released, current = (dict(api.signatures(api.crate["root"], "")) for api in apis)
    broken = [path for path, types in released.items() if current.get(path) != types]
    for path in broken:
        print(f"error: {path} has {'other types' if path in current else 'gone'}", file=sys.stderr)
    print(f"{len(released) - len(broken)} of {len(released)} released signatures hold")
    sys.exit(1 if broken else 0)


if __name__ == "__main__":
    main()
