"""The syntax tree. Every node has a span, which takes no part in comparisons."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gramlet.dsl.diagnostics import NOWHERE, Span


@dataclass
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)


# Values


@dataclass
class Name(Node):
    """A symbol, a param or a loop variable. It may hold indices, as `Colloc<n-1>` does."""

    text: str


@dataclass
class String(Node):
    text: str


@dataclass
class Number(Node):
    value: float


@dataclass
class Offset(Node):
    """`n + 1`"""

    name: Name
    amount: float


@dataclass
class List(Node):
    items: tuple["Value", ...]


@dataclass
class Range(Node):
    first: "Value"
    last: "Value"


@dataclass
class ClassName(Node):
    """`unicode.digits`"""

    text: str


Value = Name | String | Number | Offset | List | Range | ClassName

# Right-hand sides


@dataclass
class Alternative(Node):
    items: tuple["Item", ...]
    weight: Value | None = None


@dataclass
class Group(Node):
    """Alternatives in parentheses."""

    alternatives: tuple[Alternative, ...]


@dataclass
class AnyUnit(Node):
    """`any of MEMBERS except EXCLUDED`"""

    members: tuple[Value, ...] = ()
    excluded: tuple[Value, ...] = ()


@dataclass
class Postfix(Node):
    item: "Item"
    operator: str  # ? + *


@dataclass
class Counted(Node):
    """`X{least,most}`; `X{2}` has both the same, and `X{2,}` no `most`."""

    item: "Item"
    least: Value
    most: Value | None


Item = Name | String | Group | AnyUnit | Postfix | Counted


@dataclass
class Setting(Node):
    """`discount=0` or, with a prior, `discount ~ beta(1, 1)`."""

    name: Name
    values: tuple[Value, ...]
    prior: Name | None = None


# Statements


@dataclass
class Rule(Node):
    parent: Name
    alternatives: tuple[Alternative, ...]
    adapted: bool = False
    settings: tuple[Setting, ...] = ()


@dataclass
class Param(Node):
    name: Name
    value: Value


@dataclass
class Committee(Param):
    """A param whose values the chains take in turn."""


@dataclass
class Threshold(Node):
    value: Value


@dataclass
class Refuse(Node):
    """`refuse script.Han "why"`"""

    classes: tuple[ClassName, ...]
    reason: String


@dataclass
class Import(Node):
    file: String


@dataclass
class Block(Node):
    variable: Name
    values: Value
    body: tuple["Statement", ...]


@dataclass
class Loop(Block):
    """`for n in 1..3 { ... }`"""


@dataclass
class Condition(Block):
    """`if n in [1, 2] { ... }`"""


@dataclass
class Start(Node):
    """Outside CCG, the category is an atomic one, which names a symbol."""

    category: "Category"


@dataclass
class Segment(Node):
    symbols: tuple[Name, ...]


@dataclass
class Fixed(Node):
    items: tuple[Item, ...]


@dataclass
class Marks(Node):
    values: tuple[Value, ...]


@dataclass
class Edges(Node):
    left: Name | String
    right: Name | String


@dataclass
class Units(Node):
    kind: Name


@dataclass
class TestLine(Node):
    """`test accepts "..."`; in an inventory, with the meaning after a colon."""

    verdict: Name
    text: Name | String
    meaning: "Term | None" = None


@dataclass
class Broken(Node):
    """A statement that did not parse. What it may have defined is not reported as missing."""

    names: tuple[str, ...]


# CCG


@dataclass
class FunctionType(Node):
    """`e -> t`"""

    argument: "SemanticType"
    result: "SemanticType"


@dataclass
class AtomicCategory(Node):
    """The name of a variable, here or among the features, may begin with `?`."""

    name: Name
    features: tuple[Name | String, ...] = ()


@dataclass
class Functor(Node):
    result: "Category"
    slash: str
    argument: "Category"


@dataclass
class Lambda(Node):
    variables: tuple[Name, ...]
    body: "Term"


@dataclass
class Call(Node):
    function: "Term"
    arguments: tuple["Term", ...]


SemanticType = Name | FunctionType
Category = AtomicCategory | Functor
Term = Name | String | Lambda | Call  # a string is a constant that is no name, such as "a+b"


@dataclass
class Atom(Node):
    name: Name
    semantic_type: SemanticType


@dataclass
class Restriction(Node):
    """`for f in cases`, or `for f except cases`"""

    variable: Name
    values: Value
    excludes: bool = False


@dataclass
class LexicalType(Node):
    name: Name
    category: Category
    term: Term
    restrictions: tuple[Restriction, ...] = ()


@dataclass
class Entry(Node):
    form: Name | String
    category: Category
    term: Term
    bound: bool = False  # written `affix`


@dataclass
class Syllables(Node):
    """`syllables vowels "aeiou" onset 1`: any names, each with a value."""

    options: tuple[tuple[Name, Value], ...]


@dataclass
class Spelling(Node):
    alternatives: tuple[Alternative, ...]


@dataclass
class Combinator(Node):
    """`>B`, or `>T NP`"""

    name: str
    category: Category | None = None


@dataclass
class Combinators(Node):
    rules: tuple[Combinator, ...]


@dataclass
class Trait(Node):
    """A statement about some lexical types."""

    types: tuple[Name, ...]


@dataclass
class Silent(Trait):
    """`silent number`"""


@dataclass
class Unknown(Trait):
    """`unknown stem`"""


@dataclass
class Sounds(Trait):
    """`sounds of suffix = [letter, vowel]`"""

    sounds: Value


@dataclass
class Cache(Trait):
    """`cache forms of stem (discount=0)`, or `cache core of stem none`"""

    level: Name
    settings: tuple[Setting, ...] = ()
    absent: Name | None = None


@dataclass
class Meanings(Node):
    value: Value


@dataclass
class Neighbours(Node):
    value: Value


@dataclass
class Reads(Node):
    kind: Name


ModelStatement = Trait | Meanings | Neighbours | Reads
CcgStatement = Atom | LexicalType | Entry | Syllables | Spelling | Combinators | ModelStatement
Declaration = (
    Param | Import | Start | Segment | Fixed | Marks | Edges | Units | Threshold | Refuse | TestLine
)
Statement = Rule | Block | Declaration | CcgStatement | Broken


def parts(node: Node) -> tuple[object, ...]:
    return tuple(part for name, part in vars(node).items() if name != "span")


def walk(tree: object) -> Iterator[Node]:
    """The nodes in and under a node or a tuple of nodes, parents first."""
    if isinstance(tree, Node):
        yield tree
        tree = parts(tree)
    if isinstance(tree, tuple):
        for part in tree:
            yield from walk(part)


def names(tree: object) -> Iterator[str]:
    return (node.text for node in walk(tree) if isinstance(node, Name))
