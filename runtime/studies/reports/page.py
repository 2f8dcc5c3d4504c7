"""Fills the templates. Text is escaped by default, and the page may load nothing from anywhere."""

import base64
import hashlib
import re
from collections.abc import Collection, Mapping
from importlib.metadata import version
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2

from gramlet.runtime.studies.record import shown

_TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, contents: Mapping[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    style, script = ((_TEMPLATES / f"report.{kind}").read_text("utf-8") for kind in ("css", "js"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(
        contents, style=style, script=script, script_hash=script_hash, version=version("gramlet")
    )


def file_name(name: object) -> str:
    """Pages get passed on, and need not tell where their author keeps files."""
    return PureWindowsPath(str(name)).name  # it splits at both kinds of slash


def short_names(paths: Collection[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    parts = {path: PureWindowsPath(path.removeprefix("@")).parts for path in paths}

    def shortest(path: str) -> str:
        own, others = parts[path], set(parts.values()) - {parts[path]}
        sizes = (n for n in count(1) if all(other[-n:] != own[-n:] for other in others))
        return "@" * path.startswith("@") + "/".join(own[-next(sizes) :])

    # A grammar may be given as its text, and that is no path.
    return {path: shortest(path) for path in paths if not re.search(r"->|\n|<", path)}


def run_title(manifest: Mapping[str, Any]) -> str:
    inputs = manifest.get("inputs") or {}
    grammar, corpus = (inputs.get(kind, {}).get("name") for kind in ("grammar", "corpus"))
    return f"{file_name(grammar or 'A grammar')} on {file_name(corpus or 'a corpus')}"


def provenance(manifest: Mapping[str, Any]) -> dict[str, str]:
    settings = {**manifest["settings"], **manifest.get("reading", {})}
    settings |= {f"set.{name}": value for name, value in (settings.pop("set", None) or {}).items()}
    settings.pop("automatic", None)
    facts = {name: text for name, value in settings.items() if (text := shown(value))}
    facts |= {name: f"@{file_name(text[1:])}" for name, text in facts.items() if text[0] == "@"}
    for kind, read in (manifest.get("inputs") or {}).items():
        if read.get("sha256"):
            facts[f"{kind} hash"] = read["sha256"][:16]
    return facts | manifest.get("versions", {})
