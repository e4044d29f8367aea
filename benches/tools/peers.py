#!/usr/bin/env python3
"""Times the peers on an NVIDIA GPU at 1080p and prints JSON, in microseconds.

    peers.py [--x264 PROGRAM]
    peers.py --cpu THREADS        OpenCV and FFmpeg on the CPU alone, which needs no GPU, and PyAV
    peers.py --sustained [--clip FOLDER] [--seconds S]    OpenCV as gpu-bench --sustained runs, with either

Needs numpy, opencv-python-headless, cupy, cc, an OpenCL loader, and MVFLOW_DATA's bench/, pairs/ and
(for x264, whose conda-forge build has OpenCL) video/street_1080p.264. Takes about a minute.
gpu_us is the sum of a call's kernels; wall_us is one blocking call with both frames on the GPU.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import count, pairwise
from pathlib import Path

import cv2
import numpy as np
from flowdata import DATA, field_scores, load_pairs, per_pixel, read_image
from sustained import time_opencv

RUNS = 30
X264_PAIRS = 50
X264_MOTION_KERNELS = ("downscale", "hierarchical_motion", "subpel_refine")
A, B = (read_image(DATA / "bench" / f"{n}.png") for n in "ab")
POINTS = np.loadtxt(DATA / "bench" / "points.csv", "f4", delimiter=",", skiprows=1)


def opencv_jobs(wrap: Callable) -> dict[str, Callable]:
    a, b, few, many = wrap(A), wrap(B), wrap(POINTS[None, :1000]), wrap(POINTS[None])
    levels = [a] + [wrap(np.zeros((1080 >> i, 1920 >> i), "u1")) for i in (1, 2, 3)]
    return {
        "pyramid": lambda: [cv2.pyrDown(*step) for step in pairwise(levels)],
        "track_1k": lambda: cv2.calcOpticalFlowPyrLK(a, b, few, None),
        "track_10k": lambda: cv2.calcOpticalFlowPyrLK(a, b, many, None),
        "corners": lambda: cv2.goodFeaturesToTrack(a, 1000, 0.01, 10),
    }


def median_micros(job: Callable) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        job()
        cv2.ocl.finish()
        times.append(time.perf_counter() - start)
    return round(float(np.median(times)) * 1e6, 1)


def kernel_micros(command: list, env: dict[str, str], prefixes: tuple[str, ...] = ("",)) -> float:
    lines = subprocess.run(command, env=os.environ | env, check=True, capture_output=True, text=True).stdout
    rows = [line.split() for line in lines.splitlines() if line.startswith("kernel ")]
    assert rows, f"{command[0]} ran no OpenCL kernel"
    return sum(float(micros) for _, name, micros in rows if name.startswith(prefixes))


def x264_micros(program: Path, scratch: Path) -> float:
    """The lookahead's downscaling, diamond search and sub-pel refinement, per frame pair."""
    video = cv2.VideoCapture(str(DATA / "video" / "street_1080p.264"))
    frames = (cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2YUV_I420) for _ in range(X264_PAIRS + 1))
    (scratch / "in.yuv").write_bytes(b"".join(frame.tobytes() for frame in frames))
    flags = f"--opencl --opencl-clbin {scratch}/cache --bframes 0 --weightp 0 --input-res 1920x1080 -o {os.devnull}"
    libraries = {"LD_LIBRARY_PATH": f"{scratch}:{program.parent}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    return kernel_micros([program, *flags.split(), scratch / "in.yuv"], libraries, X264_MOTION_KERNELS) / X264_PAIRS


def opencv_on_cpu() -> dict:
    times = {f"opencv_cpu.{name}": {"wall_us": median_micros(job)} for name, job in opencv_jobs(np.asarray).items()}
    return {"opencv": cv2.__version__, "cpu_threads": cv2.getNumThreads(), **times}


def epzs_micros() -> float:
    """FFmpeg's mestimate on 16x16 blocks, for one of the two directions that it searches in each frame."""
    import av

    graph = av.filter.Graph()
    source = graph.add_buffer(width=A.shape[1], height=A.shape[0], format="gray", time_base=Fraction(1, 25))
    search = graph.add("mestimate", "method=epzs:mb_size=16:search_param=64")
    graph.link_nodes(source, search, graph.add("buffersink")).configure()
    numbers = count()

    def push() -> None:
        number = next(numbers)
        frame = av.VideoFrame.from_ndarray((A, B)[number % 2], "gray")
        frame.pts = number
        graph.push(frame)

    def step() -> None:
        push()
        graph.pull()

    push()
    return median_micros(step) / 2


def fields_on_cpu() -> dict:
    fast, medium, full = (cv2.DISOpticalFlow_create(preset) for preset in (1, 2, 2))
    full.setFinestScale(0)
    methods = {"dis_fast": fast, "dis_medium": medium, "dis_medium_full_size": full}
    times = {f"opencv_cpu.{name}": median_micros(partial(dis.calc, A, B, None)) for name, dis in methods.items()}
    return {name: {"wall_us": micros} for name, micros in (times | {"ffmpeg.epzs": epzs_micros()}).items()}


def use_nvidia_opencl(scratch: Path) -> str:
    """Returns the GPU's name."""
    # With other OpenCL platforms in sight, OpenCV can fall back to the CPU without a word.
    (scratch / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    os.environ["OCL_ICD_VENDORS"] = f"{scratch}/"  # some loaders need the slash
    os.environ.pop("OCL_ICD_FILENAMES", None)
    cv2.ocl.setUseOpenCL(True)
    gpu = cv2.ocl.Device_getDefault().name()
    assert gpu, "OpenCV found no OpenCL GPU"
    return str(gpu)


def measure_sustained(args: argparse.Namespace, scratch: Path) -> dict:
    result = {"opencv": cv2.__version__, "cpu_threads": cv2.getNumThreads()}
    uploads: dict[str, Callable] = {"opencv_cpu": np.asarray}
    if not args.cpu:
        result["gpu"], uploads["opencv_opencl"] = use_nvidia_opencl(scratch), cv2.UMat
    return result | time_opencv(uploads, args.clip, args.seconds)


def measure(x264: Path | None, scratch: Path) -> dict:
    import nvidia_flow

    gpu = use_nvidia_opencl(scratch)
    profiler = scratch / "libOpenCL.so"
    source = Path(__file__).with_name("cl_profile.c")
    subprocess.run(
        ["cc", "-shared", "-fPIC", source, "-o", profiler, "-Wl,--no-as-needed", "-l:libOpenCL.so.1"], check=True
    )

    result = {"gpu": gpu} | opencv_on_cpu()
    for name, job in opencv_jobs(cv2.UMat).items():
        total = kernel_micros([sys.executable, __file__, "--only", name], {"OPENCV_OPENCL_RUNTIME": str(profiler)})
        result[f"opencv_opencl.{name}"] = {"gpu_us": round(total / RUNS, 1), "wall_us": median_micros(job)}
    for level in nvidia_flow.LEVELS:
        fields = ((p, per_pixel(nvidia_flow.flow(p.a, p.b, level)[0], 4, p.a.shape)) for p in load_pairs())
        bad3 = np.mean([field_scores(pair, field)["bad3"] for pair, field in fields])
        result[f"nvidia_flow.{level}"] = {
            "gpu_us": round(nvidia_flow.flow(A, B, level, 100)[1], 1),
            "bad3": round(bad3, 2),
        }
    if x264:
        result["x264_opencl.blocks_half"] = {"gpu_us": round(x264_micros(x264.resolve(), scratch), 1)}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--x264", type=Path, help="x264, with libx264 beside it or installed")
    parser.add_argument("--cpu", type=int, metavar="THREADS", help="time only the peers' CPU code")
    parser.add_argument("--sustained", action="store_true", help="time OpenCV on fresh frames from host memory")
    parser.add_argument("--clip", type=Path, help="a folder of frames for --sustained")
    parser.add_argument("--seconds", type=float, default=10, help="how long each sustained row runs")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.only:
        median_micros(opencv_jobs(cv2.UMat)[args.only])
        return
    if args.cpu:
        cv2.setNumThreads(args.cpu)
    with tempfile.TemporaryDirectory() as scratch:
        if args.sustained:
            result = measure_sustained(args, Path(scratch))
        else:
            result = opencv_on_cpu() | fields_on_cpu() if args.cpu else measure(args.x264, Path(scratch))
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
