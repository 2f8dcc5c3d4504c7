"""Writes reference.md from the declared options and the API's docstrings: `make reference`."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin

from cyclopts import App

import gramlet
from gramlet.cli import COMMANDS
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.runs.options import Options, Running
from gramlet.runtime.schema import options_of

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference

<!-- Written by generate_reference.py. Change the declarations, then run `make reference`. -->

Results go to standard output; progress, warnings and errors go to standard error. The exit status
is 0 for success, 1 for an error and 130 after Ctrl-C. An option that has no effect is refused
by name. `GRAMMAR` is a file (`.ag`, `.lt`, `.npz`) or a [library name](language.md#the-library),
`CORPUS` and `TEXT` are a file, `-` or a [corpus's name](corpora.md), and `DIR` is a
[model](models.md).
"""
PYTHON = """## Python

Names load on first use. Bad input raises `GramletError`, and what the command line prints as a
warning is a Python warning. As a corpus, a string is a path or a corpus's name, and any other
iterable or a data frame gives the lines themselves. A model can stand wherever its folder can.
[CCG](ccg.md) has the names in `gramlet.ccg`.

`fit` takes the options of [`run`](#gramlet-run) with underscores, as in `burn_in=200`,
`relabel=False` and `set={"vowels": "aeiou"}`; `resume` takes those of its command. These have
other names, or only Python has them:
"""
SHARED = ("Reading the text", "Running")  # groups that are listed once, at the end
CLASSES = {
    "Any model": (
        "gramlet.runtime.runs.model:Model",
        "segmentation votes scores test_scores words rules trace grammar options record "
        "path finished save",
    ),
    "A model of raw text": (
        "gramlet.runtime.learners.segmenter:Segmenter",
        "segment segmentations segment_words boundaries log_probability doubts",
    ),
    "A model of an adaptor grammar": (
        "gramlet.runtime.learners.adaptor.model:AdaptorModel",
        "lexicon trees parse parses generate random_trees",
    ),
    "Tree": ("gramlet:Tree", "units spans only brackets py_cfg json svg"),
    "Experiment": ("gramlet:Experiment", "finished rows tables text compare"),
}


def table(heading: str, rows: list[tuple[str, str]]) -> str:
    lines = (f"| `{name}` | {' '.join(text.split())} |" for name, text in rows)
    escaped = (re.sub(r"(?<=\S)\|(?=\S)", r"\\|", line) for line in lines)
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *escaped, ""])


def commands() -> dict[str, App]:
    found = {}
    for name in COMMANDS:
        command = resolve_name(f"gramlet.cli.{name}:command")
        if isinstance(command, App):
            found |= {f"{name} {part}": command[part] for part in command if part[0] != "-"}
        else:
            found[name] = App(default_command=command)
    return found


def described(argument: Any) -> tuple[str, str]:
    kinds = (argument.hint, *get_args(argument.hint))
    choices = [get_args(kind) for kind in kinds if get_origin(kind) is Literal]
    text = argument.parameter.help or ""
    if choices and not all(choice in text for choice in choices[0]):
        text += f" One of {', '.join(choices[0])}."
    return ", ".join(argument.names), text


def command_line() -> list[str]:
    parts, shared = [], {title: {} for title in SHARED}
    for name, app in commands().items():
        own, also = [], {}
        for argument in app.assemble_argument_collection(parse_docstring=True):
            group = next((getattr(each, "name", each) for each in argument.parameter.group), "")
            declared = argument.field_info.name in (*options_of(Reading), *options_of(Running))
            if group in SHARED and declared and name != "experiment":
                also[group] = shared[group].setdefault(*described(argument))
            else:
                own.append(described(argument))
        summary = summary_of(app.default_command)
        links = (f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in also)
        more = f" It also takes the options for {' and '.join(links)}." if also else ""
        parts += [f"## gramlet {name}\n\n{summary}{more}\n", *[table("Argument", own)] * bool(own)]
    return parts + [f"## {key}\n\n{table('Option', [*shared[key].items()])}" for key in SHARED]


def summary_of(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


def member(name: str, thing: Any) -> tuple[str, str]:
    if inspect.isfunction(thing):
        own = (each for each in inspect.signature(thing).parameters.values() if each.name != "self")
        plain = inspect.Signature([each.replace(annotation=each.empty) for each in own])
        return f"{name}{plain}", summary_of(thing)
    fields = getattr(thing, "_fields", None) or getattr(thing, "__dataclass_fields__", ())
    listed = (
        f" Fields: {', '.join(f'`{field}`' for field in fields)}." if 0 < len(fields) < 11 else ""
    )
    summary = summary_of(thing)
    return name, ("" if summary.startswith(f"{name}(") else summary) + listed


def python() -> list[str]:
    declared = (*options_of(Options).values(), *options_of(Running).values())
    renamed = [
        (each.name, f"`{each.flag}`" if each.flags else each.help)
        for each in declared
        if each.flag != f"--{each.name.replace('_', '-')}"
    ]
    names = [member(name, getattr(gramlet, name)) for name in gramlet.__all__]
    parts = [PYTHON, table("Option", renamed), table("In gramlet", names)]
    for title, (home, listed) in CLASSES.items():
        owner = resolve_name(home)
        rows = [member(name, getattr(owner, name)) for name in listed.split()]
        parts.append(f"### {title}\n\n{table('Name', rows)}")
    return parts


def page() -> str:
    return "\n".join([INTRODUCTION, *command_line(), *python()])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
