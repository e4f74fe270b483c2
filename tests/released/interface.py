"""What programs can rely on, read off the installed grader."""

import click

from grader.cli.main import main


def commands():
    """For each command its flags with their choices, and its arguments by position."""
    found = {}
    for name in main.list_commands(None):
        params, found[name] = main.get_command(None, name).params, {}
        arguments = [param for param in params if isinstance(param, click.Argument)]
        for param in params:
            flags = (
                [f"#{arguments.index(param)}"] if param in arguments else param.opts + param.secondary_opts
            )
            takes = "nothing" if getattr(param, "is_flag", False) else "many" if param.nargs < 0 else "one"
            about = {
                "takes": takes,
                "required": param.required,
                "choices": getattr(param.type, "choices", ()),
            }
            found[name] |= dict.fromkeys(flags, about)
    return found


def schema_keys(schema):
    """Every key that a JSON Schema allows, as a path such as `steps.*.mistakes.*.say`."""

    def walk(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for part in [*node.get("anyOf", ()), *node.get("oneOf", ())]:
            yield from walk(part, path)
        for key, part in node.get("properties", {}).items():
            yield f"{path}{key}"
            yield from walk(part, f"{path}{key}.")
        for part in (
            node.get("items"),
            node.get("additionalProperties"),
            *node.get("patternProperties", {}).values(),
        ):
            if isinstance(part, dict):
                yield from walk(part, f"{path}*.")

    return sorted(set(walk(schema, "")))
