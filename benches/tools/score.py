#!/usr/bin/env python3
"""Scores mvflow's accuracy beside OpenCV and FFmpeg on the ground-truth pairs.

    pip install numpy opencv-python-headless av
    score.py blocks|flow|track [--bin target/release/mvflow] [--pairs FOLDER] [--each] [-- MVFLOW FLAGS]

MVFLOW_DATA names the folder that holds pairs/. Without --bin it scores the peers alone. Figures are means over the pairs.
"""

import subprocess
import tempfile
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from flowdata import PAIRS, Pair, field_scores, load_pairs, per_pixel, track_scores
from scoring import new_parser, parse, show

Method = Callable[[Pair], dict[str, float]]


def dis(preset: int, pair: Pair, full_size: bool = False) -> dict[str, float]:
    method = cv2.DISOpticalFlow_create(preset)
    if full_size:
        method.setFinestScale(0)
    return field_scores(pair, method.calc(pair.a, pair.b, None))


def mestimate(method: str, pair: Pair) -> dict[str, float]:
    h, w = pair.a.shape
    graph = av.filter.Graph()
    source = graph.add_buffer(width=w, height=h, format="gray", time_base=Fraction(1, 25))
    search = graph.add("mestimate", f"method={method}:mb_size=8:search_param=64")
    graph.link_nodes(source, search, graph.add("buffersink")).configure()
    for pts, pixels in enumerate((pair.a, pair.b)):
        frame = av.VideoFrame.from_ndarray(pixels, "gray")
        frame.pts = pts
        graph.push(frame)
    vectors = graph.pull().side_data["MOTION_VECTORS"].to_ndarray()
    v = vectors[vectors["source"] > 0]
    grid = np.stack([v["src_x"] - v["dst_x"], v["src_y"] - v["dst_y"]], 1).reshape(h // 8, w // 8, 2)
    return field_scores(pair, per_pixel(grid, 8, (h, w)))


def lucas_kanade(levels: int, round_trip: bool, pair: Pair) -> dict[str, float]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(pair.a, pair.b, pair.points, None, maxLevel=levels)
    tracked = found.ravel() == 1
    if round_trip:
        back, found, _ = cv2.calcOpticalFlowPyrLK(pair.b, pair.a, moved, None, maxLevel=levels)
        tracked &= (found.ravel() == 1) & (np.linalg.norm(back - pair.points, axis=1) <= 0.5)
    return track_scores(pair, moved, tracked)


def mvflow(binary: str, job: str, flags: list[str], pair: Pair) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        out = f"{scratch}/out." + ("csv" if job == "track" else "flo")
        points = ["--points", str(pair.folder / "points.csv")] if job == "track" else []
        frames = [pair.folder / "a.png", pair.folder / "b.png"]
        subprocess.run([binary, job, *frames, *points, "--out", out, *flags], check=True, stdout=subprocess.DEVNULL)
        if job != "track":
            return field_scores(pair, cv2.readOpticalFlow(out))
        rows = np.genfromtxt(out, delimiter=",", names=True, dtype=None, encoding="utf-8")
        return track_scores(pair, np.stack([rows["x"], rows["y"]], 1), rows["status"] == "tracked")


DENSE: dict[str, Method] = {
    f"OpenCV DIS {name}": partial(dis, preset) for preset, name in enumerate(("ultrafast", "fast", "medium"))
}
PEERS: dict[str, dict[str, Method]] = {
    "blocks": {f"FFmpeg mestimate {m} 8x8": partial(mestimate, m) for m in ("epzs", "umh")} | DENSE,
    "flow": DENSE | {"OpenCV DIS medium, full size": partial(dis, 2, full_size=True)},
    "track": {
        "OpenCV LK": partial(lucas_kanade, 3, False),
        "OpenCV LK, 6 levels": partial(lucas_kanade, 5, False),
        "OpenCV LK, 6 levels, round trip": partial(lucas_kanade, 5, True),
    },
}


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("job", choices=PEERS)
    parser.add_argument("--pairs", type=Path, default=PAIRS)
    parser.add_argument("--each", action="store_true", help="also print every pair")
    args, passed_on = parse(parser)
    methods = dict(PEERS[args.job])
    if args.bin:
        methods["mvflow"] = partial(mvflow, args.bin, args.job, passed_on)
    pairs = load_pairs(args.pairs)
    for name, method in methods.items():
        rows = [method(pair) for pair in pairs]
        show(name, rows)
        if args.each:
            for pair, row in zip(pairs, rows, strict=True):
                show(f"  {pair.folder.name}", [row])


if __name__ == "__main__":
    main()
