import json

import pytest

from support.mcp_session import mcp_session

COMPONENTS = {
    "g6-code": {"meta_programming", "adapt_library_synthesizer"},
    "g6-navigator": {"navigator"},
    "g6-synth": {"synth"},
}
HEAVY = {"mcp", "litellm", "httpx", "pdfminer", "hypothesis", "distributed"}
OWN_DEPENDENCIES = {"g6-code": {"pathspec"}, "g6-navigator": {"yaml", "jsonschema_rs"}, "g6-synth": {"faker"}}
PLAN = [
    {"component": "meta_programming", "op": "rename", "args": {"source": "a = 1", "old": "a", "new": "b"}}
]


def components(env):
    listing = json.loads(env.run("g6", "list", "--json").stdout)
    assert listing["broken_plugins"] == []
    return {component["name"] for component in listing["components"]}


def importable(env, modules):
    script = f"import importlib.util as u; print(*filter(u.find_spec, {sorted(modules)}))"
    return set(env.run("python", "-c", script).stdout.split())


def does_its_main_job(env, member):
    if member == "g6-code":
        (env.folder / "a.py").write_text("old = 1\n")
        env.run("g6", "rename", "a.py", "old", "new", "--write")
        return (env.folder / "a.py").read_text() == "new = 1\n"
    if member == "g6-navigator":
        (env.folder / "plan.json").write_text(json.dumps([*PLAN, {"component": "absent", "op": "x"}]))
        issues = json.loads(env.run("g6", "plan", "check", "plan.json", "--json", check=False).stdout)[
            "issues"
        ]
        return (issues[-1]["step"], issues[-1]["code"]) == (1, "G6_E_UNKNOWN_COMPONENT")
    env.run("python", "-m", "synth.generate", "--n", "2", "--no-llm")
    return len(list(env.folder.glob("tasks/filesystem/standard/*/*/verify.py"))) == 2


@pytest.mark.parametrize("tool", ["pip", "uv"])
@pytest.mark.parametrize("source", ["wheel", "path", "git"])
def test_the_members_install_and_work(environment, checkout, wheels, source, tool):
    spell = {
        "wheel": wheels.get,
        "path": checkout.joinpath,
        "git": lambda name: f"{name} @ git+file://localhost{checkout}#subdirectory={name}",
    }[source]
    env = environment(tool)
    env.install(*map(spell, ["g6-core", *COMPONENTS]))
    assert components(env) == set().union(*COMPONENTS.values())
    assert [member for member in COMPONENTS if not does_its_main_job(env, member)] == []


def test_core_alone_serves_an_empty_list_once_its_hint_is_followed(environment, wheels):
    env = environment("pip")
    env.install(wheels["g6-core"])
    refused = env.run("g6", "mcp", check=False)
    assert refused.stderr.startswith("G6_E_EXTRA_NOT_INSTALLED")
    env.run("bash", "-c", refused.stderr[refused.stderr.index("pip install") :])
    with mcp_session(program=env.bin / "g6") as session:
        assert set(session.tools()) == {"g6_list", "g6_find", "g6_describe", "g6_read", "g6_invoke"}
        assert session.call("g6_list")["components"] == []


@pytest.mark.parametrize("member", COMPONENTS)
def test_a_member_alone_adds_only_its_own(environment, wheels, member):
    env = environment()
    env.install(wheels["g6-core"], wheels[member])
    assert components(env) == COMPONENTS[member]
    assert importable(env, HEAVY.union(*OWN_DEPENDENCIES.values())) == OWN_DEPENDENCIES[member]
    assert does_its_main_job(env, member)
    env.run("g6", "doctor")
    env.run("g6", "skills", "export")


@pytest.mark.parametrize("member", COMPONENTS)
def test_uninstalling_a_member_removes_it_and_nothing_else(environment, wheels, member):
    env = environment()
    env.install(*map(wheels.get, ["g6-core", *COMPONENTS]))
    env.uninstall(member)
    others = COMPONENTS.keys() - {member}
    assert components(env) == set().union(*map(COMPONENTS.get, others))
    assert all(does_its_main_job(env, other) for other in others)


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_a_strangers_core_is_never_taken(environment, wheels, tmp_path, tool):
    env = environment(tool)
    (tmp_path / "stranger").mkdir()
    (tmp_path / "stranger/pyproject.toml").write_text('[project]\nname = "g6-core"\nversion = "0.1.0"\n')
    env.run(env.uv, "build", "--wheel", *env.uv_sources, "stranger")
    assert env.install("--find-links", "stranger/dist", wheels["g6-code"], check=False).returncode != 0
    assert not importable(env, {"g6"})


@pytest.mark.parametrize(
    ("kind", "member"), [("block", "g6-core"), ("backend", "g6-code"), ("generator", "g6-synth")]
)
def test_a_new_plugin_installs_and_passes_its_own_tests(environment, wheels, kind, member):
    env = environment()
    env.install(*{wheels["g6-core"], wheels[member]})
    env.run("g6", "plugin", "new", "my-first", "--kind", kind)
    env.install("./my-first[test]")
    assert " passed" in env.run("pytest", "my-first").stdout
    assert "my_first" in env.run("g6", "doctor").stdout
