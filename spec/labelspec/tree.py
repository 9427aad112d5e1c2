"""The decision tree: what one is, what it predicts and how it reads."""

import math
from collections.abc import Sequence

from attrs import field

from labelspec.escaping import plain
from labelspec.fields import Floats, must_be, require, whole
from labelspec.records import record

TOLERANCE = 1e-9
"""A split replaces the best so far only when it costs less by more than this."""

_a_number = must_be(
    "a finite number", lambda value: isinstance(value, int | float) and math.isfinite(value)
)
_a_node = must_be("a Leaf or a Branch", lambda node: isinstance(node, Leaf | Branch))


@record
class TreeSettings:
    """How far a tree may grow.

    A node of n rows costs n times its Gini impurity (for a numeric target, its squared error, in
    units of the target's variance). Each split is the cheapest there is. Ties go to the earliest
    column, then to the lowest threshold.
    """

    depth: int = field(default=3, validator=whole(0))
    """Levels of splits. At 0 the tree is the baseline: it predicts the commonest class."""

    min_size: int = field(default=12, validator=whole(1))
    """A node with fewer rows is not split. Its children may be of any size."""


@record
class Leaf:
    """The end of a path."""

    value: int | float = field(validator=_a_number)
    """Its rows' commonest class, the lowest on a tie; for a numeric target, their mean."""


@record
class Branch:
    """A question about one column. Its two sides differ, or it would not be worth asking."""

    column: int = field(validator=whole(0))
    """The position of the column asked about."""

    threshold: float = field(validator=_a_number)
    """A value that occurs in the column: the lowest on the right side, not a midpoint."""

    left: "Node" = field(validator=_a_node)
    """Where rows below the threshold go."""

    right: "Node" = field(validator=_a_node)
    """Where rows at or above the threshold go."""

    def __attrs_post_init__(self) -> None:
        require(self.left != self.right, "Branch.right", "different from its left", self.right)


Node = Leaf | Branch


def decide(node: Node, row: Floats) -> int | float:
    """What the tree predicts for one row."""
    while isinstance(node, Branch):
        node = node.left if row[node.column] < node.threshold else node.right
    return node.value


def questions(root: Node) -> tuple[object, ...]:
    """The tree flattened: each branch's column and threshold, and each leaf, in order."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, Branch):
            nodes += node.left, node.right
    return tuple(
        node if isinstance(node, Leaf) else (node.column, node.threshold) for node in nodes
    )


class Statement(str):
    """The name of a 0/1 column that says whether something is so, such as "Home = rent"."""

    __slots__ = ()


def rules(node: Node, columns: Sequence[str] = (), classes: Sequence[str] = ()) -> str:
    """The tree as nested rules, in the given names. Thresholds are exact."""
    lines = []
    waiting: list[tuple[Node | None, str]] = [(node, "")]  # None stands for an "else".
    while waiting:
        here, indent = waiting.pop()
        if here is None:
            lines.append(f"{indent}else:")
        elif isinstance(here, Leaf):
            lines.append(f"{indent}predict {classes[int(here.value)] if classes else here.value}")
        else:
            name = columns[here.column] if columns else f"x{here.column}"
            threshold = repr(here.threshold).removesuffix(".0")
            question, yes, no = f"{name} < {threshold}", here.left, here.right
            if isinstance(name, Statement):
                question, yes, no = name, no, yes
            lines.append(f"{indent}if {question}:")
            waiting += (no, indent + "    "), (None, indent), (yes, indent + "    ")
    return "\n".join(map(plain, lines))
