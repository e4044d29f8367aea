"""What the scoring tools share: their command line, and their rows of figures."""

import argparse
import sys

import numpy as np

Scores = dict[str, float]


def new_parser(usage: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bin")
    return parser


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[str]]:
    """The tool's own arguments, and the flags after `--`, which are mvflow's."""
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]


def show(name: str, rows: list[Scores]) -> None:
    """Prints the mean of each figure."""
    means = {key: np.mean([row[key] for row in rows]) for key in rows[0]}
    print(f"{name:34}" + "".join(f"{key:>7} {value:7.{0 if key == 'fps' else 3}f}" for key, value in means.items()))
