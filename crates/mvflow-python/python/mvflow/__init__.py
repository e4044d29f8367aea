"""Motion estimation on any GPU, with the same bits everywhere.

A frame is an array of rows x columns, grey or with up to four channels, of uint8 or uint16 and with any strides; or a
tuple of Y, U and V planes. Colour is RGB unless `order="bgr"` says otherwise. Pixel centres are at whole coordinates,
x to the right and y down, and what is at p in the first frame is at p + v in the second.

The functions are the methods of a default `Context`. In their examples, `b` is `a` moved by (3, -2).

>>> points = mvflow.corners(a, max=200)
>>> moved = mvflow.track(a, b, points)
>>> np.median(moved.xy - points, axis=0).round().tolist()
[3.0, -2.0]
"""

from ._context import DEFAULT as _DEFAULT
from ._context import Context
from ._native import VERSION as _VERSION
from ._native import devices
from ._results import (
    Analysis,
    Anchors,
    Blocks,
    Corners,
    Directions,
    Flow,
    FrameCosts,
    FrameTracks,
    Pair,
    Reference,
    Status,
    Tracks,
)
from ._tracker import Tracker

__version__ = _VERSION

analyze = _DEFAULT.analyze
blocks = _DEFAULT.blocks
corners = _DEFAULT.corners
denoise = _DEFAULT.denoise
flow = _DEFAULT.flow
interpolate = _DEFAULT.interpolate
lookahead = _DEFAULT.lookahead
pyramid = _DEFAULT.pyramid
refine_corners = _DEFAULT.refine_corners
scored_corners = _DEFAULT.scored_corners
scored_flow = _DEFAULT.scored_flow
stabilise = _DEFAULT.stabilise
stabilize = _DEFAULT.stabilize
track = _DEFAULT.track
video_blocks = _DEFAULT.video_blocks
video_flow = _DEFAULT.video_flow
warp = _DEFAULT.warp

__all__ = [
    "Analysis",
    "Anchors",
    "Blocks",
    "Context",
    "Corners",
    "Directions",
    "Flow",
    "FrameCosts",
    "FrameTracks",
    "Pair",
    "Reference",
    "Status",
    "Tracker",
    "Tracks",
    "analyze",
    "blocks",
    "corners",
    "denoise",
    "devices",
    "flow",
    "interpolate",
    "lookahead",
    "pyramid",
    "refine_corners",
    "scored_corners",
    "scored_flow",
    "stabilise",
    "stabilize",
    "track",
    "video_blocks",
    "video_flow",
    "warp",
]
