"""Following points through a video, one frame at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Frame, pairs
from ._context import DEFAULT, Context
from ._native import Stream
from ._options import FrameOptions, TrackerOptions, TrackOptions
from ._results import FrameTracks, Tracks
from ._steering import Steering

if TYPE_CHECKING:
    from typing_extensions import Unpack

Predictions = Mapping[int, ArrayLike] | ArrayLike


class Tracker:
    """Finds corners, follows them from frame to frame, and replaces those that it loses.

    >>> tracker = mvflow.Tracker(max=50, anchor=True)
    >>> first = tracker.step(a)
    >>> tracker.remove(first.id[:1])
    >>> mvflow.Status(tracker.step(b).status[0])
    <Status.REMOVED: 4>
    """

    def __init__(self, context: Context | None = None, **options: Unpack[TrackerOptions]) -> None:
        self._context = context or DEFAULT
        self._options = options
        self._stream: Stream | None = None
        self._next = Steering()
        self._last: tuple[Frame, FrameTracks] | None = None

    def step(
        self,
        frame: Frame,
        *,
        mask: Frame | None = None,
        predictions: Predictions | None = None,
        right: Frame | None = None,
        right_predictions: Predictions | None = None,
    ) -> FrameTracks:
        """Takes the next frame, and gives its points.

        A `mask` holds until it is changed, and points live only where it is not zero. `predictions` are places in this
        frame by id, or one 3 x 3 homography from the frame before. With `stereo`, the live points are matched into
        `right` in the same submission. A step that is refused changes no point, and forgets what was queued for it.
        """
        steering, self._next = self._next, Steering()
        steering.mask, steering.right = mask, right
        steering.predictions, steering.homography = _split(predictions)
        steering.right_predictions, steering.right_homography = _split(right_predictions)
        stream = self._stream or self._context._native.stream("track", frame, dict(self._options))
        tracks = stream.step(frame, steering)
        self._stream, self._last = stream, (frame, tracks)
        return tracks

    def remove(self, ids: ArrayLike) -> None:
        """Drops these points at the next step, where new corners take their places."""
        array = np.asarray(ids).ravel()
        if array.size and (array.dtype.kind not in "iu" or array.min() < 0):
            raise ValueError(f"ids is {array}, but must be whole numbers, 0 or more")
        self._next.removed = sorted({*self._next.removed, *array.tolist()})

    def add(self, points: ArrayLike) -> None:
        """Adds points at the next step, at their places in that frame. They get the next ids."""
        self._next.added.append(pairs(points, "points").copy())

    def clear_mask(self) -> None:
        """From the next step on, there is no mask."""
        self._next.clears_mask = True

    def match(self, right: Frame, *, guesses: ArrayLike | None = None, **options: Unpack[TrackOptions]) -> Tracks:
        """Finds the last step's points in a second camera's frame, with a row for each of them.

        That step's frame is read again, so it must not have been overwritten. Passing `right` to `step` is faster.
        """
        if self._last is None:
            raise ValueError("there are no points to match before the first step")
        frame, tracks = self._last
        meaning = {name: value for name, value in self._options.items() if name in FrameOptions.__annotations__}
        keywords: Any = {"preset": "stereo", **meaning, **options}
        live = np.where(tracks.tracked[:, None], tracks.xy, np.float32("nan"))
        found = self._context.track(frame, right, live, guesses=guesses, **keywords)
        found.status = np.where(tracks.tracked, found.status, tracks.status)
        return found


def _split(predictions: Predictions | None) -> tuple[list[tuple[int, Any]] | None, Any]:
    """Places by id, or a homography."""
    if predictions is None:
        return None, None
    if isinstance(predictions, Mapping):
        places = pairs(np.array(list(predictions.values())), "predictions").reshape(-1, 2)
        return list(zip(predictions, places.tolist(), strict=True)), None
    matrix = np.asarray(predictions, float)
    if matrix.shape != (3, 3):
        raise ValueError(f"predictions has the shape {matrix.shape}, but must be 3 x 3, or a mapping from ids")
    return None, matrix.tolist()
