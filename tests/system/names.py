"""The public Python names of a checkout, read from its source."""

import ast

PACKAGES = ("dsh_web", "senses", "voice", "lives")


def public_names(root):
    """For each module, its names and the parameters of those that are functions."""
    modules = {}
    for path in sorted(path for package in PACKAGES for path in (root / package).rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        if "migrations" not in parts and parts[-1] != "__main__":
            module = ".".join(parts).removesuffix(".__init__")
            modules[module] = dict(_names(ast.parse(path.read_bytes()).body))
    return modules


def _names(body, owner=""):
    for node in body:
        match node:
            case ast.FunctionDef(decorator_list=[ast.Attribute(attr="setter")]):
                pass  # its property has been named
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) if name[0] != "_" or name == "__init__":
                parameters = [each.arg for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
                yield owner + name, [each for each in parameters if each not in ("self", "cls")]
            case ast.ClassDef(name=name) if name[0] != "_" and not owner:
                yield name, []
                yield from _names(node.body, f"{name}.")
            case ast.Assign() | ast.AnnAssign() if not owner:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                assigned = [each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]
                yield from ((name, []) for name in assigned if name[0] != "_" and name != "logger")
