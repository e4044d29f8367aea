name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    name: ${{ matrix.adapter }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { adapter: lavapipe, os: ubuntu-24.04, backend: vulkan }
          - { adapter: WARP, os: windows-2025, backend: dx12 }
          - { adapter: Metal, os: macos-15, backend: metal }
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
      WGPU_DX12_COMPILER: fxc
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Windows'
        run: choco install --no-progress ffmpeg
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - run: scripts/test.sh
        shell: bash
      - if: runner.os == 'Linux'
        run: scripts/check-release.sh && scripts/check-shaders.sh metal
      - if: failure()
        run: cargo run -p mvflow-cli -- selftest --backend wgpu
