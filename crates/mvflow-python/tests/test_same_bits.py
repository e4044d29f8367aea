"""Every job gives in Python what it gives in Rust."""

import cv2
import numpy as np
from numpy.testing import assert_array_equal as equal

import mvflow


def floats(rows, *names):
    return np.stack([rows[name] for name in names], -1).astype(np.float32)


def test_pyramid(program, clip):
    folder = program("pyramid a.png --levels 2", "levels")
    equal(mvflow.pyramid(clip[0], 2)[1], cv2.imread(str(folder / "level2.png"), cv2.IMREAD_UNCHANGED))


def test_corners_and_tracks(program, clip):
    corners = mvflow.scored_corners(clip[0], max=30, subpixel=True, grid=(2, 1), margin=9)
    rows = program("corners a.png --max 30 --subpixel --grid 2x1 --margin 9", "corners.csv")
    equal(np.c_[corners.xy, corners.score], floats(rows, "x", "y", "score"))
    for context in mvflow.Context("cpu"), mvflow.Context("wgpu"):
        moved = context.track(clip[0], clip[1], corners.xy, window=15)
        rows = program("track a.png b.png --points corners.csv --window 15", "tracks.csv")[-len(moved.xy) :]
        equal(np.c_[moved.xy, moved.error], floats(rows, "x", "y", "error"))


def test_tracker(program, clip):
    tracker = mvflow.Tracker(max=40, anchor=True, preset="robust")
    steps = [tracker.step(frame) for frame in clip]
    rows = program("track clip.y4m --max 40 --anchor --preset robust", "tracks.csv")
    equal(np.concatenate([step.xy for step in steps]), floats(rows, "x", "y"))
    equal(np.concatenate([step.id for step in steps]), rows["id"])
    names = [mvflow.Status(code).name.lower().replace("_", "-") for step in steps for code in step.status]
    equal(names, rows["status"])


def test_blocks(program, clip):
    found = mvflow.blocks(clip[0], clip[1], block=16, metric="satd", bit_cost=5)
    rows = program("blocks a.png b.png --block 16 --metric satd --lambda 5", "blocks.csv")
    equal(found.vectors.reshape(-1, 2), floats(rows, "dx", "dy"))
    equal(found.distortion.ravel(), rows["distortion"])
    fields = [result.backward.vectors for result in mvflow.video_blocks(clip, preset="motion") if result.frame]
    equal(fields, program("blocks clip.y4m --preset motion", "blocks.npy"))


def test_flow(program, clip):
    equal(mvflow.flow(clip[0], clip[1]), program("flow a.png b.png", "flow.npy"))
    flows = [result.forward.vectors for result in mvflow.video_flow(iter(clip), preset="fast") if result.frame]
    equal(flows, program("flow clip.y4m --preset fast", "flows.npy"))


def test_lookahead(program, clip):
    totals = [(costs.intra_total, costs.best_total) for costs in mvflow.lookahead(clip, references=(-1, 1))]
    equal(totals, program("lookahead clip.y4m --distances=-1,1", "costs.csv")[["intra", "best"]].tolist())


def test_analysis(program, clip):
    names = ["cut", "dx", "dy", "angle", "scale", "inliers", "support", "cut_score"]
    found = [[getattr(frame, name) for name in names] for frame in mvflow.analyze(clip)]
    equal(found, floats(program("analyze clip.y4m", "camera.csv"), *names))


def test_video_in_video_out(program, clip):
    equal(list(mvflow.interpolate(clip, 3)), program("interpolate clip.y4m --factor 3", "new.y4m"))
    equal(list(mvflow.interpolate(clip, phases=[[0.5, 1]] * 6)), list(mvflow.interpolate(clip)))
    equal(list(mvflow.denoise(clip, sigma=6, radius=2)), program("denoise clip.y4m --sigma 6 --radius 2", "new.y4m"))
    equal(list(mvflow.stabilise(clip, max_zoom=1.05)), program("stabilise clip.y4m --max-zoom 1.05", "new.y4m"))
