#!/usr/bin/env python3
"""Gives translated shaders to one compiler. scripts/check-shaders.sh prepares its folders.

The compiler must first refuse a faulty shader, so that a broken tool cannot pass. What it has accepted is
remembered by content, so that a second run compiles only what has changed.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent

# A desktop GPU (Radeon RX 6800), and an integrated one (Ryzen 4000) that has 64 threads in step.
AMD_FAMILIES = ("navi21", "renoir")
# Scratch is memory that stands in for registers, for spilled values or for whole arrays.
SPILL_FIGURES = ("Spilled SGPRs", "Spilled VGPRs", "Scratch size")


class Refused(Exception):
    """The compiler's reasons."""


@dataclass(frozen=True)
class Job:
    """One run of a compiler."""

    name: str
    command: list[str]
    source: bytes
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Compiler:
    # The translated files that it takes, and its runs for each.
    pattern: str
    jobs: Callable[[Path], list[Job]]
    # A change in any of these files voids what is remembered.
    parts: list[Path]
    # A shader of faulty/, and words that the refusal must hold.
    faulty: str
    complaint: str
    # Turns a successful run's output into figures to print, or refuses it.
    judge: Callable[[str], str] = lambda _: ""


def as_cpp(msl: str) -> str:
    """Rewrites what MSL has and C++ lacks: literals that are `float`, and constructors of vectors."""
    msl = re.sub(r"\b\d+\.\d+(e-?\d+)?\b", r"\g<0>f", msl)
    msl = re.sub(r"static_cast<(metal::[a-z]+[234])>\(", r"make<\1>(", msl)
    return re.sub(r"(?<![<\w:])((metal::)?(packed_u?char|u?int|float|bool)[234])\(", r"make<\1>(", msl)


def metal() -> Compiler:
    clang = shutil.which("clang++") or sys.exit("clang++ is not on PATH")
    flags = ["-xc++", "-std=c++14", "-fsyntax-only", "-flax-vector-conversions=none", "-Wno-unknown-attributes"]
    command = [clang, *flags, "-fno-caret-diagnostics", "-I", str(HERE / "metal"), "-"]
    return Compiler(
        pattern="*.metal",
        jobs=lambda path: [Job(path.name, command, as_cpp(path.read_text("utf-8")).encode())],
        parts=[Path(clang), HERE / "metal/metal_stdlib"],
        faulty="repeated_operand",
        complaint="redefinition",
    )


def microsoft(tools: Path, pattern: str, library: str) -> Compiler:
    def jobs(path: Path) -> list[Job]:
        model = path.suffixes[-2].lstrip(".")
        return [Job(path.name, ["wine", str(tools / "hlsl.exe"), f"cs_{model}"], path.read_bytes())]

    return Compiler(pattern, jobs, [tools / library, HERE / "hlsl.c"], faulty="too_much_memory", complaint="32768")


def judge_registers(output: str) -> str:
    figures = dict(line.split(": ", 1) for line in output.splitlines() if ": " in line)
    if spills := [f"{name}: {figures[name]}" for name in SPILL_FIGURES if int(figures[name])]:
        raise Refused(f"it spills. {', '.join(spills)}")
    return "{VGPRs:>3} VGPRs, {SGPRs:>3} SGPRs, {Instructions:>5} instructions".format_map(figures)


def radv(tools: Path) -> Compiler:
    driver = next(Path("/usr/lib").glob("*/libvulkan_radeon.so"))
    manifest = f"/usr/share/vulkan/icd.d/radeon_icd.{os.uname().machine}.json"

    def jobs(path: Path) -> list[Job]:
        name = path.name.partition(".")[0]
        command = [str(tools / "radv"), path.with_name(f"{name}.bindings").read_text("ascii")]
        environment = {"VK_ICD_FILENAMES": manifest, "RADV_DEBUG": "nocache"}
        return [
            Job(f"{name} on {family}", command, path.read_bytes(), environment | {"RADV_FORCE_FAMILY": family})
            for family in AMD_FAMILIES
        ]

    return Compiler("*.current.spv", jobs, [driver, HERE / "radv.c"], "too_many_values", "spills", judge_registers)


def run(compiler: Compiler, job: Job) -> str:
    """The job's figures, if the compiler accepts it."""
    done = subprocess.run(job.command, input=job.source, env=os.environ | job.environment, capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace").strip()
    if done.returncode:
        raise Refused(output or f"status {done.returncode}")
    return compiler.judge(output)


def check_refusal(compiler: Compiler, faulty: Path) -> None:
    """Exits unless the newest translation of the compiler's faulty shader is refused for its fault."""
    job = compiler.jobs(max(faulty.glob(compiler.faulty + compiler.pattern)))[0]
    try:
        run(compiler, job)
    except Refused as reasons:
        if compiler.complaint not in str(reasons):
            sys.exit(f"{job.name} was refused for the wrong reason, so the compiler may be broken:\n{reasons}")
    else:
        sys.exit(f"the faulty {job.name} was accepted, so this check proves nothing")


def check_all(compiler: Compiler, variants: Path, accepted: Path) -> None:
    jobs = [job for path in sorted(variants.glob(compiler.pattern)) for job in compiler.jobs(path)]
    if not jobs:
        sys.exit(f"{variants} holds no {compiler.pattern}")
    identity = hashlib.sha256(b"".join(part.read_bytes() for part in [Path(__file__), *compiler.parts])).digest()
    accepted.mkdir(exist_ok=True)
    seconds: dict[str, float] = {}

    def check(job: Job) -> bool:
        record = accepted / hashlib.sha256(identity + repr(job).encode()).hexdigest()
        if not record.exists():
            start = time.monotonic()
            try:
                record.write_text(run(compiler, job), "utf-8")
            except Refused as reasons:
                print(f"FAILED {job.name}\n{reasons}", flush=True)
                return False
            finally:
                seconds[job.name] = time.monotonic() - start
        if figures := record.read_text("utf-8"):
            print(f"{figures}  {job.name}", flush=True)
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(check, jobs)).count(False)
    if seconds:
        slowest = max(seconds, key=seconds.__getitem__)
        print(f"The slowest was {slowest}, in {seconds[slowest]:.1f} s")
    if failures:
        sys.exit(f"{failures} of {len(jobs)} failed")
    print(f"All {len(jobs)} passed: {len(seconds)} compiled now, and the rest are unchanged since they passed")


def main() -> None:
    compilers: dict[str, Callable[[Path], Compiler]] = {
        "metal": lambda _: metal(),
        "fxc": lambda tools: microsoft(tools, "*.5_1.hlsl", "d3dcompiler_47.dll"),
        "dxc": lambda tools: microsoft(tools, "*.6_?.hlsl", "dxcompiler.dll"),
        "radv": radv,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("compiler", choices=compilers)
    parser.add_argument("variants", type=Path, help="the folder of translated variants")
    parser.add_argument("faulty", type=Path, help="the folder of translated faulty shaders")
    parser.add_argument("tools", type=Path, help="the folder of compilers, which also keeps what they accepted")
    args = parser.parse_args()
    compiler = compilers[args.compiler](args.tools)
    check_refusal(compiler, args.faulty)
    check_all(compiler, args.variants, args.tools / "accepted")


if __name__ == "__main__":
    main()
