"""Lists the packages: setuptools cannot discover them across several mapped folders."""

from pathlib import Path

from setuptools import setup

FOLDERS = ["gramlet", "dsl", "runtime", "grammars", "data"]

setup(
    packages=sorted(
        {
            "gramlet." * (folder != "gramlet") + ".".join(marker.parent.parts)
            for folder in FOLDERS
            for marker in Path(folder).rglob("__init__.py")
        }
    )
)
