"""Print a summary of each column of a CSV file, and save it in the workspace."""

import codecs
import csv
import io
import os
import re
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

# Other spellings, such as 1,234 or 007, are ambiguous or identifiers, and count as text.
NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)")


def read_rows(path: Path) -> list[list[str]]:
    data = path.read_bytes()
    text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")

    def split(delimiter: str) -> list[list[str]]:
        rows = ([cell.strip() for cell in row] for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        return [row for row in rows if any(row)]

    rows = max(map(split, ",;\t|"), key=lambda rows: len(rows[0]) if rows else 0)
    if not rows:
        raise ValueError("it is empty")
    for number, row in enumerate(rows[1:], 1):
        if any(row[len(rows[0]) :]):
            raise ValueError(f"record {number} has {len(row)} cells and the header has {len(rows[0])}; make the header the first line")
    return rows


def describe(cells: list[str]) -> str:
    filled = [cell for cell in cells if cell]
    if not filled:
        return "empty"
    numbers = [Decimal(cell) for cell in filled if NUMBER.fullmatch(cell)]
    if len(numbers) == len(filled):
        total = sum(numbers, Decimal())
        mean = f"{total / len(numbers):.4f}".rstrip("0").rstrip(".")
        summary = f"total {total:f}, mean {mean}, lowest {min(numbers):f}, highest {max(numbers):f}"
    else:
        counts = Counter(filled)
        commonest = ", ".join(f"{value[:40]!r} ({count})" for value, count in counts.most_common(3))
        summary = f"text, {len(counts)} distinct, most often {commonest}"
        if numbers:
            odd = next(cell for cell in filled if not NUMBER.fullmatch(cell))
            summary += f"; not added up, as {odd[:40]!r} is not a plain number"
    return summary + (f"; {len(cells) - len(filled)} empty" if len(filled) < len(cells) else "")


def save(stem: str, report: str) -> str:
    """Write under a name that is free, so that no file is lost."""
    attempt = 1
    while True:
        name = f"{stem}-summary{'' if attempt == 1 else f'-{attempt}'}.md"
        try:
            with open(Path(os.environ.get("WORKSPACE", "."), name), "x", encoding="utf-8") as file:
                file.write(report + "\n")
            return name
        except FileExistsError:
            attempt += 1


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("Give the CSV file's path as the only argument.")
    path = Path(sys.argv[1])
    try:
        header, *records = read_rows(path)
    except UnicodeError:
        sys.exit(f"Cannot read {path.name}: it is not UTF-8; save it as CSV UTF-8.")
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"Cannot read {path.name}: {getattr(error, 'strerror', None) or error}.")
    lines = [f"{path.name} has {len(records)} rows and {len(header)} columns.", ""]
    for index, name in enumerate(header):
        lines.append(f"- {name or f'column {index + 1}'}: {describe([row[index] if index < len(row) else '' for row in records])}")
    report = "\n".join(lines)
    print(f"{report}\n\nSaved as {save(path.stem, report)}.")


if __name__ == "__main__":
    main()
