#!/usr/bin/env python3
"""Checks mvflow in headless Chromium's WebGPU.

browser.py compile FOLDER    makes a pipeline of every .wgsl file in FOLDER
browser.py run FOLDER        runs tests/web, as wasm-bindgen wrote it to FOLDER
"""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

# WebGPU needs a secure origin. No request leaves the browser: all are answered from FOLDER.
ORIGIN = "https://mvflow.invalid"
FLAGS = [
    "--enable-unsafe-webgpu",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

COMPILE = """async (code) => {
    globalThis.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
    const module = device.createShaderModule({code});
    const {messages} = await module.getCompilationInfo();
    const faults = messages.map((m) => `${m.lineNum}:${m.linePos}: ${m.type}: ${m.message}`);
    if (!faults.length) {
        await device.createComputePipelineAsync({layout: "auto", compute: {module}})
            .catch((error) => faults.push(error.message));
    }
    return faults;
}"""

RUN = """async () => {
    const module = await import("./mvflow_web_check.js");
    await module.default();
    return await module.check();
}"""

DIVERGENT_BARRIER = """@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) lane: u32) { if lane == 0u { return; } workgroupBarrier(); }"""


def compile_all(page: Page, folder: Path) -> None:
    if not page.evaluate(COMPILE, DIVERGENT_BARRIER):
        sys.exit("Chromium accepted a barrier in non-uniform control flow, so it proves nothing")
    shaders = sorted(folder.glob("*.wgsl"))
    if not shaders:
        sys.exit(f"{folder} holds no .wgsl file")
    faults = [f"{path.name}:{fault}" for path in shaders for fault in page.evaluate(COMPILE, path.read_text("utf-8"))]
    if faults:
        sys.exit("\n".join(faults))
    print(f"Chromium compiled all {len(shaders)} variants")


def run(page: Page) -> None:
    # A browser reports the device's errors only to its console.
    complaints: list[str] = []
    page.on("console", lambda line: complaints.append(line.text) if line.type in ("error", "warning") else None)
    print(page.evaluate(RUN))
    if complaints:
        sys.exit("\n".join(complaints))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["compile", "run"])
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        page.route("**/*", lambda route: route.fulfill(body="", content_type="text/html"))
        page.route("**/*.{js,wasm}", lambda route: route.fulfill(path=args.folder / Path(route.request.url).name))
        page.goto(ORIGIN)
        if args.job == "compile":
            compile_all(page, args.folder)
        else:
            run(page)


if __name__ == "__main__":
    main()
