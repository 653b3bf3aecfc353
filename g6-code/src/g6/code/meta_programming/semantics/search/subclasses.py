"""Finds the classes that join two hierarchies, without parsing the whole project.

A file that never spells a method's name can still make one class's method override another's, by
inheriting from both. Class headers are read as text, generously; inference then confirms each.
"""

import ast
import re
from collections import defaultdict
from functools import cached_property

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class

_HEADER = re.compile(rb"class[ \t]+([\w\x80-\xff]+)\s*(?:\[[^:]*?\])?\((.{0,2000}?)\)\s*:", re.DOTALL)
_IMPORT_ALIAS = re.compile(rb" as (_?[A-Z]\w*)")
_ASSIGNED_ALIAS = re.compile(rb"= (?:\w+\.)*(_?[A-Z]\w*)(?:\[[^\n]*\])?\r?\n")
_WORD = re.compile(rb"[\w\x80-\xff]+")
_LOOK_BACK = 80


class Subclasses:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._joiners: dict[Class, list[Class]] = {}

    def joining(self, cls: Class) -> list[Class]:
        """The descendants of a class that have more than one base."""
        if cls not in self._joiners:
            ancestry = self.inference.classes.ancestry
            self._joiners[cls] = [
                candidate
                for path, name in sorted(self._candidates(cls.name))
                for module in self.inference.project.modules([path])
                for node in module.find(ast.ClassDef, name)
                if node.name == name and cls in ancestry(candidate := Class(module, node)).lineage
            ]
        return self._joiners[cls]

    def names_below(self, name: str) -> set[str]:
        """The name, and every name that a class descended from it may go by."""
        names, pending = {name}, [name]
        while pending:
            for _, child, _ in self._children.get(pending.pop().encode(), ()):
                if child not in names:
                    names.add(child)
                    pending.append(child)
        return names

    def _candidates(self, name: str) -> set[tuple[str, str]]:
        below = (self._children.get(parent.encode(), ()) for parent in self.names_below(name))
        return {(path, child) for children in below for path, child, joins in children if joins}

    @cached_property
    def _children(self) -> dict[bytes, list[tuple[str, str, bool]]]:
        """For each word: the classes and aliases made from it, and whether each has several bases."""
        children = defaultdict(list)
        files = self.inference.project.files
        for path, data in files.contents(files.python):
            if data is None:
                continue
            for name, bases in _HEADER.findall(data):
                for word in set(_WORD.findall(bases)):
                    children[word].append(
                        (path, name.decode(errors="replace"), b"," in bases.strip(b", \r\n"))
                    )
            for match in _IMPORT_ALIAS.finditer(data):
                children[_word_before(data, match.start())].append((path, match[1].decode(), False))
            for match in _ASSIGNED_ALIAS.finditer(data):
                alias = _word_before(data, match.start())
                if alias.lstrip(b"_")[:1].isupper():
                    children[match[1]].append((path, alias.decode(errors="replace"), False))
        return children


def _word_before(data: bytes, offset: int) -> bytes:
    words: list[bytes] = _WORD.findall(
        data[max(offset - _LOOK_BACK, 0) : offset].rpartition(b"\n")[2].partition(b":")[0]
    )
    return words[-1] if words else b""
