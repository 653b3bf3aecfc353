"""Finds the classes that join two hierarchies, without parsing the whole project.

A file that never spells a method's name can still make one class's method override another's, by
inheriting from both. The index says which classes may; inference then confirms each.
"""

import ast

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class


class Subclasses:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._joiners: dict[Class, list[Class]] = {}

    def joining(self, cls: Class) -> list[Class]:
        """The descendants of a class that have more than one base."""
        if cls not in self._joiners:
            self._joiners[cls] = self.below(cls, only_joiners=True)
        return self._joiners[cls]

    def below(self, cls: Class, *, only_joiners: bool = False) -> list[Class]:
        project, ancestry = self.inference.project, self.inference.classes.ancestry
        heirs = project.classes.classes_below(cls.name)
        places = {(heir.path, heir.name) for heir in heirs if heir.has_several_bases or not only_joiners}
        return [
            candidate
            for path, name in sorted(places)
            for module in project.modules([path])
            for node in module.find(ast.ClassDef, name)
            if node.name == name and cls in ancestry(candidate := Class(module, node)).lineage
        ]

    def names_below(self, name: str) -> set[str]:
        return self.inference.project.classes.names_below(name)
