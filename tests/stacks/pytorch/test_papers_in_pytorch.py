"""Papers' code in PyTorch, and the whole route of an agent that has no API key."""

import subprocess
import sys

import numpy as np
import pytest

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock
from support.mcp_session import mcp_session
from support.pdfs import pdf

NAME = "adapt_library_synthesizer"
PAPER = b"BT /F1 11 Tf 72 700 Td (Divide v by 1 - b) Tj /F1 7 Tf 4 Ts (t) Tj /F1 11 Tf 0 Ts (.) Tj ET"
PERSONS_FILES = {
    "examples.md": """
>>> from kernels import AdamW
>>> weight = torch.tensor([1.0])
>>> optimizer = AdamW(weight, lr=0.1, decay=0.5)
>>> optimizer.step(torch.tensor([2.0]))
>>> weight
tensor([0.8500])
""",
    "naive.py": """
import torch

class AdamW:
    def __init__(self, weight, lr, decay):
        self.weight, self.inner = weight, torch.optim.AdamW([weight], lr, weight_decay=decay)

    def step(self, gradient):
        self.weight.grad = gradient
        self.inner.step()

def attention(q, k, v, tile):
    return torch.softmax(q @ k.T / q.shape[1] ** 0.5, 1) @ v
""",
    "rules.py": """
from hypothesis import given, settings, strategies as st
from kernels import AdamW, attention

@settings(max_examples=30)
@given(tensors(3, "float64"), st.lists(tensors(3, "float64"), max_size=3))
def compare_steps(weight, gradients):
    optimizer = AdamW(weight, 0.1, 0.5)
    for gradient in gradients:
        optimizer.step(gradient)
    return weight

@settings(max_examples=30)
@given(qkv=tensors((3, 4, 2), "float64", -3, 3), tile=st.integers(1, 5))
def compare_attention(qkv, tile):
    return attention(*qkv, tile)
""",
}
AGENTS_FILES = {
    "kernels.py": """
from tiles import attention

class AdamW:
    def __init__(self, weight, lr, decay):
        self.weight, self.lr, self.decay, self.m, self.v, self.t = weight, lr, decay, 0, 0, 0

    def step(self, gradient):
        self.t += 1
        self.m, self.v = 0.9 * self.m + 0.1 * gradient, 0.999 * self.v + 0.001 * gradient**2
        m, v = self.m / (1 - 0.9**self.t), self.v / (1 - 0.999**self.t)
        self.weight -= self.lr * (m / (v.sqrt() + 1e-8) + self.decay * self.weight)
""",
    "tiles.py": """
import torch

def attention(q, k, v, tile):
    top, total, out = q.new_full((len(q), 1), -torch.inf), 0, 0
    for keys, values in zip(k.split(tile), v.split(tile)):
        scores = q @ keys.T / q.shape[1] ** 0.5
        new = torch.maximum(top, scores.amax(1, True)).detach()
        weights, fade = (scores - new).exp(), (top - new).exp()
        top, total, out = new, total * fade + weights.sum(1, True), out * fade + weights @ values
    return out / total
""",
}


def test_an_agent_with_no_key_takes_a_pdf_to_an_installed_package(tmp_path):
    (tmp_path / "paper.pdf").write_bytes(pdf(PAPER))
    for name, text in (PERSONS_FILES | AGENTS_FILES).items():
        (tmp_path / name).write_text(text)
    request = {"code_path": "kernels.py", "examples_path": "examples.md", "properties_path": "rules.py"}
    request |= {
        "reference_path": "naive.py",
        "paper_path": "paper.pdf",
        "imports": ["torch"],
        "gradients": True,
    }
    request |= {"name": "kernels", "destination": "built", "timeout_seconds": 300, "dry_run": False}
    with mcp_session("--root", tmp_path, env={"G6_MCP_SENSITIVE": f"{NAME}.package"}) as session:
        assert (
            session.invoke(NAME, "read_paper", {"path": "paper.pdf"})["paper_text"]
            == "Divide v by 1 - b^{t}."
        )
        (tmp_path / "tiles.py").write_text(AGENTS_FILES["tiles.py"].replace("out * fade", "out"))
        refused = session.invoke(NAME, "package", request)
        assert [each["property"] for each in refused["counterexamples"]] == ["compare_attention"]
        (tmp_path / "tiles.py").write_text(AGENTS_FILES["tiles.py"])
        packaged = session.invoke(NAME, "package", request)
    assert packaged["passed"], packaged["warning_card"]
    assert (packaged["not_run"], packaged["largest_error"] < 1e-9) == (
        ["properties", "growth", "strength"],
        True,
    )

    def python(folder, *args):
        return subprocess.run(
            [sys.executable, *args], cwd=tmp_path / folder, capture_output=True, text=True
        ).stdout

    assert "4 passed" in python("built", "-m", "pytest", "-q", "--disable-plugin-autoload")
    python(".", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", "site", "./built")
    use = "import kernels, torch; print(kernels.attention(*torch.ones(3, 1, 1), 1).item())"
    assert python("site", "-c", use) == "1.0\n"


def check(source, *examples, **options):
    request = {"files": {"implementation.py": f"import torch\n{source}"}, "examples": list(examples)}
    request |= {"imports": ["torch"], "timeout_seconds": 300, "dry_run": False}
    return AdaptLibrarySynthesizerBlock().invoke("run_checks", request | options)


def test_tensors_cross_the_sandbox_with_their_dtype():
    ones = {"$g6": "array", "value": [1, 1], "dtype": "bfloat16"}
    result = check(
        "def f(x): return x.exp().log()",
        {"function": "f", "args": [ones], "expected": ones},
        {"run": "f(torch.ones(2, requires_grad=True))", "expected": np.float32([1, 1])},
        {"run": "f(torch.ones(2).to(torch.complex64)).conj()", "expected": np.complex64([1, 1])},
        {"run": "f(torch.ones(2).double())", "expected": np.float32([1, 1])},
    )
    assert [each["index"] for each in result.fields["failures"]] == [3]


@pytest.mark.parametrize("body", ["x.detach() * x", "(x * x).detach()"])
def test_right_values_with_a_wrong_gradient_are_refused(body):
    example = {"run": "x = torch.randn(3, requires_grad=True)\nf(x)"}
    reference = {"implementation.py": "def f(x): return x**2"}
    result = check(f"def f(x): return {body}", example, reference=reference, gradients=True)
    assert (result.code, result.fields["examples"]["passed"]) == ("G6_E_SYNTH_REFERENCE_DIFFERS", 1)


def test_a_result_with_no_gradient_is_not_taken_for_agreement():
    source, example = (
        "def f(x): return x.sum().item()",
        {"run": "x = torch.ones(3, requires_grad=True)\nf(x)"},
    )
    result = check(source, example, reference={"implementation.py": source}, gradients=True)
    assert result.code == "G6_E_SYNTH_BAD_REFERENCE"
