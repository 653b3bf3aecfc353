"""Each frequent author gets a folder with copies of their papers."""

import re

from synth.services.filesystem.judging.judge import Expected, Inputs, Rules
from synth.services.filesystem.judging.lines import text_is


def tag_values(page: str, name: str) -> list[str]:
    return re.findall(f'<meta name="{name}" content="([^"]*)">', page)


def folder_name(author: str, naming: str) -> str:
    first, last = reversed(author.split(", ")) if "," in author else author.split()
    return naming.replace("<first>", first).replace("<last>", last).lower()


def expect(inputs: Inputs, rules: Rules) -> Expected:
    pages = inputs.texts(f"{rules['source']}/", ".html")
    papers_by_author: dict[str, list[str]] = {}
    for path, page in pages.items():
        if int(tag_values(page, "citation_date")[0][:4]) >= rules["since"]:
            for author in tag_values(page, "citation_author"):
                papers_by_author.setdefault(folder_name(author, rules["naming"]), []).append(path)
    outputs = {
        f"{rules['target']}/{author}/{path.rpartition('/')[2]}": text_is(pages[path])
        for author, paths in papers_by_author.items()
        if len(paths) >= rules["fewest"]
        for path in paths
    }
    return Expected(outputs=outputs)
