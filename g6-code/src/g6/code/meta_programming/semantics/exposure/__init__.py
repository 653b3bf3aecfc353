"""Names that code can read at run time, and the places that may depend on their spelling.

A name is exposed when code that has not been shown harmless can read it: a library's base class or decorator,
a registry, `**data`. Every spelling that could be made from it is then uncertain, and so is any contract.
"""
