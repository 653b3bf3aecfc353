"""The code that stands in for an old name. Every name in it is an identifier, or is quoted."""

from textwrap import indent

KEYWORD_DECORATOR = "_renamed_keyword"


def warning(old: str, new: str) -> str:
    return f'warnings.warn("{old} is deprecated; use {new}", DeprecationWarning, stacklevel=2)'


def wrapper(old: str, new: str, receiver: str = "", owner: str = "", is_typed: bool = False) -> str:
    """`owner` is what the new name is read from: `self`, `cls` or a class."""
    hint, returns = (": Any", " -> Any") if is_typed else ("", "")
    first = f"{receiver}, " if receiver else ""
    return (
        f"def {old}({first}*args{hint}, **kwargs{hint}){returns}:\n"
        f"    {warning(old, new)}\n"
        f"    return {owner}{'.' if owner else ''}{new}(*args, **kwargs)\n"
    )


def forwarding_property(old: str, new: str, warns: bool, is_typed: bool) -> str:
    hint, returns, nothing = (": Any", " -> Any", " -> None") if is_typed else ("", "", "")
    notice = f"    {warning(old, new)}\n" if warns else ""
    return (
        f"@property\ndef {old}(self){returns}:\n{notice}    return self.{new}\n\n"
        f"@{old}.setter\ndef {old}(self, value{hint}){nothing}:\n{notice}    self.{new} = value\n"
    )


def module_hook(branches: str, is_typed: bool) -> str:
    header = "def __getattr__(name: str) -> Any:" if is_typed else "def __getattr__(name):"
    missing = 'raise AttributeError(f"module {__name__!r} has no attribute {name!r}")'
    return f"{header}\n{indent(branches + missing, '    ')}\n"


def hook_branch(parameter: str, old: str, instead: str, value: str, statement: str = "") -> str:
    lines = [warning(old, instead), *filter(None, [statement]), f"return {value}"]
    return f'if {parameter} == "{old}":\n' + "".join(f"    {line}\n" for line in lines)


def keyword_decorator(is_typed: bool) -> str:
    def hint(text: str) -> str:
        return text if is_typed else ""

    return f'''\
def {KEYWORD_DECORATOR}(old{hint(": str")}, new{hint(": str")}, warns{hint(": bool")}){hint(" -> Any")}:
    """Lets callers go on passing the parameter `new` as `old`."""

    def decorate(function{hint(": Any")}){hint(" -> Any")}:
        @functools.wraps(function)
        def wrapper(*args{hint(": Any")}, **kwargs{hint(": Any")}){hint(" -> Any")}:
            if old not in kwargs:
                return function(*args, **kwargs)
            if warns:
                warnings.warn(f"{{old}} is deprecated; use {{new}}", DeprecationWarning, stacklevel=2)
            value = kwargs.pop(old)
            return function(*args, **kwargs, **{{new: value}})

        return wrapper

    return decorate
'''


def module_alias(old: str, new: str, warns: bool) -> str:
    """The old module becomes the new one, so that what is set on either is seen on both."""
    notice = f"{warning(old, new)}\n" if warns else ""
    return (
        f'"""This module has moved to `{new}`."""\n\nimport importlib\nimport sys\n'
        + ("import warnings\n" if warns else "")
        + f'\n{notice}sys.modules[__name__] = importlib.import_module("{new}")\n'
    )
