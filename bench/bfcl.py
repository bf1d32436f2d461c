"""Converts cases of the Berkeley Function Calling Leaderboard into task files for `signoff eval`.

    python3 bench/bfcl.py CASES.jsonl FOLDER

The cases are the work of the Gorilla team at UC Berkeley (ShishirPatil/gorilla, Apache-2.0).
Each line holds a case's id, question and function, joined with its ground_truth.
"""

import json
import sys
from pathlib import Path
from typing import Any

TYPES = {"dict": "object", "float": "number", "tuple": "array"}
PYTHON_TYPES = {"string": str, "integer": int, "number": (int, float), "boolean": bool, "array": list, "object": dict}


def schema(source: dict[str, Any]) -> dict[str, Any]:
    """Rewrites a BFCL schema as JSON Schema, closed like those of Signoff's own tools."""
    out = {key: source[key] for key in ("description", "enum", "required") if key in source}
    kind = TYPES.get(source.get("type", "any"), source.get("type", "any"))
    if kind != "any":
        out["type"] = kind
    if "items" in source:
        out["items"] = schema(source["items"])
    if "properties" in source:
        out["properties"] = {name: schema(inner) for name, inner in source["properties"].items()}
        out["additionalProperties"] = False
    if kind == "array" and "enum" in out:
        out.setdefault("items", {})["enum"] = out.pop("enum")
    # Signoff refuses a default that misses its own schema.
    default = source.get("default")
    if default is not None and isinstance(default, PYTHON_TYPES.get(kind, object)) and default in out.get("enum", [default]):
        out["default"] = default
    return out


def tool_name(name: str) -> str:
    return name.replace(".", "_")


def accepted(value: Any) -> Any:
    """Rewrites an answer, in which each member of an object lists its accepted values."""
    if isinstance(value, list):
        return [accepted(item) for item in value]
    if isinstance(value, dict):
        return {name: {"one_of": [None if v == "" else accepted(v) for v in values]} for name, values in value.items()}
    return value


def task(case: dict[str, Any], held_out: bool) -> dict[str, Any]:
    calls = [{"tool": tool_name(name), "args": accepted(args)} for call in case["ground_truth"] for name, args in call.items()]
    return {
        "request": case["question"][0][-1]["content"],
        "tags": [case["id"].rsplit("_", 1)[0], "held-out" if held_out else "tuned"],
        "tools": [
            {"name": tool_name(f["name"]), "description": f["description"], "params": schema(f["parameters"])}
            for f in case["function"]
        ],
        "expect": {"calls": calls},
    }


def main(cases: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = cases.read_text(encoding="utf-8-sig").strip().splitlines()
    for number, line in enumerate(lines):
        case = json.loads(line)
        text = json.dumps(task(case, held_out=number % 3 == 2), indent=1, ensure_ascii=False)
        (folder / f"{case['id']}.yaml").write_text(text + "\n", encoding="utf-8")
    print(f"Wrote {len(lines)} tasks to {folder}.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
