"""Runs the examples of the README and of docs/, page by page in an empty folder.

A `console` block runs its `$ ` commands; the lines under a command must appear in its output
(`...` stands for anything), and it must succeed unless they include an error. `python` blocks share
one namespace. A block with `title="NAME"` is saved as that file, and any other `ag` block must
parse. `sh` blocks are for what needs a network, real corpora or hours, and do not run.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *expected = example.splitlines()
        done = subprocess.run(
            command,
            shell=True,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PATH": path},
        )
        fails = any("error" in line for line in expected)
        assert "Traceback" not in done.stdout, done.stdout
        assert fails or done.returncode == 0, f"{command}\n{done.stdout}"
        output = " ".join(done.stdout.split())
        for line in expected:
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            assert re.search(pattern, output), f"{command}\nlacks {line!r}:\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block)
        elif language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "ag":
            Path("example.ag").write_text(block, encoding="utf-8")
            run_console("$ gramlet fmt example.ag")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_up_to_date():
    generator = runpy.run_path(str(ROOT / "docs/generate_reference.py"))
    assert generator["page"]() == generator["PAGE"].read_text(encoding="utf-8"), "make reference"
