"""The `author_folders` task."""

from collections import Counter
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.generator import Spec
from synth.services.filesystem.generators.author_folders import verifier
from synth.services.filesystem.material import as_lines, folder_tree, words
from synth.services.filesystem.rules import RuleGenerator, lay_out, misread
from synth.services.filesystem.wording import describe
from synth.tree import join, name_of

METHODS = words(
    "Adaptive Bayesian Contrastive Efficient Federated Robust Scalable Sparse Stochastic Unsupervised"
)
SUBJECTS = words(
    "Attention Clustering Distillation Embeddings Inference Optimisation Planning Retrieval Sampling"
)
FIELDS = words("Climate Genomics Graphs Language Medicine Proteins Robotics Speech Traffic Vision")
ABSTRACT = (
    "We propose a method that needs {number} percent less data than earlier work.",
    "Experiments on {number} public benchmarks show consistent gains.",
    "The approach was tested for a year at {company}.",
    "We prove a bound that is tight up to a constant factor.",
    "A study with {number} volunteers in {city} supports the analysis.",
    "Code and data are available from the authors.",
    "An ablation shows that most of the gain comes from the first stage.",
    "Training takes {number} hours on a single machine.",
)
TITLES = (
    "Collect the papers of frequent authors",
    "Make a folder for each prolific author",
    "Organise papers by author",
)
OPENINGS = (
    "A reading group keeps its papers as HTML files under `{source}/`.",
    "The library wants to showcase the busiest authors of the papers under `{source}/`.",
    "`{source}/` holds saved pages from a preprint server.",
)


class Paper(NamedTuple):
    path: str
    year: int
    authors: list[str]
    cited: str


class AuthorFolders(RuleGenerator):
    """Copy the papers of each frequent author into a folder named after them."""

    category = "papers"
    verifier = verifier

    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        fewest, since = self.scale(2, rng.randint(2, 3), rng.randint(3, 4)), rng.randint(2018, 2022)
        rules: dict[str, Any] = {
            "source": rng.choice(["papers", "preprints", "reading_list"]),
            "target": rng.choice(["frequent_authors", "by_author", "prolific"]),
            "naming": rng.choice(["<last>_<first>", "<first>_<last>", "<last>-<first>"]),
            "fewest": fewest,
            "since": self.scale(0, since, since),
        }
        years = [
            since + rng.randint(0, 3) for _ in range(rng.randint(*self.scale((4, 6), (8, 11), (14, 18))))
        ]
        recent = len(years)
        years += [since, *(since - 1 - index % 2 for index in range(self.scale(0, 2, 4)))]
        frequent, almost = self.scale(2, 3, 4), self.scale(1, 2, 3)
        people = llm.people(frequent + almost + len(years))
        regulars, newcomers = people[: frequent + almost], people[frequent + almost :]
        if self.difficulty == "hard":
            newcomers[0] = f"{newcomers[0].split()[0]} {regulars[-1].split()[1]}"

        folders = folder_tree(rng, self.scale(0, 0, 3), depth=2, root=rules["source"])
        papers = []
        for year, number, author in zip(
            years, rng.sample(range(1000, 30000), len(years)), newcomers, strict=True
        ):
            path = join(rng.choice(folders), f"{year % 100}{rng.randint(1, 12):02d}.{number:05d}.html")
            papers.append(Paper(path, year, [author], cited=rng.choice(regulars[frequent:])))
        counts = [
            fewest - 1,
            *(fewest + rng.randint(0, 1) for _ in range(frequent - 1)),
            *[fewest - 1] * almost,
        ]
        for author, count in zip(regulars, counts, strict=True):
            for paper in rng.sample(papers[:recent], count):
                paper.authors.append(author)
        # One author reaches the threshold only by a paper of the earliest year that counts.
        papers[recent].authors.append(regulars[0])
        for paper in papers[recent + 1 :]:
            paper.authors.append(rng.choice(regulars[frequent:]))

        titles = llm.phrases(len(papers), "titles of research papers", lambda: _title(rng))
        abstracts = llm.paragraphs(len(papers), "abstracts of research papers", ABSTRACT)
        files = {
            paper.path: self._page(paper, title, abstract, rng)
            for paper, title, abstract in zip(papers, titles, abstracts, strict=True)
        }
        return lay_out(env_dir, rng, files, rules, papers=papers, pages=files)

    def _page(self, paper: Paper, title: str, abstract: str, rng: Random) -> str:
        forms = self.scale(["{0} {1}"], ["{0} {1}", "{1}, {0}"], ["{0} {1}", "{1}, {0}", "{2}, {0}"])
        tags = [("citation_date", f"{paper.year}-{name_of(paper.path)[2:4]}-{rng.randint(1, 28):02d}")]
        for author in rng.sample(paper.authors, len(paper.authors)):
            first, last = author.split()
            tags.append(("citation_author", rng.choice(forms).format(first, last, last.upper())))
        return as_lines(
            [
                f"<html><head><title>{title}</title>",
                *(f'<meta name="{name}" content="{value}">' for name, value in tags),
                f"</head><body><h1>{title}</h1>",
                f"<p>{abstract}</p>",
                f"<p>This builds on work by {paper.cited}.</p>",
                "</body></html>",
            ]
        )

    def description(self, spec: Spec) -> str:
        rules = spec["rules"]
        example = rules["naming"].replace("<first>", "ada").replace("<last>", "byron")
        steps = [
            f"Read every `.html` paper under `{rules['source']}/`, at any depth. Its authors are those in "
            "its `citation_author` tags, and nobody else. A name may be written `First Last` or `Last, "
            "First`, in any letter case, and is the same person either way.",
            f"Ignore every paper whose `citation_date` is before the year {rules['since']}: it neither "
            "counts nor is copied."
            if rules["since"]
            else "",
            f"For each author of at least {rules['fewest']} papers, create "
            f"`{rules['target']}/{rules['naming']}/`, all in lower case. Ada Byron's would be "
            f"`{rules['target']}/{example}/`.",
            "Write a copy of each of that author's papers directly into the folder, with the same file name "
            "and text. A paper with several such authors is copied for each. The originals stay.",
        ]
        return describe(spec, TITLES, [opening.format(**rules) for opening in OPENINGS], steps)

    def solution(self, spec: Spec) -> Changes:
        rules = spec["rules"]
        papers = [paper for paper in spec["papers"] if paper.year >= rules["since"]]
        counts = Counter(author for paper in papers for author in paper.authors)
        writes = {}
        for paper in papers:
            for author in paper.authors:
                if counts[author] >= rules["fewest"]:
                    first, last = author.lower().split()
                    folder = rules["naming"].replace("<first>", first).replace("<last>", last)
                    writes[join(rules["target"], folder, name_of(paper.path))] = spec["pages"][paper.path]
        return Changes(writes=writes)

    def near_misses(self, spec: Spec) -> dict[str, Changes]:
        rules = spec["rules"]
        with_cited = [paper._replace(authors=[*paper.authors, paper.cited]) for paper in spec["papers"]]
        misses = {
            "threshold one higher": misread(spec, fewest=rules["fewest"] + 1),
            "threshold one lower": misread(spec, fewest=rules["fewest"] - 1),
            "a year too early": misread(spec, since=rules["since"] - 1),
            "a year too late": misread(spec, since=rules["since"] + 1),
            "cited people taken for authors": {**spec, "papers": with_cited},
        }
        return {name: self.solution(miss) for name, miss in misses.items()}


def _title(rng: Random) -> str:
    return f"{rng.choice(METHODS)} {rng.choice(SUBJECTS)} for {rng.choice(FIELDS)}"
