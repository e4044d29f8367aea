#!/usr/bin/env python3
"""Scores tracks with and without --anchor on real video, by how well they fit two views of a rigid scene.

    pip install numpy opencv-python-headless    # and an ffmpeg on PATH
    score_epipolar.py --bin target/release/mvflow [--clips FILE...] [-- MVFLOW FLAGS]

A clip is FILE or FILE:START:COUNT, without a cut. The default ones are under MVFLOW_DATA.
Six runs start at even steps through the first half of a clip. Each follows 500 corners for up to 150 frames.

gap N  Every third frame of a run is paired with the one N later. For each tracker, a fundamental matrix is fitted
       to the points that both trackers have in both frames. The figure is the median distance of those points
       from their epipolar lines, in pixels, as a mean over the pairs. A pair is left out if both trackers are over
       3 px off: most of its points are then wrong, and there is no geometry to measure against.
life   The mean number of frames in which a corner is tracked.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from flowdata import DATA
from scoring import Scores, new_parser, parse, show

CLIPS = "shaky_walk.m4v", "street_1080p.264"
TRACKERS = {"frame to frame": [], "anchored": ["--anchor"]}
RUNS, RUN_FRAMES, POINTS = 6, 150, 500
GAPS, PAIR_STEP = (10, 30, 50), 3  # in frames
MIN_POINTS = 30  # a pair with fewer is left out, since a fit would follow their errors
MAX_MEDIAN = 3.0  # in pixels
REFITS = 10
INLIER_MEDIANS = 2.5 * 1.4826  # 2.5 standard deviations of a normal error

Tracks = np.ndarray  # frames x points x 2, with NaN where a point is lost


def run(command: list[str]) -> bytes:
    if (done := subprocess.run(command, capture_output=True, check=False)).returncode:
        raise SystemExit(done.stderr.decode())
    return done.stdout


def runs_of(clip: str) -> Iterator[bytes]:
    """The luma of each run, as a Y4M file."""
    match = re.fullmatch(r"(.+?)(?::(\d+):(\d+))?", clip)
    assert match
    trim = f"trim=start_frame={match[2]}:end_frame={int(match[2]) + int(match[3])}," if match[2] else ""
    command = ["ffmpeg", "-v", "error", "-nostdin", "-i", match[1], "-vf", f"{trim}format=yuv420p,extractplanes=y"]
    header, _, body = run([*command, "-fps_mode", "passthrough", "-f", "yuv4mpegpipe", "-"]).partition(b"\n")
    tags = {tag[:1]: tag[1:] for tag in header.decode().split()[1:]}
    frames = np.frombuffer(body, "u1").reshape(-1, len(b"FRAME\n") + int(tags["W"]) * int(tags["H"]))
    for index in range(RUNS):
        start = index * len(frames) // (2 * RUNS)
        yield header + b"\n" + frames[start : start + RUN_FRAMES].tobytes()


def track(binary: str, flags: list[str], video: Path) -> Tracks:
    table = run([binary, "track", str(video), "--max", str(POINTS), "--no-top-up", *flags]).decode().splitlines()
    names = "frame", "id", "x", "y", "status"
    columns = [table[0].split(",").index(name) for name in names]
    kinds = list(zip(names, ("i8", "i8", "f8", "f8", "U16"), strict=True))
    rows = np.loadtxt(table[1:], kinds, delimiter=",", usecols=columns, ndmin=1)
    rows = rows[rows["status"] == "tracked"]
    if not len(rows):
        raise SystemExit("the first frame of a run has no corners")
    tracks = np.full((RUN_FRAMES, rows["id"].max() + 1, 2), np.nan)
    tracks[rows["frame"], rows["id"]] = np.stack([rows["x"], rows["y"]], 1)
    return tracks


def distances(fundamental: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each point, the mean of its distances from its epipolar lines in the two frames."""
    a, b = (np.column_stack([points, np.ones(len(points))]) for points in (a, b))
    in_a, in_b = b @ fundamental, a @ fundamental.T
    return np.abs((in_b * b).sum(1)) * (1 / np.hypot(*in_a.T[:2]) + 1 / np.hypot(*in_b.T[:2])) / 2


def median_distance(a: np.ndarray, b: np.ndarray) -> float:
    """Least median of squares has a fixed seed, but rests on seven points. Refits to its inliers take out that luck."""
    fundamental, _ = cv2.findFundamentalMat(a, b, cv2.FM_LMEDS, confidence=0.999)
    for _ in range(REFITS):
        errors = distances(fundamental, a, b)
        inliers = errors <= INLIER_MEDIANS * np.median(errors)
        fundamental, _ = cv2.findFundamentalMat(a[inliers], b[inliers], cv2.FM_8POINT)
    return float(np.median(distances(fundamental, a, b)))


def pair_medians(trackers: dict[str, Tracks], gap: int) -> Iterator[Scores]:
    """Each tracker's median distance, for each pair of a run that counts."""
    in_all = np.logical_and.reduce([np.isfinite(tracks[..., 0]) for tracks in trackers.values()])
    for first in range(0, RUN_FRAMES - gap, PAIR_STEP):
        shared = in_all[first] & in_all[first + gap]
        if shared.sum() >= MIN_POINTS:
            medians = {name: median_distance(t[first, shared], t[first + gap, shared]) for name, t in trackers.items()}
            if min(medians.values()) <= MAX_MEDIAN:
                yield medians


def epipolar_scores(runs: list[dict[str, Tracks]]) -> dict[str, Scores]:
    """Each tracker's figures. A gap without pairs is left out."""
    pairs = {gap: [pair for trackers in runs for pair in pair_medians(trackers, gap)] for gap in GAPS}
    scores = {}
    for name in TRACKERS:
        gaps = {f"gap {gap}": float(np.mean([pair[name] for pair in pairs[gap]])) for gap in GAPS if pairs[gap]}
        lives = np.concatenate([np.isfinite(trackers[name][..., 0]).sum(0) for trackers in runs])
        scores[name] = gaps | {"life": float(lives.mean())}
    return scores


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--clips", nargs="+", default=[str(DATA / "video" / name) for name in CLIPS])
    args, passed_on = parse(parser)
    if not args.bin:
        parser.error("--bin is required")
    for clip in args.clips:
        runs = []
        with tempfile.TemporaryDirectory() as scratch:
            video = Path(scratch, "run.y4m")
            for content in runs_of(clip):
                video.write_bytes(content)
                runs.append({name: track(args.bin, flags + passed_on, video) for name, flags in TRACKERS.items()})
        print(Path(clip).name)
        for name, scores in epipolar_scores(runs).items():
            show(f"  {name}", [scores])


if __name__ == "__main__":
    main()
