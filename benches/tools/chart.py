#!/usr/bin/env python3
"""Draws mvflow's times beside its peers'.

    chart.py OURS.json PEERS.json CHART.svg

The two inputs are what `gpu-bench --json` and peers.py printed in one run. Needs matplotlib.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt


class Race(NamedTuple):
    title: str
    row: str
    measure: str
    peer_row: str
    peer_name: str


RACES = [
    Race("Track 1,000 points\nwhole call", "track_1k", "wall_us", "opencv_opencl.track_1k", "OpenCV OpenCL"),
    Race("Track 10,000 points\nwhole call", "track_10k", "wall_us", "opencv_opencl.track_10k", "OpenCV OpenCL"),
    Race("Find 1,000 corners\nwhole call", "corners", "wall_us", "opencv_opencl.corners", "OpenCV OpenCL"),
    Race("True motion\nGPU time", "blocks_motion", "gpu_us", "nvidia_flow.medium", "NVIDIA flow engine, medium"),
    Race("Lookahead search\nGPU time", "blocks_half", "gpu_us", "x264_opencl.blocks_half", "x264 OpenCL"),
    Race("Pyramid\nGPU time", "pyramid", "gpu_us", "opencv_opencl.pyramid", "OpenCV OpenCL"),
]
OURS_COLOUR, PEER_COLOUR = "#1f77b4", "#c3c8cf"


def draw(ours: dict, peers: dict, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "mvflow", "font.size": 10})
    figure, axes = plt.subplots(figsize=(9, 4.2), layout="constrained")
    for place, race in enumerate(RACES):
        time, peer_time = ours[race.row][race.measure], peers[race.peer_row][race.measure]
        bar = axes.barh(place - 0.19, time / peer_time, 0.36, color=OURS_COLOUR)
        axes.bar_label(bar, [f"mvflow: {time:,.0f} µs, {peer_time / time:.1f}x as fast"], padding=5, weight="bold")
        axes.barh(place + 0.19, 1, 0.36, color=PEER_COLOUR)
        axes.text(0.99, place + 0.2, f"{race.peer_name}: {peer_time:,.0f} µs", ha="right", va="center")
    axes.set_yticks(range(len(RACES)), [race.title for race in RACES])
    axes.set(xticks=[], xlim=(0, 1), ylim=(len(RACES) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(f"1080p on one {ours['adapter']}: time as a share of the peer's (shorter is better)")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("ours", "peers", "chart"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    draw(json.loads(args.ours.read_bytes()), json.loads(args.peers.read_bytes()), args.chart)


if __name__ == "__main__":
    main()
