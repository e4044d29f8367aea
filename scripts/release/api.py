#!/usr/bin/env python3
"""Lists what a program may rely on in an API listing, one fact a line.

The listing, which scripts/public_api.py writes, has a whole struct, enum or trait on a line, so that line changes
when it gains a member. Here each member is a fact of its own, and harmless growth only adds lines.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path


def normalise(line: str, item: str) -> str:
    """Removes what may change without any program noticing: layout, and the spelling of a type."""
    line = re.sub(r"\bSelf\b", item.rpartition("::")[2], line)
    line = line.replace(", Error>", ">").replace("( ", "(")
    return re.sub(r",? \)", ")", line)


def split_members(body: str) -> Iterator[str]:
    """Splits at the commas that no bracket encloses."""
    depth, start = 0, 0
    for match in re.finditer(r"->|[][<>(){},]", body + ","):
        depth += (match[0] in "[<({") - (match[0] in "]>)}")
        if match[0] == "," and depth == 0:
            if member := body[start : match.start()].strip():
                yield member
            start = match.end()


def function_facts(signature: str) -> Iterator[str]:
    unnamed = re.sub(r"(?:(?<=\()|(?<=, ))(mut )?[a-z_]\w*: ", "", signature)
    yield unnamed
    if "const fn" in unnamed:
        yield unnamed.replace("const fn", "fn")


def trait_facts(head: str, body: str) -> Iterator[str]:
    yield head
    required = []
    members = re.sub(r"// (Required|Provided) (methods?|associated \w+)", "", body)
    for signature, ending in re.findall(r"\s*(.+?)\s*(;(?! [^]\[]*])|\{ \.\.\. })", members):
        fact = next(function_facts(signature))
        yield fact
        if ending == ";":
            required.append(fact)
    # A further required member would break every implementation.
    yield f"requires only {sorted(required)}"


def type_facts(head: str, body: str) -> Iterator[str]:
    is_open = "#[non_exhaustive]" in head or "/* private field" in body
    members = list(split_members(re.sub(r"/\*.*?\*/", "", body)))
    yield head.replace("#[non_exhaustive]", "")
    yield from members
    if "enum " in head and all(member.isidentifier() for member in members):
        # Such an enum can be cast to its number.
        yield from (f"{member} = {number}" for number, member in enumerate(members))
    if not is_open:
        # Programs may build it, or match on it, by naming every member.
        yield f"has only {members}"


def line_facts(line: str) -> Iterator[str]:
    if declared := re.fullmatch(r"([^{]*\bpub (struct|enum|trait) [^{]*) \{(.*)}", line):
        head, kind, body = declared.groups()
        yield from (trait_facts if kind == "trait" else type_facts)(head, body)
    elif opaque := re.fullmatch(r"(pub struct [^(]*)\(/\* private fields \*/\);", line):
        yield opaque[1]
    elif re.match(r"pub (\w+ )*fn ", line):
        yield from function_facts(line)
    elif line.startswith("pub const "):
        yield line.partition(" = ")[0].rstrip(";")
    elif not re.search(r" !\w+ for ", line):
        yield line


def facts(listing: str) -> set[str]:
    found, item = set(), ""
    for line in listing.splitlines():
        if line.startswith(" "):
            found |= {f"{item}: {fact}" for fact in line_facts(normalise(line.strip(), item))}
        else:
            item = line
            found.add(item)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("listing", type=Path)
    print(*sorted(facts(parser.parse_args().listing.read_text("utf-8"))), sep="\n")


if __name__ == "__main__":
    main()
