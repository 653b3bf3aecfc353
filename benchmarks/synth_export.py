"""What `export`'s options do to gold trajectories: their tokens, and how many chat templates keep them whole.

TEMPLATES is a folder of Jinja chat templates, such as `chat_templates` in the `trl` package.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from transformers import AutoTokenizer

from g6.core import Call, Refusal
from g6.core.files import read_json
from synth import generate_tasks
from synth.evaluation.results import find_attempts
from synth.evaluation.solve import solve_tasks
from synth.exporting.chat import ChatStyle, chat_messages
from synth.exporting.templates import ChatTemplate
from synth.rl import find_tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", type=Path)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        generate_tasks(root, n=21, seed=options.seed, use_llm=False)
        solve_tasks(find_tasks(root), root / "gold", jobs=1, server=None, call=Call())
        attempts = find_attempts([root / "gold"])
        trajectories = [attempt.steps() for attempt in attempts]
        tools = read_json(attempts[0].folder / "tools.json")

    tokenizer = AutoTokenizer.from_pretrained(options.tokenizer)
    tokenizer.chat_template = (options.templates / "qwen3.jinja").read_text()
    for style in (ChatStyle(), ChatStyle(plain_results=True)):
        rows = [chat_messages(steps, style) for steps in trajectories]
        texts = tokenizer.apply_chat_template(rows, tools=tools, tokenize=False)
        lengths = [len(tokenizer.encode(text, verbose=False)) for text in texts]
        print(f"{style}: {sum(lengths):,} tokens in {len(rows)} rows of {min(lengths):,} to {max(lengths):,}")

    # The trajectory with the most steps has several calls in a turn.
    longest, needs = max(trajectories, key=len), Counter[str | None]()
    for path in sorted(options.templates.glob("*.jinja")):
        if not path.stem.endswith("_training"):
            try:
                ChatTemplate(str(path)).require_whole(longest, tools, ChatStyle(), "the row")
                needs["Nothing."] += 1
            except Refusal as refusal:
                needs[refusal.next] += 1
                print(f"  {path.stem}: {refusal.message.rpartition('.jinja ')[2][:90]} {refusal.next}")
    print(json.dumps(needs, indent=2))


if __name__ == "__main__":
    main()
