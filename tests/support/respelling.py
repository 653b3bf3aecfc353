"""Changes to a module's text that change nothing in the program, and move no line."""

import ast
import io
import tokenize

# Each looks like code that a search by text would take seriously.
DECOYS = (
    'getattr(self, "visit_" + type(node).__name__) globals() vars(self) asdict(x) self.__dict__',
    "def __getattr__( def __setattr__( def __set_name__( sys.modules[__name__] import *",
    "class Other(Base, Mixin): def {0}(self): self.{0} = 1; x.{0}.append(1); table[f.__name__] = f",
    '{0}=1, {0}__gt=2, "{0}" @pytest.fixture isinstance(x, Other) import_module(name) (',
    "a long remark, " * 20,
)


def with_comments(text, name, rng):
    lines = text.split("\n")
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (tokenize.TokenError, SyntaxError):
        return text
    for token in tokens:
        if token.type in (tokenize.NEWLINE, tokenize.NL) and token.string == "\n":
            lines[token.start[0] - 1] += "  # " + rng.choice(DECOYS).format(name)
    return "\n".join(lines)


def with_aliases(text, kept, files):
    """Imports each name that comes from outside the project's `files` under an alias, unless it is `kept`."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:
        return text
    own = {part.partition(".")[0] for path in files for part in path.split("/")} | {"__future__"}
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    aliases = [alias for node in imports if node.module.split(".")[0] not in own for alias in node.names]
    strings = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    aliases = [
        alias
        for alias in aliases
        if not alias.asname and alias.name not in {*kept, "*"} and alias.name not in strings
    ]
    names = {alias.name for alias in aliases}
    edits = [(alias, f"{alias.name} as my_{alias.name.lower()}") for alias in aliases]
    edits += [
        (node, f"my_{node.id.lower()}") for node in nodes if isinstance(node, ast.Name) and node.id in names
    ]
    lines = text.encode().split(b"\n")
    for node, new in sorted(edits, key=lambda edit: -edit[0].col_offset):
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = line[: node.col_offset] + new.encode() + line[node.end_col_offset :]
    return b"\n".join(lines).decode()
