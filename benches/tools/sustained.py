"""OpenCV timed as `gpu-bench --sustained` times mvflow: fresh host frames in, host results out."""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from flowdata import DATA, read_image

FRAMES = 50
POINTS = 1000
QUALITY, DISTANCE = 0.01, 10
STEREO_SIZE, STEREO_POINTS, STEREO_DISTANCE = (752, 480), 200, 20
DISPARITY, OUTLIER_PERIOD = 16, 40

Step = Callable[[int, int], object]


def load_clip(folder: Path | None) -> list[np.ndarray]:
    """The frames that gpu-bench takes, with and without its --clip."""
    if folder:
        return [read_image(path) for path in sorted(folder.iterdir())]
    pair = [read_image(DATA / "bench" / f"{name}.png") for name in "ab"]
    columns = np.arange(pair[0].shape[1])
    return [np.ascontiguousarray(pair[n % 2][:, np.abs(columns - n)]) for n in range(FRAMES)]


def on_host(array: object) -> np.ndarray:
    return np.asarray(array.get() if isinstance(array, cv2.UMat) else array)


def track_stream(frames: list[np.ndarray], upload: Callable) -> Step:
    """The usual loop: each frame goes up once, and corners away from the live points replace lost ones."""
    previous, points = upload(frames[0]), cv2.goodFeaturesToTrack(frames[0], POINTS, QUALITY, DISTANCE)

    def step(_: int, index: int) -> None:
        nonlocal previous, points
        current = upload(frames[index])
        moved, status, _ = cv2.calcOpticalFlowPyrLK(previous, current, upload(points.reshape(1, -1, 2)), None)
        points = on_host(moved).reshape(-1, 2)[on_host(status).ravel() == 1]
        if len(points) < POINTS:
            mask = np.full_like(frames[index], 255)
            for x, y in points.astype(int).tolist():
                cv2.circle(mask, (x, y), DISTANCE, 0, -1)
            fresh = cv2.goodFeaturesToTrack(current, POINTS - len(points), QUALITY, DISTANCE, mask=upload(mask))
            points = np.concatenate([points, on_host(fresh).reshape(-1, 2)])
        previous = current

    return step


def stereo_step(frames: list[np.ndarray], upload: Callable) -> Step:
    """The loop of gpu-bench's stereo rows: predict, track, drop, top up, and match right and back."""
    width, height = STEREO_SIZE
    x, y = (frames[0].shape[1] - width) // 2, (frames[0].shape[0] - height) // 2
    lefts = [np.ascontiguousarray(frame[y : y + height, x : x + width]) for frame in frames]
    x += DISPARITY
    rights = [np.ascontiguousarray(frame[y : y + height, x : x + width]) for frame in [*frames[1:], frames[-2]]]
    shown = np.full_like(lefts[0], 255)
    shown[-40:] = 0
    previous = upload(lefts[0])
    points = cv2.goodFeaturesToTrack(lefts[0], STEREO_POINTS, QUALITY, STEREO_DISTANCE, mask=shown).reshape(-1, 2)
    steps = count()

    def follow(a: np.ndarray, b: np.ndarray, starts: np.ndarray, guesses: np.ndarray, level: int) -> list[np.ndarray]:
        first, second = (upload(array.reshape(1, -1, 2).copy()) for array in (starts, guesses))
        found = cv2.calcOpticalFlowPyrLK(a, b, first, second, maxLevel=level, flags=cv2.OPTFLOW_USE_INITIAL_FLOW)
        return [on_host(found[0]).reshape(-1, 2), on_host(found[1]).ravel() == 1]

    def step(_: int, index: int) -> np.ndarray:
        nonlocal previous, points
        left, right = upload(lefts[index]), upload(rights[index])
        points = np.delete(points, slice(next(steps) % OUTLIER_PERIOD, None, OUTLIER_PERIOD), 0)
        points, found = follow(previous, left, points, cv2.perspectiveTransform(points[None], np.eye(3)), 3)
        points = points[found & (points >= 0).all(1) & (points < (width - 1, height - 1)).all(1)]
        points = points[shown[points[:, 1].astype(int), points[:, 0].astype(int)] != 0]
        mask = shown.copy()
        for centre in points.astype(int).tolist():
            cv2.circle(mask, centre, STEREO_DISTANCE, 0, -1)
        wanted = STEREO_POINTS - len(points)
        fresh = cv2.goodFeaturesToTrack(left, wanted, QUALITY, STEREO_DISTANCE, mask=upload(mask))
        if fresh is not None and (corners := on_host(fresh)).ndim:
            points = np.concatenate([points, corners.reshape(-1, 2)])
        there, is_there = follow(left, right, points, points, 4)
        back, is_back = follow(right, left, there, there, 4)
        previous = left
        return is_there & is_back & (np.linalg.norm(back - points, axis=1) <= 0.5)

    return step


def rows(frames: list[np.ndarray], upload: Callable) -> dict[str, Step]:
    corners = [cv2.goodFeaturesToTrack(frame, POINTS, QUALITY, DISTANCE).reshape(1, -1, 2) for frame in frames]

    def call_track(first: int, second: int) -> list[np.ndarray]:
        found = cv2.calcOpticalFlowPyrLK(upload(frames[first]), upload(frames[second]), upload(corners[first]), None)
        return [on_host(array) for array in found]

    def call_corners(first: int, _: int) -> np.ndarray:
        return on_host(cv2.goodFeaturesToTrack(upload(frames[first]), POINTS, QUALITY, DISTANCE))

    return {
        "call_track": call_track,
        "call_corners": call_corners,
        "stream_track": track_stream(frames, upload),
        "step_stereo": stereo_step(frames, upload),
    }


def measure(step: Step, frame_count: int, seconds: float) -> dict[str, float]:
    """Plays the clip forwards and backwards, so that it has no cut."""
    last = frame_count - 1
    # OpenCL compiles its kernels in the first steps, which can take longer than a whole row.
    warm_steps = min(3, last)
    for first in range(warm_steps):
        step(first, first + 1)
    times, end = [], time.perf_counter() + seconds
    for number in count(warm_steps):
        first, second = (last - abs(n % (2 * last) - last) for n in (number, number + 1))
        start = time.perf_counter()
        step(first, second)
        times.append(1e6 * (time.perf_counter() - start))
        if start > end:
            break
    median, slowest = np.percentile(times, [50, 99])
    return {"wall_us": round(float(median), 1), "p99_us": round(float(slowest), 1)}


def time_opencv(uploads: dict[str, Callable], clip: Path | None, seconds: float) -> dict:
    """`uploads` names each of OpenCV's paths, with what takes an array there."""
    frames = load_clip(clip)
    return {
        f"{path}.{name}": measure(step, len(frames), seconds)
        for path, upload in uploads.items()
        for name, step in rows(frames, upload).items()
    }
