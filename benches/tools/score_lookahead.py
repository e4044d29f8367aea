#!/usr/bin/env python3
"""Correlates the lookahead's `inter` column with the sizes of the P frames that x264 writes.

    score_lookahead.py --bin target/release/mvflow [--width 352] [--qp 26] [VIDEO...] [-- MVFLOW FLAGS]

Needs numpy, and ffmpeg with libx264. Without videos it takes those of MVFLOW_DATA's video/.
x264 runs at a constant quantiser, with one reference, no B frames and no scene cuts.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from flowdata import DATA


def output_of(*command: str | Path) -> list[str]:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def coded_sizes(clip: Path, qp: int) -> dict[int, int]:
    """The bytes of each P frame, by its number."""
    coded = clip.with_suffix(".mkv")
    settings = f"-c:v libx264 -threads 1 -qp {qp} -bf 0 -refs 1 -sc_threshold 0"
    output_of("ffmpeg", "-v", "error", "-y", "-i", clip, *settings.split(), coded)
    packets = output_of("ffprobe", "-v", "error", "-show_entries", "packet=size,flags", "-of", "csv=p=0", coded)
    rows = enumerate(csv.reader(packets))
    return {frame: int(size) for frame, (size, flags, *_) in rows if "K" not in flags}


def correlation(video: Path, args: argparse.Namespace, flags: list[str]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        clip = Path(scratch, "clip.y4m")
        scale = ["-vf", f"scale={args.width}:-2", "-pix_fmt", "yuv420p"]
        output_of("ffmpeg", "-v", "error", "-i", video.resolve(), *scale, clip)
        sizes = coded_sizes(clip, args.qp)
        rows = list(csv.DictReader(output_of(args.bin, "lookahead", clip, *flags)))
    return float(np.corrcoef([int(rows[frame]["inter"]) for frame in sizes], list(sizes.values()))[0, 1])


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", nargs="*", type=Path)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--width", type=int, default=352, help="scale the clips to this width")
    parser.add_argument("--qp", type=int, default=26)
    args = parser.parse_args(sys.argv[1:split])
    for video in args.videos or sorted((DATA / "video").iterdir()):
        print(f"{video.name:24}{correlation(video, args, sys.argv[split + 1 :]):7.3f}")


if __name__ == "__main__":
    main()
