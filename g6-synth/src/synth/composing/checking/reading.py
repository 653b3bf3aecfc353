"""Reads records out of files, with the standard library's parser for each format that has one."""

import ast
import configparser
import csv
import json
import re
import tomllib
from collections.abc import Callable
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime
from xml.etree import ElementTree

from synth.composing.checking.running import Records


def read_pairs(text: str) -> Records:
    head = text.removeprefix("---\n").split("\n\n")[0]
    return [dict(re.findall(r"^(\w+): ?(.*)$", head, re.MULTILINE))]


def read_log(text: str) -> Records:
    pair = re.compile(r'(\w+)=(?:"([^"]*)"|(\S*))')
    return [{name: quoted or bare for name, quoted, bare in pair.findall(line)} for line in text.splitlines()]


def read_ini(text: str) -> Records:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return [dict(parser.items("record"))]


def read_python(text: str) -> Records:
    assignments = [node for node in ast.parse(text).body if isinstance(node, ast.Assign)]
    return [
        {getattr(node.targets[0], "id", "").lower(): ast.literal_eval(node.value) for node in assignments}
    ]


def read_mail(text: str) -> Records:
    headers = HeaderParser().parsestr(text).items()
    fields = {name.lower().removeprefix("x-").replace("-", "_"): value for name, value in headers}
    return [{**fields, "date": parsedate_to_datetime(fields["date"]).date().isoformat()}]


READERS: dict[str, Callable[[str], Records]] = {
    "csv": lambda text: list(csv.DictReader(text.splitlines())),
    "tsv": lambda text: list(csv.DictReader(text.splitlines(), delimiter="\t")),
    "jsonl": lambda text: [json.loads(line) for line in text.splitlines()],
    "log": read_log,
    "txt": read_pairs,
    "md": read_pairs,
    "ini": read_ini,
    "json": lambda text: [json.loads(text)],
    "xml": lambda text: [{element.tag: element.text or "" for element in ElementTree.fromstring(text)}],
    "toml": lambda text: [tomllib.loads(text)],
    "py": read_python,
    "eml": read_mail,
}


def read_entries(path: str, text: str) -> Records:
    """Every field as text, with the file's path as `_path`. The first extension names the format."""
    reader = READERS[path.rpartition("/")[2].split(".")[1]]
    return [{**{name: str(value) for name, value in entry.items()}, "_path": path} for entry in reader(text)]
