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
    start, end = root.start_mark.index, root.end_mark.index
    if root.flow_style and root.value:
        last = root.value[-1].end_mark.index
        return f"{text[:last]}, {row}{text[last:]}"
    if root.flow_style:
        return f"{_ended(text[:start].rstrip(' '))}- {row}{text[end:] or chr(10)}"
    return f"{_ended(text[:end])}{' ' * root.start_mark.column}- {row}\n{text[end:]}"


def remove(text: str, is_ours: Callable[[Node], bool]) -> str:
    while (root := parse(text)) and (row := next(filter(is_ours, root.value), None)):
        start, end = row.start_mark.index, _end(row)
        if root.flow_style:
            before, after = text[:start], text[end:]
            first = row is root.value[0]
            text = before + after.lstrip().removeprefix(",") if first else before.rstrip().removesuffix(",") + after
        else:
            line = text.rfind("\n", 0, text.rfind("-", 0, start)) + 1
            text = text[:line] + ("[]\n" if len(root.value) == 1 else "") + text[end:].partition("\n")[2]
    return text


def _end(node: Node) -> int:
    """A block's own end mark lies past the comments that follow it, and those are not ours."""
    if isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
    return int(node.end_mark.index)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
