"""A kind of task in four methods. The self-check tries its verifier on wrong answers."""

import hashlib
from pathlib import Path
from random import Random
from typing import Any

from synth.content import Content
from synth.generators import Generator, _render_verify

VERIFY = """
    import hashlib

    root = Path(os.environ["FILESYSTEM_TEST_DIR"])
    entries = {entry.name: entry for entry in root.iterdir()}
    if entries.keys() != {*DIGESTS, "longest.txt"}:
        sys.exit("There must be the original files, longest.txt and nothing else.")
    if any(entry.is_symlink() or not entry.is_file() for entry in entries.values()):
        sys.exit("Every entry must be a regular file.")
    contents = {name: entry.read_bytes() for name, entry in entries.items()}
    if any(hashlib.sha256(contents[name]).hexdigest() != DIGESTS[name] for name in DIGESTS):
        sys.exit("An original file was changed.")
    longest = min(DIGESTS, key=lambda name: (-len(contents[name]), name))
    if contents["longest.txt"].strip() != longest.encode():
        sys.exit("longest.txt does not name the longest file.")
"""


class SampleNameTask(Generator):
    """Name the longest file."""

    key = "sample_name"
    verifier_runs = "in_process"  # It only reads, prints and exits.

    def build(self, env_dir: Path, llm: Content, rng: Random) -> dict[str, Any]:
        count = rng.randint(4, self.scale(easy=5, standard=10, hard=20))
        notes = {
            f"{name}.md": f"{text}\n".encode()
            for name, text in zip(llm.file_names(count), llm.paragraphs(count), strict=True)
        }
        for name, data in notes.items():
            (env_dir / name).write_bytes(data)
        return {"notes": notes}

    def description(self, spec: dict[str, Any]) -> str:
        return (
            "Write the name of the file with the most bytes, and nothing else, in `longest.txt`. "
            "If several tie, take the first name in ASCII order. Change and create nothing else.\n"
        )

    def verify_src(self, spec: dict[str, Any]) -> str:
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in spec["notes"].items()}
        return _render_verify(VERIFY, {"DIGESTS": digests})

    def solve(self, work_dir: Path, spec: dict[str, Any]) -> None:
        longest = max(sorted(spec["notes"]), key=lambda name: len(spec["notes"][name]))
        (work_dir / "longest.txt").write_text(f"{longest}\n", encoding="utf-8")
