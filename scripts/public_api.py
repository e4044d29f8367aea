#!/usr/bin/env python3
"""Prints the public API of the `mvflow` crate, one item a line, from rustdoc's pages.

    cargo doc -p mvflow --no-deps --all-features
    scripts/public_api.py target/doc/mvflow > crates/mvflow/public-api.txt

The pages are read, and not rustdoc's JSON, because only they show the items that `mvflow`
re-exports from its other crates, and because a stable compiler writes them.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup, Tag

PROMISED_AUTO_TRAITS = re.compile(r"\b(Send|Sync) for\b")


def text(tag: Tag) -> str:
    for toggle in tag.select("summary"):
        toggle.decompose()
    return " ".join(tag.get_text().replace("where", " where").replace("ⓘ", "").split())


def lines(page: BeautifulSoup) -> Iterator[str]:
    yield from map(text, page.select("pre.item-decl"))
    yield from map(text, page.select("#implementations-list h4.code-header"))
    implemented = page.select("#trait-implementations-list h3, #implementors-list h3")
    foreign = page.select("#foreign-impls ~ details h3, #foreign-impls ~ section h3")
    yield from sorted({text(header) for header in [*implemented, *foreign]})
    yield from sorted(filter(PROMISED_AUTO_TRAITS.search, map(text, page.select("#synthetic-implementations-list h3"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path, help="rustdoc's folder for the crate")
    root: Path = parser.parse_args().pages
    index = BeautifulSoup((root / "all.html").read_text(encoding="utf-8"), "html.parser")
    for link in sorted(index.select("ul.all-items a"), key=text):
        print(f"mvflow::{text(link)}")
        page = (root / str(link["href"])).read_text(encoding="utf-8")
        for line in lines(BeautifulSoup(page, "html.parser")):
            print(f"    {line}")


if __name__ == "__main__":
    main()
