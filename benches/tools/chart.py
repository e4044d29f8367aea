#!/usr/bin/env python3
"""Draws mvflow's sustained times beside OpenCV's.

    chart.py OURS.json PEERS.json CHART.svg

The two inputs are what `gpu-bench --sustained --json` and `peers.py --sustained` printed in one run.
Needs matplotlib.
"""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt

RACES = {
    "call_track": "Track 1,000 points\nin two new frames",
    "call_corners": "Find 1,000 corners\nin a new frame",
    "stream_track": "Keep 1,000 tracks alive,\neach frame of a video",
}
PEERS = {"opencv_opencl": "OpenCV on the same GPU", "opencv_cpu": "OpenCV on {cpu_threads} CPU threads"}
OURS_COLOUR, PEER_COLOUR = "#1f77b4", "#c3c8cf"
BAR_HEIGHT = 0.27


def draw(ours: dict, peers: dict, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "mvflow", "font.size": 10})
    figure, axes = plt.subplots(figsize=(9, 3.4), layout="constrained")
    longest = max(peers[f"{peer}.{row}"]["wall_us"] for peer in PEERS for row in RACES)
    for place, row in enumerate(RACES):
        time = ours[row]["wall_us"]
        peer_times = {name.format_map(peers): peers[f"{peer}.{row}"]["wall_us"] for peer, name in PEERS.items()}
        lead = min(peer_times.values()) / time
        bar = axes.barh(place - BAR_HEIGHT, time, 0.9 * BAR_HEIGHT, color=OURS_COLOUR)
        axes.bar_label(bar, [f"mvflow: {time:,.0f} µs, {lead:.0f}x as fast"], padding=5, weight="bold")
        for slot, (name, peer_time) in enumerate(peer_times.items()):
            bar = axes.barh(place + slot * BAR_HEIGHT, peer_time, 0.9 * BAR_HEIGHT, color=PEER_COLOUR)
            axes.bar_label(bar, [f"{name}: {peer_time:,.0f} µs"], padding=5)
    axes.set_yticks(range(len(RACES)), list(RACES.values()))
    axes.set(xticks=[], xlim=(0, 1.6 * longest), ylim=(len(RACES) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(f"1080p, host frames to host results, {ours['adapter']} (shorter is better)")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("ours", "peers", "chart"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    draw(json.loads(args.ours.read_bytes()), json.loads(args.peers.read_bytes()), args.chart)


if __name__ == "__main__":
    main()
