import os

import pytest

from g6.core import Refusal
from g6.core.keys import Settings, load_settings, settings_file


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    monkeypatch.setenv("G6_HOME", str(tmp_path))
    return tmp_path / ".env"


def test_the_environment_beats_named_files_which_beat_the_persons_own(own_file, tmp_path, monkeypatch):
    own_file.write_text("G6_A=own\nG6_B=own\nG6_C=own\nG6_D=own\n")
    project_file = tmp_path / ".mcp_env"
    project_file.write_text("G6_A=project\nG6_B=project\nG6_D=\n")
    monkeypatch.setenv("G6_A", "environment")
    settings = load_settings(tmp_path / "absent", project_file)
    assert [settings.get(f"G6_{name}") for name in "ABCDE"] == ["environment", "project", "own", "own", None]
    assert settings_file() == own_file


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfG6_MODEL=a/b\r\n",
        b"# mine\n\nexport G6_MODEL = 'a/b'  # cheap\n",
        b'g6_model="a/b "',
    ],
)
def test_the_file_is_read_as_people_save_it(own_file, saved):
    own_file.write_bytes(saved)
    assert load_settings().get("G6_MODEL") == "a/b"


def test_keys_in_files_stay_out_of_the_environment_and_of_reprs(own_file):
    own_file.write_text("ACME_API_KEY=sk-in-a-file-only\n")
    settings = load_settings()
    assert settings.get("ACME_API_KEY") == "sk-in-a-file-only"
    assert "ACME_API_KEY" not in os.environ
    assert "sk-in" not in repr(settings)


def test_redaction_covers_overridden_keys_and_url_credentials():
    settings = Settings({"A_API_KEY": "first-secret", "B_API_KEY": "none"}, {"A_API_KEY": "second-secret"})
    redacted = settings.redact("first-secret, second-secret, none, https://me:pw@host.test/v1")
    assert redacted == "[redacted], [redacted], none, https://[redacted]@host.test/v1"


@pytest.mark.parametrize(
    "line", ['G6_API_BASE="http://sk-secret', "G6_API_BASE http://sk-secret", "G6_API_BASE:http://sk-secret"]
)
def test_a_malformed_line_is_refused_by_its_number_and_is_not_quoted(own_file, g6, line):
    own_file.write_text(f"G6_MODEL=a/b\r\n\r\n{line}\nG6_MODEL_TIMEOUT=5\n")
    with pytest.raises(Refusal, match=r"\.env, line 3,") as refused:
        load_settings()
    assert "sk-secret" not in str(refused.value)
    assert f"{own_file}, line 3," in g6("doctor").stdout
