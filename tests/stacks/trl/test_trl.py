import json
import re
from pathlib import Path

import pytest
import torch
import trl
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from transformers.utils import get_json_schema
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from support.model_endpoint import Say
from support.stacks import GENERATORS, gold_player
from synth.adapters.trl import grpo_arguments
from synth.rl import Environment, find_tasks

TEMPLATES = Path(trl.__file__).with_name("chat_templates")
END = "<|im_end|>"


@pytest.fixture(scope="module")
def gold(g6, benchmark):
    done = g6("synth", "solve", "--dir", benchmark)
    assert done.returncode == 0, done.stderr
    return benchmark / "results"


@pytest.fixture
def tokenizer(gold):
    """Qwen 3's chat format, over a small vocabulary learnt from the tasks."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    learning = trainers.BpeTrainer(vocab_size=1500, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    bpe.train([str(path) for path in gold.rglob("*.json")], learning)
    bpe.add_special_tokens(["<|im_start|>", END, "<|pad|>"])
    template = (TEMPLATES / "qwen3.jinja").read_text()
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, eos_token=END, pad_token="<|pad|>", chat_template=template
    )


def tiny_model(tokenizer):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "head_dim": 4, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1}
    torch.manual_seed(0)
    return Qwen3ForCausalLM(Qwen3Config(vocab_size=len(tokenizer), **sizes, **heads))


def speak_as(model, tokenizer, next_turn):
    """Replaces sampling alone: TRL still parses the calls, runs them, scores and takes the gradient."""

    def generate(input_ids, attention_mask, **_):
        replies = []
        for row, (ids, mask) in enumerate(zip(input_ids, attention_mask, strict=True)):
            text = tokenizer.decode(ids[mask.bool()])
            turn = next_turn(
                row, text, re.findall(r"<tool_response>\n(.*?)\n</tool_response>", text, re.DOTALL)
            )
            calls = [
                json.dumps({"name": name, "arguments": arguments}) for name, arguments in turn.tool_calls
            ]
            words = "\n".join([turn.text or "", *(f"<tool_call>\n{call}\n</tool_call>" for call in calls)])
            replies.append(torch.tensor(tokenizer.encode(words + END)))
        padded = torch.nn.utils.rnn.pad_sequence(
            replies, batch_first=True, padding_value=tokenizer.pad_token_id
        )
        return torch.cat([input_ids, padded], dim=1)

    model.generate = generate


def grpo_step(model, tokenizer, folder, arguments, max_tokens=30_000):
    """One step with two rollouts at each task. Returns each rollout's service and reward."""
    rewards, (verifier,) = [], arguments["reward_funcs"]

    def noted(service, **given):
        rewards.extend(zip(service, verifier(**given), strict=True))
        return [reward for _, reward in rewards]

    config = GRPOConfig(
        output_dir=str(folder),
        max_steps=1,
        num_generations=2,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=2 * len(arguments["train_dataset"]),
        max_completion_length=max_tokens,
        learning_rate=0.01,
        use_cpu=True,
        bf16=False,
        report_to=[],
        save_strategy="no",
    )
    given = {**arguments, "reward_funcs": [noted]}
    assert GRPOTrainer(model, args=config, processing_class=tokenizer, **given).train().global_step == 1
    return sorted(rewards, key=str)


def test_a_grpo_step_learns_from_gold_at_1_and_idle_at_0_on_every_service(benchmark, tokenizer, tmp_path):
    model = tiny_model(tokenizer)
    before = model.lm_head.weight.clone()
    with gold_player(benchmark) as player:
        # Of each task's two rollouts, the second gives up at once.
        speak_as(
            model,
            tokenizer,
            lambda row, text, results: player(text, results) if results or row % 2 == 0 else Say("Done."),
        )
        rewards = grpo_step(model, tokenizer, tmp_path, grpo_arguments(benchmark, partial=True))
    assert rewards == [(service, reward) for service in sorted(GENERATORS) for reward in (0, 1)]
    assert not torch.equal(before, model.lm_head.weight)


def test_a_step_runs_on_what_a_tiny_model_samples(benchmark, tokenizer, tmp_path):
    rewards = grpo_step(tiny_model(tokenizer), tokenizer, tmp_path, grpo_arguments(benchmark, "uppercase"), 8)
    assert rewards == [("filesystem", 0)] * 2


def test_a_server_that_dies_leaves_its_rollout_without_a_reward(benchmark, gold, dying_server):
    arguments = grpo_arguments(benchmark, "uppercase")
    environment = arguments["environment_factory"]["filesystem"]()
    environment.reset(**arguments["train_dataset"][0])
    assert "server failed" in environment.list_allowed_directories()
    with pytest.warns(match="not scored"):
        assert arguments["reward_funcs"][0](completions=[[]], environments=[environment]) == [None]


def test_the_model_is_shown_each_tool_with_its_own_parameters(benchmark):
    factories = grpo_arguments(benchmark)["environment_factory"]
    for task in find_tasks(benchmark):
        with Environment(task) as environment:
            for tool in (each["function"] for each in environment.tools):
                shown = get_json_schema(getattr(factories[task.service](), tool["name"]))["function"]
                assert shown["description"].split() == tool["description"].split()
                for part in ("properties", "required"):
                    assert set(shown["parameters"].get(part, ())) == set(tool["parameters"].get(part, ()))


@pytest.mark.parametrize(
    ("template", "advice"),
    [
        ("qwen3", ""),
        ("gptoss", "Add --one-call-a-turn."),
        ("llama3_1", "Add --one-call-a-turn."),
        ("deepseekv3", "Add --arguments-as-text."),
        ("smollm2", "No option"),
    ],
)
def test_export_finds_what_each_real_template_needs(g6, gold, tmp_path, template, advice):
    command = ["synth", "export", gold, "--out", tmp_path, "--template", TEMPLATES / f"{template}.jinja"]
    done = g6(*command)
    assert done.returncode == (1 if advice else 0)
    assert advice in done.stderr
    if advice.startswith("Add"):
        assert g6(*command, advice[4:-1]).returncode == 0


def test_sft_takes_a_step_on_an_export_at_its_stated_length(g6, gold, tokenizer, tmp_path):
    from datasets import Dataset

    tokenizer.save_pretrained(tmp_path / "model")
    flags = ["--plain-results", "--workdir", "/work", "--template", tmp_path / "model", "--test-fraction", 0]
    longest = json.loads(g6("synth", "export", gold, "--out", tmp_path / "data", *flags, "--json").stdout)[
        "lengths"
    ]["longest"]
    rows = Dataset.from_json(str(tmp_path / "data" / "train.jsonl"), cache_dir=str(tmp_path / "cache"))
    options = {"max_steps": 1, "per_device_train_batch_size": 1, "use_cpu": True, "bf16": False}
    config = SFTConfig(str(tmp_path / "out"), max_length=None, report_to=[], save_strategy="no", **options)
    trainer = SFTTrainer(tiny_model(tokenizer), config, train_dataset=rows, processing_class=tokenizer)
    assert max(map(len, trainer.train_dataset["input_ids"])) == longest
    assert trainer.train().training_loss > 0
