"""Runs the shell blocks of guides, each guide in a temporary folder of its own.

That folder starts with copies of `configs`, `datasets` and `examples`. Three comments in a guide
speak to this runner, and readers do not see them:

    <!-- prints: TEXT -->    after a block: its output must contain TEXT
    <!-- needs: PREFIX -->   before a block: it uses an installed descent, so it needs --prefix
    <!-- quotes: FOLDER -->  before a block of any language: a file in FOLDER must contain it
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^(?P<needs><!-- needs: PREFIX -->\n)?```sh\n(?P<code>.*?)^```\n"
    r"(?P<prints>(?:<!-- prints: [^\n]* -->\n)*)",
    re.DOTALL | re.MULTILINE,
)
QUOTE = re.compile(r"^<!-- quotes: (\S+) -->\n```\w+\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def check_quotes(guide: Path) -> None:
    for folder, code in QUOTE.findall(guide.read_text(encoding="utf-8")):
        files = (file for file in (ROOT / folder).iterdir() if file.is_file())
        if not any(code in file.read_text(encoding="utf-8") for file in files):
            sys.exit(f"{guide}: no file in {folder} holds:\n{code}")


def follow(guide: Path, trainer: Path, prefix: Path | None, folder: Path) -> None:
    for name in ("configs", "datasets", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    environment = os.environ | {
        "PATH": f"{trainer.parent}{os.pathsep}{os.environ['PATH']}",
        "PREFIX": str(prefix or ""),
    }
    text = guide.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        if block["needs"] and prefix is None:
            continue
        done = subprocess.run(
            ["bash", "-euc", block["code"]],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        line = text.count("\n", 0, block.start("code")) + 1
        print(f"--- {guide.name}:{line}\n{done.stdout}", flush=True)
        if done.returncode != 0:
            sys.exit(f"{guide}:{line}: the block ended with status {done.returncode}")
        for wanted in re.findall(r"<!-- prints: (.*) -->", block["prints"]):
            if wanted not in done.stdout:
                sys.exit(f"{guide}:{line}: the block did not print {wanted!r}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trainer", type=Path, help="the built command")
    parser.add_argument("guides", type=Path, nargs="+", help="pages of docs/guides")
    parser.add_argument("--prefix", type=Path, help="where descent is installed")
    arguments = parser.parse_args()
    prefix = arguments.prefix and arguments.prefix.resolve()
    for guide in arguments.guides:
        check_quotes(guide)
        with tempfile.TemporaryDirectory() as folder:
            follow(guide, arguments.trainer.resolve(), prefix, Path(folder))


if __name__ == "__main__":
    main()
