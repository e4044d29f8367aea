"""Edits of the release's own listing: those that would break a program lose a fact, and the others lose none."""

import unittest
from pathlib import Path

from api import facts

RELEASED = (Path(__file__).resolve().parents[2] / "tests/release/public-api.txt").read_text("utf-8")
SEARCH = "fn search(&self, request: &SearchRequest<'_>) -> Result<BlockField, Error>;"

HARMLESS = {
    "a field of an open struct": ("pub cut_correlation: f32,", "pub cut_correlation: f32, pub more: Vec<(u8, u8)>,"),
    "private fields of an open struct": ("pub baseline: bool, }", "pub baseline: bool, /* private fields */ }"),
    "a last variant": ("B8, B16, }", "B8, B16, B32, }"),
    "a variant with fields": ("DeviceLost(String),", "DeviceLost(String), Late { by: u32, of: u32, },"),
    "a provided method": (SEARCH, SEARCH + " // Provided method fn name(&self) -> [u8; 4] { ... }"),
    "a parameter's name": ("vector_at(&self, x: u32, y: u32)", "vector_at( &self, column: u32, row: u32, )"),
    "a function made const": ("pub fn is_full", "pub const fn is_full"),
    "private fields rearranged": ("Context(/* private fields */);", "Context { /* private fields */ }"),
    "a new auto trait": ("!Sync for Stream", "Sync for Stream"),
}

BREAKING = {
    "a field removed": ("pub cut_correlation: f32,", ""),
    "a field's type": ("pub points: usize", "pub points: u32"),
    "a field of a closed struct": ("pub width: u32, pub height: u32,", "pub width: u32, pub height: u32, pub z: u32,"),
    "a closed struct opened": ("pub struct Size", "#[non_exhaustive]pub struct Size"),
    "a variant renamed": ("Replicate, Wrap,", "Repeat, Wrap,"),
    "variants renumbered": ("{ B4, B8,", "{ B2, B4, B8,"),
    "a field of a variant": ("FrameSize { size: Size, }", "FrameSize { size: Size, most: Size, }"),
    "a required method": (SEARCH, SEARCH + " fn name(&self) -> String;"),
    "a parameter added": ("vector_at(&self, x: u32, y: u32)", "vector_at(&self, x: u32, y: u32, z: u32)"),
    "a function no longer const": ("pub const fn side", "pub fn side"),
    "a trait no longer implemented": ("    impl Copy for TrackSettings\n", ""),
    "an item moved": ("mvflow::gpu::TrackPlan\n", "mvflow::TrackPlan\n"),
    "a constant removed": ("    pub const MAX_GRID: u32 = 64\n", ""),
}


class Edits(unittest.TestCase):
    def lost(self, old: str, new: str) -> set[str]:
        self.assertIn(old, RELEASED)
        return facts(RELEASED) - facts(RELEASED.replace(old, new))

    def test_harmless_edits_lose_nothing(self) -> None:
        for name, edit in HARMLESS.items():
            with self.subTest(name):
                self.assertEqual(self.lost(*edit), set())

    def test_breaking_edits_lose_a_fact(self) -> None:
        for name, edit in BREAKING.items():
            with self.subTest(name):
                self.assertTrue(self.lost(*edit))
