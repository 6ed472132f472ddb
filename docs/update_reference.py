"""Rewrites coinstr.1, and the help texts in commands.md, from a built coinstr's --help."""

import argparse
import difflib
import pathlib
import re
import subprocess
import sys

DOCS = pathlib.Path(__file__).resolve().parent
GENERATED = re.compile(r"(?<=^\.SH COMMANDS\n).*?(?=^\.SH )", re.M | re.S)


def read_help(coinstr: str, *command: str) -> str:
    text = subprocess.check_output([coinstr, *command, "--help"], encoding="utf-8")
    text = re.sub(r"Help Options:\n(.+\n)+\n", "", text)
    return text.replace("Application Options:", "Options:").strip()


def read_commands(coinstr: str) -> dict[str, str]:
    listing = read_help(coinstr).split("Commands:\n")[1].split("\n\n")[0]
    return {name: read_help(coinstr, name) for name in re.findall(r"^  (\S+)", listing, re.M)}


def roff(text: str) -> str:
    for plain, escape in ("\\", r"\e"), ("-", r"\-"), ("…", "..."), ("'", r"\(aq"):
        text = text.replace(plain, escape)
    text = re.sub(r"[^\0-\x7f]", lambda match: rf"\[u{ord(match[0]):04X}]", text)
    return re.sub(r"^\.", r"\\&.", text, flags=re.M)


def man_paragraph(paragraph: str) -> str:
    title, *rest = paragraph.split("\n")
    lines = [roff(line.strip()) for line in rest]
    if title == "Usage:":
        return f'.SS "{lines[0]}"'
    if title == "Options:":
        return "\n".join(".TP\n\\fB" + re.sub(r"  +", r"\\fR\n", line, count=1) for line in lines)
    if title == "Examples:":
        return "\n".join([".PP", ".EX", *lines, ".EE"])
    return f".PP\n{roff(paragraph)}"


def update_man_page(page: str, commands: dict[str, str]) -> str:
    body = "".join(man_paragraph(paragraph) + "\n"
                   for text in commands.values() for paragraph in text.split("\n\n"))
    return GENERATED.sub(lambda _: body, page)


def update_markdown(page: str, commands: dict[str, str]) -> str:
    """Each command's section opens with its help. A new command gets a section at the end."""
    for name, text in commands.items():
        section = f"## {name}\n\n```text\n{text}\n```\n"
        old = re.search(rf"^## {name}\n\n```text\n.*?^```\n", page, re.M | re.S)
        page = page.replace(old[0], section) if old else f"{page}\n{section}"
    return page


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coinstr", help="the command, such as build-19/bin/coinstr")
    parser.add_argument("--check", action="store_true", help="show what differs; change nothing")
    options = parser.parse_args()
    commands = read_commands(options.coinstr)
    status = 0
    for name, update in ("coinstr.1", update_man_page), ("commands.md", update_markdown):
        old = (DOCS / name).read_text(encoding="utf-8")
        new = update(old, commands)
        if not options.check:
            (DOCS / name).write_text(new, encoding="utf-8")
        elif new != old:
            print(*difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm=""), sep="\n")
            print(f"docs/{name} is out of date. Run: python3 {sys.argv[0]} {options.coinstr}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
