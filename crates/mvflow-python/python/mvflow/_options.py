"""The keywords of each job. One that is left out, or None, takes its default; an unknown one is a TypeError."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

# One number for both axes, or x and y.
Sides: TypeAlias = int | tuple[int, int]


class FrameOptions(TypedDict, total=False):
    """What a frame's samples mean. Motion is found on 8-bit grey."""

    order: Literal["rgb", "bgr"]
    """The order of the colour channels. Default "rgb"; OpenCV has "bgr"."""
    bits: int
    """How many low bits of uint16 are in use. Default 16."""
    stretch: tuple[int, int]
    """The black and white levels to spread over the greys. Default: keep the top 8 bits."""


class _Detection(TypedDict, total=False):
    """Apart from FrameOptions, which TrackerOptions may inherit only once."""

    max: int
    """The most corners. Default 1,000."""
    quality: float
    """A corner must score more than this share of the best. Default 0.01."""
    min_distance: float
    """Between corners. Default 10."""
    grid: Sides
    """Columns and rows over which to spread the corners evenly."""
    cell_quota: int
    """The most in each cell of the grid. Default: an equal share."""
    margin: int
    """Pixels to keep from the frame's edge. Default 0."""
    subpixel: bool
    """Whether to move each corner to its sub-pixel place."""


class CornerOptions(_Detection, FrameOptions, total=False):
    """As OpenCV's goodFeaturesToTrack."""


class SubpixelOptions(FrameOptions, total=False):
    """As OpenCV's cornerSubPix."""

    radius: Sides
    """How far the window reaches: 1 to 11. Default 5."""
    zero_zone: Sides | None
    """The same for a middle part that is left out."""
    iterations: int
    """Default 30."""
    epsilon: float
    """A step this short ends the search. Default 0.01."""


class TrackOptions(FrameOptions, total=False):
    """As OpenCV's calcOpticalFlowPyrLK, whose defaults the classic preset has."""

    preset: Literal["classic", "robust", "stereo"]
    """"robust" follows large motion and changing exposure. Default "classic"."""
    window: Sides
    """3 to 63 pixels."""
    max_level: int
    """The coarsest pyramid level."""
    iterations: int
    """The most steps on a level."""
    epsilon: float
    """A step this short ends a level."""
    min_eigenvalue: float
    """The texture that a window needs."""
    max_round_trip: float
    """Track back again, and lose a point that ends further than this from its start."""
    both_starts: bool
    """Look both with a guess and without, so that a wrong one does no harm."""


class TrackerOptions(_Detection, TrackOptions, total=False):
    """How points are found and followed through a video."""

    top_up: bool
    """Whether to look for new corners in every frame. Default True."""
    anchor: bool
    """Refine each point against the patch that it was born with, so that it does not creep."""
    crowding: float
    """Of two points nearer than this, the younger is lost."""
    stereo: bool
    """Whether steps may come with a right frame."""
    max_added: int
    """The most points added in one step. Default 1,000."""


class BlockOptions(FrameOptions, total=False):
    """Block search."""

    preset: Literal["prediction", "motion"]
    """For encoders, which is the default, or for true motion."""
    block: int
    """4, 8, 16, 32 or 64. Default 8."""
    subpel: Literal["integer", "half", "quarter"]
    """How finely vectors are refined. Default "quarter"."""
    metric: Literal["sad", "haar", "satd"]
    """Default "sad"."""
    exhaustive: Sides
    """Try every offset up to this far from the predictor."""
    bit_cost: int
    """Lambda: the distortion that a bit of a vector's code is worth."""
    half_size: bool
    """Search half-size frames."""
    max_overhang: int
    """How far a block may leave the frame."""
    costs: bool
    """Also give each block's cost and predictor."""


class VideoBlockOptions(BlockOptions, total=False):
    """Block search over a video."""

    temporal: bool
    """Also try each block's vector from the pair before."""


class FlowOptions(FrameOptions, total=False):
    """Dense flow."""

    preset: Literal["accurate", "fast"]
    """Default "accurate"."""


class LookaheadOptions(FrameOptions, total=False):
    """An encoder's costs."""

    references: Sequence[int]
    """Up to four distances: -1 is the frame before. Default [-1]."""
    scale: Literal["auto", "full", "half", "quarter"]
    """How far frames are reduced first."""
    bit_cost: int
    """Lambda, in units of SATD. Default 4."""
    subpel: Literal["integer", "half", "quarter"]
    """How finely vectors are refined. Default "quarter"."""


class AnalysisOptions(FrameOptions, total=False):
    """Cuts and the camera's motion."""

    points: int
    """About how many points to follow. Default 1,000."""
    cut_correlation: float
    """From -1, which finds no cuts, to 1. Default 0.65."""
    pixel_aspect: float
    """A pixel's width over its height. Default 1."""


class DenoiseOptions(FrameOptions, total=False):
    """Denoising."""

    sigma: float | None
    """The noise on the 8-bit scale. By default it is estimated."""
    radius: int
    """Frames each way: 1 to 7. Default 5."""


class StabiliseOptions(FrameOptions, total=False):
    """Stabilising."""

    max_zoom: float
    """1 to 2. Default 1.1."""
    tripod: bool
    """Hold the view still for as long as the zoom allows."""
    look_ahead: int
    """Frames that are seen, and held, before one is given. Default 60."""
    frame_rate: float
    """Default 30."""
    pixel_aspect: float
    """A pixel's width over its height. Default 1."""
    siting: Literal["left", "centre", "top-left"]
    """Where subsampled chroma lies. Default "left"."""
