"""Names a run's folder after all that decides its result, so that a kept run is never stale."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np

from gramlet.runtime.data import catalogue
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.storage import grammar_to_arrays
from gramlet.runtime.runs.archives import sha256
from gramlet.runtime.studies.plan import Setting


def folder_name(options: Setting, digests: dict[str, str]) -> str:
    """`digests` stand for the options that name files: moving a file changes nothing."""
    deciding = {name: value for name, value in (options | digests).items() if name != "name"}
    if deciding.get("prefix") == "all":
        del deciding["prefix"]
    digest = hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()
    stem = re.sub(r"[^\w-]+", "-", Path(options["grammar"]).stem)[:40].strip("-")
    return f"{stem or 'run'}-{digest[:12]}"


def grammar_digest(grammar: Grammar | Inventory) -> str:
    """Of what it compiles to: imports and params count, and comments do not."""
    arrays = {
        name: np.asarray(array).tolist() for name, array in grammar_to_arrays(grammar).items()
    }
    return hashlib.sha256(json.dumps(arrays, sort_keys=True).encode()).hexdigest()


def corpus_digest(name: str) -> str:
    path = Path(name) if name == "-" else catalogue.locate(name)
    if path.is_dir():
        return ",".join(sha256(file) for file in sorted(path.rglob("*.cha")))
    if not path.is_file():
        raise GramletError(f"{name}: an experiment reads its corpus many times, so it needs a file")
    return sha256(path)
