"""Run the benchmarks, and print their tables as Markdown."""

import argparse
from importlib import import_module

from benchmarks.problems import MissingData

PARTS = ("mesh", "networks", "accuracy", "commands", "calls", "files", "theory", "millions")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parts = parser.parse_args().parts or PARTS
    for part in set(parts).difference(PARTS):
        parser.error(f"There is no part {part!r}.")
    for part in parts:
        print(f"\n## {part}\n", flush=True)
        try:
            import_module(f"benchmarks.{part}").main()
        except MissingData as error:
            print(f"Skipped. {error}")


if __name__ == "__main__":
    main()
