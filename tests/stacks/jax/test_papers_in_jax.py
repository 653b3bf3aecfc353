import pytest

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock


@pytest.mark.parametrize(
    ("body", "code"),
    [("x * x", "G6_E_SYNTH_CHECKS_PASSED"), ("jax.lax.stop_gradient(x) * x", "G6_E_SYNTH_REFERENCE_DIFFERS")],
)
def test_values_and_gradients_are_compared_with_the_references(body, code):
    request = {
        "files": {"implementation.py": f"import jax\ndef f(x): return {body}"},
        "reference": {"implementation.py": "def f(x): return x**2"},
        "examples": [
            {"function": "f", "args": [{"$g6": "array", "value": [1.5, -2], "dtype": "float32"}]},
            {
                "run": "f(jnp.ones(1, 'bfloat16'))",
                "expected": {"$g6": "array", "value": [1], "dtype": "bfloat16"},
            },
        ],
        "imports": ["jax"],
        "gradients": True,
        "timeout_seconds": 300,
        "dry_run": False,
    }
    result = AdaptLibrarySynthesizerBlock().invoke("run_checks", request)
    assert (result.code, result.fields["examples"]["passed"]) == (code, 2)


def test_a_result_with_no_gradient_is_not_taken_for_agreement():
    module = {"implementation.py": "def f(x): return len(x)"}
    example = {"function": "f", "args": [{"$g6": "array", "value": [1.5], "dtype": "float32"}]}
    request = {"files": module, "reference": module, "examples": [example], "imports": ["jax"]}
    request |= {"gradients": True, "timeout_seconds": 300, "dry_run": False}
    assert AdaptLibrarySynthesizerBlock().invoke("run_checks", request).code == "G6_E_SYNTH_BAD_REFERENCE"
