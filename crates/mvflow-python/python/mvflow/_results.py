"""What the jobs give. Lengths are in pixels, x to the right and y down."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats

T = TypeVar("T")


class Status(IntEnum):
    """What became of a point."""

    TRACKED = 0
    OUT_OF_FRAME = 1
    TEXTURELESS = 2
    INCONSISTENT = 3
    REMOVED = 4
    MASKED = 5
    CROWDED = 6


@dataclass(slots=True, eq=False)
class Corners:
    """Corners, strongest first."""

    xy: Floats
    """N x 2."""
    score: Floats
    """On the scale of OpenCV's cornerMinEigenVal."""


@dataclass(slots=True, eq=False)
class Tracks:
    """Where each point went, in the order given."""

    xy: Floats
    """N x 2. For a lost point, the last estimate."""
    status: NDArray[np.uint8]
    """A `Status` for each: 0 if it was tracked."""
    error: Floats
    """The mean absolute difference between its two windows, in greys."""

    @property
    def tracked(self) -> NDArray[np.bool_]:
        """Which points were followed."""
        return np.equal(self.status, 0)


@dataclass(slots=True, eq=False)
class Anchors:
    """How each point compares with the patch that it was born with. A new or lost point has NaN."""

    matched: NDArray[np.bool_]
    """Whether the anchor placed the point."""
    warp: Floats
    """N x 2 x 2, from offsets in the anchor to offsets in this frame."""
    correlation: Floats
    """From -1 to 1."""
    age: NDArray[np.uint32]
    """Frames since the anchor was taken."""


@dataclass(slots=True, eq=False)
class FrameTracks(Tracks):
    """One frame's points in order of id. A lost point is reported once, and then no more."""

    frame: int
    """The frame's number, from 0."""
    id: NDArray[np.uint64]
    """The same in every frame, and never used again."""
    age: NDArray[np.uint32]
    """Frames since the point appeared."""
    anchors: Anchors | None
    """If any point has an anchor to compare with."""
    right: Tracks | None
    """The matches in the right frame, if one was given and any point is alive."""


@dataclass(slots=True, eq=False)
class Blocks:
    """A vector for each block: what is at p in the first frame is at p + v in the second."""

    block: int
    """The side of a block."""
    vectors: Floats
    """Rows x columns x 2."""
    distortion: NDArray[np.uint32]
    """The metric at that vector, without any cost."""
    confidence: NDArray[np.uint8] | None
    """From 0 to 255, with the motion preset."""
    cost: NDArray[np.uint32] | None
    """Distortion plus the vector's cost, if costs were asked for."""
    predictors: Floats | None
    """The vectors that those costs were measured from."""


@dataclass(slots=True, eq=False)
class Flow:
    """A vector for each pixel."""

    vectors: Floats
    """Rows x columns x 2."""
    confidence: NDArray[np.uint8]
    """From 0 to 255. It ranks the errors."""
    occlusion: NDArray[np.uint8]
    """255 where the pixel has no match, else 0."""


@dataclass(slots=True, eq=False)
class Directions(Generic[T]):
    """The motion between a frame and the one before, in the directions asked for. Frame 0 has neither."""

    frame: int
    """The frame's number, from 0."""
    forward: T | None
    """From the frame before to this one."""
    backward: T | None
    """From this frame to the one before."""


@dataclass(slots=True, eq=False)
class Reference:
    """A frame's costs from one reference."""

    distance: int
    """-1 is the frame before."""
    total: int
    """The frame's cost as a P frame, with intra wherever that is cheaper."""
    blocks: Blocks
    """Each block's vector and cost."""


@dataclass(slots=True, eq=False)
class Pair:
    """A frame's costs from two references at once."""

    distances: NDArray[np.int32]
    """The two."""
    total: int
    """The frame's cost as a B frame between them."""
    cost: NDArray[np.uint32]
    """Each block's bi-predicted cost."""


@dataclass(slots=True, eq=False)
class FrameCosts:
    """What a frame would cost to code, in units of SATD. Arrays are rows x columns of blocks."""

    frame: int
    """The frame's number, from 0."""
    block: int
    """The side of a block."""
    intra_total: int
    """The frame's cost as an I frame."""
    best_total: int
    """Its cost with every block's best prediction."""
    references: list[Reference]
    """Those that the video has."""
    pairs: list[Pair]
    """Every two of them."""
    best: NDArray[np.int32]
    """The distances of each block's best prediction: (0, 0) for intra, and (d, 0) for one reference."""
    best_cost: NDArray[np.uint32]
    """What that costs."""
    intra: NDArray[np.uint32]
    """Each block's cost in its best intra mode."""
    intra_mode: NDArray[np.uint8]
    """0 to 9: DC, planar, vertical, horizontal, down-left, down-right, vertical-right, horizontal-down,
    vertical-left and horizontal-up."""


@dataclass(slots=True, eq=False)
class Analysis:
    """What happened between a frame and the one before."""

    frame: int
    """The frame's number, from 0."""
    cut: bool
    """Whether it starts a new shot."""
    cut_score: float
    """From 0 to 1; over 0.5 for a cut."""
    dissolve: bool
    """Whether it is a blend of two shots."""
    dx: float
    """How far the picture at the frame's centre moved right."""
    dy: float
    """How far it moved down."""
    angle: float
    """Degrees that it turned clockwise."""
    scale: float
    """How many times larger it became."""
    inliers: float
    """The share of the points that follow this motion."""
    support: int
    """Their number. Zero means that no motion could be measured."""
    matrix: NDArray[np.float64]
    """2 x 3, from the frame before to this one, as OpenCV's warpAffine takes it."""


@dataclass(slots=True, eq=False)
class Interpolated:
    """The output from just after one frame of the input, up to the next."""

    frame: int
    """The frame's number, from 0."""
    cut: bool
    """Whether it starts a new shot."""
    pictures: list[list[NDArray[Any]]]
    """The planes of each."""


@dataclass(slots=True, eq=False)
class Denoised:
    """One frame without its noise."""

    frame: int
    """The frame's number, from 0."""
    cut: bool
    """Whether it starts a new shot."""
    sigmas: Floats
    """Each channel's noise, on the 8-bit scale."""
    planes: list[NDArray[Any]]
    """The result."""


@dataclass(slots=True, eq=False)
class Stabilised:
    """One frame on a smooth path."""

    frame: int
    """The frame's number, from 0."""
    cut: bool
    """Whether it starts a new shot."""
    zoom: float
    """The magnification."""
    matrix: NDArray[np.float64]
    """2 x 3, from the result's pixels to the input's."""
    planes: list[NDArray[Any]]
    """The result."""
