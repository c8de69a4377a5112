"""Adding and removing rows of a cordis.patch.yml as text, so that comments stay and no `!!js` tag is evaluated."""

from collections.abc import Callable

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode


def parse(text: str) -> SequenceNode | None:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    if root is None or (isinstance(root, ScalarNode) and not root.value):
        return None
    if not isinstance(root, SequenceNode):
        raise ValueError("it must be a YAML list")
    return root


def rows(text: str) -> list[Node]:
    root = parse(text)
    return root.value if root else []


def field(node: Node | None, name: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def scalar(node: Node | None, name: str) -> str:
    value = field(node, name)
    return str(value.value) if isinstance(value, ScalarNode) else ""


def append(text: str, row: str) -> str:
    """`row` is one mapping in flow style."""
    root = parse(text)
    if root is None:
        return f"{_ended(text)}- {row}\n"
    start = root.start_mark.index
    end = root.end_mark.index
    if root.flow_style and root.value:
        last = root.value[-1].end_mark.index
        return f"{text[:last]}, {row}{text[last:]}"
    if root.flow_style:  # an empty `[]`, which gives way to a block
        before = _ended(text[:start].rstrip(" "))
        after = text[end:] or "\n"
        return f"{before}- {row}{after}"
    indent = " " * root.start_mark.column
    return f"{_ended(text[:end])}{indent}- {row}\n{text[end:]}"


def remove(text: str, is_ours: Callable[[Node], bool]) -> str:
    while (root := parse(text)) and (row := next(filter(is_ours, root.value), None)):
        before = text[: row.start_mark.index]
        after = text[_end(row) :]
        if not root.flow_style:
            line_start = before.rfind("\n", 0, before.rfind("-")) + 1
            empty_list = "[]\n" if len(root.value) == 1 else ""
            text = before[:line_start] + empty_list + after.partition("\n")[2]
        elif row is root.value[0]:
            text = before + after.lstrip().removeprefix(",")
        else:
            text = before.rstrip().removesuffix(",") + after
    return text


def _end(node: Node) -> int:
    """A block's own end mark lies past the comments that follow it, and those are not ours."""
    if isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
    return int(node.end_mark.index)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
