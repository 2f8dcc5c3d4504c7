"""Times the language's commands, whole process: `python tests/benchmarks/language.py`.

Each figure is the least CPU time (user and system) of three runs.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RULES = 30_000
REPEATS = 3


def write_grammars(folder):
    count = RULES // 3
    chain = [f"S -> {' | '.join(f'A{n}' for n in range(100))}"]
    for n in range(count):
        below = f"A{n + 100}" if n + 100 < count else "any"
        chain += [f'@A{n} -> "w{n}" {below} [2]', f'A{n} -> {below} "x" {below}', f'A{n} -> "y{n}"']
    texts = {
        "symbols.ag": "\n".join(chain),
        "lexicon.ag": "S -> Word+\n" + "".join(f'@Word -> "w{n}"\n' for n in range(RULES)),
        "family.ag": f'for n in 1..{count} {{\nS -> A<n>\n@A<n> -> "a" any | "b"\n}}',
        "lexicon.lt": "1 1 S --> W S\n1 1 S --> W\n"
        + "".join(f"W --> w {n}\n" for n in range(RULES)),
        "alternatives.ag": 'S -> ("a" | "b"){1,40}',
        "loops.ag": 'for m in 1..9999 { for n in 1..9999 { A<m>_<n> -> "a" } }',
        "size.ag": 'for n in 1..49000 { A<n> -> B? C? D? "a" }',
        "depth.ag": "S -> " + "(" * 100_000,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)


def cpu_seconds(arguments, folder):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    done = subprocess.run(
        [sys.executable, "-m", "gramlet", *arguments], cwd=folder, capture_output=True
    )
    return spent() - before, done.returncode


def main():
    commands = [
        *(f"check {name}" for name in ("unigram", "function-words", "turkish-nouns")),
        *(f"compile {name}" for name in ("symbols.ag", "lexicon.ag", "family.ag", "lexicon.lt")),
        *("check symbols.npz", "fmt --check symbols.ag", "compile lexicon.lt --emit ag"),
        "test function-words",
        *(f"check {name}.ag" for name in ("alternatives", "loops", "size", "depth")),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_grammars(Path(scratch))
        for command in commands:
            seconds, status = min(cpu_seconds(command.split(), scratch) for _ in range(REPEATS))
            print(f"{seconds:6.2f} s  gramlet {command}{'  (exit 1)' * status}", flush=True)


if __name__ == "__main__":
    main()
