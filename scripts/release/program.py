#!/usr/bin/env python3
"""Lists what a script may rely on in the `mvflow` program, one fact a line.

These are its commands, how many arguments each takes, their flags with the values that those name, and the place of
each CSV column. tests/release/program.txt is this list for the released program.
"""

import argparse
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

FRAMES = Path(__file__).resolve().parents[2] / "tests/frames"

# The runs that write a table. A and B stand for images, and - is a video.
TABLES = [
    "analyze -",
    "blocks A B",
    "blocks A B --partitions",
    "blocks A B --preset motion",
    "blocks -",
    "blocks - --direction both",
    "blocks - --preset motion",
    "corners A",
    "track A B",
    "track -",
]


def output(program: Path, *arguments: str | Path, video: bytes = b"") -> str:
    return subprocess.run([program, *arguments], input=video, stdout=subprocess.PIPE, check=True).stdout.decode()


def command_facts(command: str, help_text: str) -> Iterator[str]:
    yield command
    # An entry starts with its argument or flag, and may run on over lines that are indented further.
    entries = re.findall(r"^ {2,6}([-<\[].*(?:\n {8,}\S.*)*)", help_text, re.MULTILINE)
    required = sum(entry.startswith("<") for entry in entries)
    optional = sum(entry.startswith("[") for entry in entries)
    for count in range(required, required + optional + 1):
        yield f"{command} takes an argument count of {count}"
    for entry in entries:
        subject = command
        if flag := re.match(r"(?:(-\w), )?(--[\w-]+)( <)?", entry):
            subject = f"{command} {flag[2]}"
            for spelling in filter(None, flag.group(1, 2)):
                yield f"{command} {spelling}{' VALUE' if flag[3] else ''}"
        if named := re.search(r"\[possible values: (.*?)]", " ".join(entry.split())):
            yield from (f"{subject} accepts {value}" for value in named[1].split(", "))


def column_facts(program: Path) -> Iterator[str]:
    video = b"YUV4MPEG2 W64 H64 F25:1 Cmono\n" + 2 * (b"FRAME\n" + random.Random(1).randbytes(64 * 64))
    images = {"A": FRAMES / "a.png", "B": FRAMES / "b.png"}
    for run in TABLES:
        arguments = [images.get(word, word) for word in run.split()]
        header = output(program, *arguments, "--backend", "cpu", video=video).splitlines()[0]
        for place, column in enumerate(header.split(","), 1):
            yield f"{run} writes {column} in column {place}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()
    overview = output(program, "-h")
    print(*command_facts("mvflow", overview), sep="\n")
    commands = overview.partition("Commands:\n")[2].partition("\n\n")[0]
    for command in re.findall(r"^  (?!help\b)(\S+)", commands, re.MULTILINE):
        print(*command_facts(command, output(program, command, "-h")), sep="\n")
    print(*column_facts(program), sep="\n")


if __name__ == "__main__":
    main()
