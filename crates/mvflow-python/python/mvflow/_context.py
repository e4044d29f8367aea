"""An open device, and every job on it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike, NDArray

from . import _options as keywords
from ._arrays import Floats, Frame, like, pairs
from ._native import Context as NativeContext
from ._results import Analysis, Blocks, Corners, Directions, Flow, FrameCosts, Tracks

if TYPE_CHECKING:
    from typing_extensions import Unpack

Direction = Literal["forward", "backward", "both"]


class Context:
    """An open device. Opening one is slow, so keep it; any number of threads may call it at once.

    "auto" takes a hardware GPU, or else the CPU. "wgpu" takes any adapter, software ones included, and `adapter`
    picks one by a part of its name. All give the same bits.

    >>> mvflow.Context("cpu").corners(a, max=5).shape
    (5, 2)
    """

    def __init__(self, backend: Literal["auto", "wgpu", "cpu"] = "auto", *, adapter: str | None = None) -> None:
        self._native = NativeContext({"backend": backend, "adapter": adapter})

    @property
    def device(self) -> str:
        """The device that does the work, and its driver."""
        return self._native.device()

    def pyramid(
        self,
        image: Frame,
        levels: int = 3,
        *,
        border: Literal["reflect101", "reflect", "replicate", "wrap"] = "reflect101",
    ) -> list[NDArray[Any]]:
        """The Gaussian reductions of a uint8, uint16 or float32 image, the largest first.

        >>> [level.shape for level in mvflow.pyramid(a, 2)]
        [(60, 80), (30, 40)]
        """
        return self._native.pyramid(image, {"levels": levels, "border": border})

    def corners(self, frame: Frame, *, mask: Frame | None = None, **options: Unpack[keywords.CornerOptions]) -> Floats:
        """The N x 2 places of the corners that are best to track, strongest first, where `mask` is not zero.

        >>> mvflow.corners(a, max=20, min_distance=5).shape
        (20, 2)
        """
        return self._native.corners(frame, mask, options).xy

    def scored_corners(
        self, frame: Frame, *, mask: Frame | None = None, **options: Unpack[keywords.CornerOptions]
    ) -> Corners:
        """As `corners`, with their scores."""
        return self._native.corners(frame, mask, options)

    def refine_corners(self, frame: Frame, points: ArrayLike, **options: Unpack[keywords.SubpixelOptions]) -> Floats:
        """Moves each point to the sub-pixel place of the corner near it."""
        return self._native.refine_corners(frame, pairs(points, "points"), options)

    def track(
        self,
        first: Frame,
        second: Frame,
        points: ArrayLike,
        *,
        guesses: ArrayLike | None = None,
        **options: Unpack[keywords.TrackOptions],
    ) -> Tracks:
        """Finds each of `points`, which lie in `first`, in `second`.

        >>> moved = mvflow.track(a, b, [(80, 60)])
        >>> moved.xy.round().tolist(), moved.tracked.tolist()
        ([[83.0, 58.0]], [True])
        """
        starts = None if guesses is None else pairs(guesses, "guesses")
        return self._native.track((first, second), pairs(points, "points"), starts, options)

    def blocks(
        self,
        source: Frame,
        reference: Frame,
        *,
        predictors: ArrayLike | None = None,
        **options: Unpack[keywords.BlockOptions],
    ) -> Blocks:
        """Cuts `source` into blocks, and finds each in `reference`. `predictors` have the vectors' shape.

        >>> mvflow.blocks(a, b, block=16).vectors[3, 4].tolist()
        [3.0, -2.0]
        """
        starts = None if predictors is None else pairs(predictors, "predictors")
        return self._native.blocks((source, reference), starts, options)

    def flow(self, first: Frame, second: Frame, **options: Unpack[keywords.FlowOptions]) -> Floats:
        """Where every pixel of `first` is in `second`: rows x columns x 2, as OpenCV has it.

        >>> mvflow.flow(a, b)[60, 80].round().tolist()
        [3.0, -2.0]
        """
        return self._native.flow((first, second), options).vectors

    def scored_flow(self, first: Frame, second: Frame, **options: Unpack[keywords.FlowOptions]) -> Flow:
        """As `flow`, with a confidence and an occlusion mask."""
        return self._native.flow((first, second), options)

    def warp(self, frame: Frame, flow: ArrayLike, **options: Unpack[keywords.FrameOptions]) -> Frame:
        """Pixel p of the result is what `frame` shows at p + flow[p].

        >>> bool(abs(int(mvflow.warp(b, mvflow.flow(a, b))[60, 80]) - int(a[60, 80])) <= 1)
        True
        """
        return like(self._native.warp(frame, pairs(flow, "flow"), options))

    def video_blocks(
        self, frames: Iterable[Frame], direction: Direction = "backward", **options: Unpack[keywords.VideoBlockOptions]
    ) -> Iterator[Directions[Blocks]]:
        """Searches each frame against the one before. By default its blocks are found there, as in an encoder."""
        return self._results("blocks", frames, {"direction": direction, **options})

    def video_flow(
        self, frames: Iterable[Frame], direction: Direction = "forward", **options: Unpack[keywords.FlowOptions]
    ) -> Iterator[Directions[Flow]]:
        """The flow between each frame and the one before."""
        return self._results("flow", frames, {"direction": direction, **options})

    def lookahead(self, frames: Iterable[Frame], **options: Unpack[keywords.LookaheadOptions]) -> Iterator[FrameCosts]:
        """What each frame would cost to code.

        >>> costs = list(mvflow.lookahead([a, b]))[1]
        >>> costs.references[0].total < costs.intra_total
        True
        """
        return self._results("lookahead", frames, options)

    def analyze(
        self, frames: Iterable[Frame], *, live: bool = False, **options: Unpack[keywords.AnalysisOptions]
    ) -> Iterator[Analysis]:
        """Each frame's cut and camera motion. It reads 100 frames ahead, for flashes and fades, unless `live`.

        >>> [(frame.cut, round(frame.dx)) for frame in mvflow.analyze([a, b])]
        [(False, 0), (False, 3)]
        """
        return self._results("analysis" if live else "shots", frames, options)

    def interpolate(
        self,
        frames: Iterable[Frame],
        factor: int = 2,
        *,
        phases: Iterable[Sequence[float]] | None = None,
        **options: Unpack[keywords.FrameOptions],
    ) -> Iterator[Frame]:
        """The frames, with more between them: a factor of 2 turns n into 2n - 1.

        For any other rate, `phases` has a list for each frame of the moments to make, above 0, which is the frame
        before, and up to 1, which is that frame. The first frame gives itself alone.

        >>> len(list(mvflow.interpolate([a, b], 3)))
        4
        """
        for result in self._results("interpolate", frames, {"factor": factor, **options}, phases):
            yield from map(like, result.pictures)

    def denoise(self, frames: Iterable[Frame], **options: Unpack[keywords.DenoiseOptions]) -> Iterator[Frame]:
        """The frames without their noise.

        >>> [frame.shape for frame in mvflow.denoise([a, b], sigma=4)]
        [(120, 160), (120, 160)]
        """
        return (like(result.planes) for result in self._results("denoise", frames, options))

    def stabilise(self, frames: Iterable[Frame], **options: Unpack[keywords.StabiliseOptions]) -> Iterator[Frame]:
        """The frames without their shake.

        >>> first, second = mvflow.stabilise([a, b], tripod=True)
        >>> bool(abs(first.astype(int) - second).mean() < 1)
        True
        """
        return (like(result.planes) for result in self._results("stabilise", frames, options))

    stabilize = stabilise

    def _results(
        self, job: str, frames: Iterable[Frame], options: Any, phases: Iterable[Sequence[float]] | None = None
    ) -> Iterator[Any]:
        """A frame has been copied when its push returns, so the iterable may use one array for all of them."""
        stream, moments = None, None if phases is None else iter(phases)
        for frame in frames:
            stream = stream or self._native.stream(job, frame, options)
            if moments is None:
                result = stream.push(frame)
            elif (due := next(moments, None)) is None:
                raise ValueError("phases has fewer lists than there are frames")
            else:
                result = stream.push_phases(frame, due)
            if result is not None:
                yield result
        if stream is not None:
            yield from iter(stream.drain, None)


class _DefaultContext(Context):
    """Opens its device at the first call, so that importing costs nothing and a process may still fork."""

    def __init__(self) -> None:
        pass

    @cached_property
    def _native(self) -> Any:  # type: ignore[override]
        return Context()._native


DEFAULT: Context = _DefaultContext()
