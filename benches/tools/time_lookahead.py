#!/usr/bin/env python3
"""Times our lookahead and x264's OpenCL one on the same NVIDIA GPU at 1080p, and prints JSON.

    time_lookahead.py --x264 PROGRAM --bench target/release/gpu-bench

Needs opencv-python-headless, cc, an OpenCL loader, an x264 built with OpenCL (as conda-forge's is), and
MVFLOW_DATA's bench/ and video/street_1080p.264. Times are microseconds of GPU time a frame: for x264
the sum of all its kernels, and for us the span from the first dispatch to the last.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import cv2
from flowdata import DATA

FRAMES = 51
# Each of our benchmark rows, and the settings at which x264 estimates the same costs.
ROWS = {
    "lookahead": "--bframes 0",
    "lookahead_b": "--bframes 1 --b-adapt 2",
}


def prepare(scratch: Path) -> None:
    """Writes the raw clip, and a libOpenCL.so that reports each kernel's time."""
    video = cv2.VideoCapture(str(DATA / "video" / "street_1080p.264"))
    frames = (cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2YUV_I420) for _ in range(FRAMES))
    (scratch / "in.yuv").write_bytes(b"".join(frame.tobytes() for frame in frames))
    (scratch / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    source = Path(__file__).with_name("cl_profile.c")
    link = ["-Wl,--no-as-needed", "-l:libOpenCL.so.1"]
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", scratch / "libOpenCL.so", *link], check=True)


def x264_kernels(program: Path, flags: str, scratch: Path) -> dict[str, float]:
    """Each kernel's time a frame."""
    env = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
    env["OCL_ICD_VENDORS"] = f"{scratch}/"  # some loaders need the slash
    env["LD_LIBRARY_PATH"] = f"{scratch}:{program.parent}:{env.get('LD_LIBRARY_PATH', '')}"
    opencl = ["--opencl", "--opencl-clbin", str(scratch / "cache")]
    files = ["--input-res", "1920x1080", "-o", os.devnull, str(scratch / "in.yuv")]
    command = [str(program), *opencl, "--weightp", "0", *flags.split(), *files]
    lines = subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout.splitlines()
    kernels = [line.split() for line in lines if line.startswith("kernel ")]
    if not kernels:
        raise SystemExit(f"{program} ran no OpenCL kernel")
    return {name: round(float(micros) / FRAMES, 1) for _, name, micros in kernels}


def our_micros(bench: Path) -> dict[str, float]:
    command = [str(bench), "--data", str(DATA / "bench"), "--rows", ",".join(ROWS), "--json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {row: report[row]["gpu_us"] for row in ROWS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--x264", type=Path, required=True, help="x264, with libx264 beside it or installed")
    parser.add_argument("--bench", type=Path, required=True, help="our gpu-bench")
    args = parser.parse_args()
    result = {}
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        for row, ours in our_micros(args.bench.resolve()).items():
            kernels = x264_kernels(args.x264.resolve(), ROWS[row], Path(scratch))
            theirs = round(sum(kernels.values()), 1)
            result[row] = {"mvflow": ours, "x264": theirs, "ratio": round(theirs / ours, 1), "x264_kernels": kernels}
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
