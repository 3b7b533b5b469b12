import subprocess
import sys

import pytest

from explorer import formats
from tests.formats.transcripts import SESSION, STORIES, THREAD, detect, tasks_in, write


@pytest.mark.parametrize("name", STORIES)
def test_a_format_is_recognised_from_content(name):
    assert detect(STORIES[name]())[0] == name


@pytest.mark.parametrize(
    "record",
    [
        {"type": "summary", "summary": "a report"},
        {"type": "progress", "done": 3},
        {"timestamp": 1, "type": "order", "payload": {}},
        {"sessionId": "s", "uuid": "u"},
    ],
)
def test_a_likeness_to_a_transcript_is_not_enough(record):
    assert detect([record])[0] == "generic"


def test_one_folder_can_mix_formats(tmp_path):
    for name, story in STORIES.items():
        write(tmp_path / f"{name}.jsonl", story())
    assert set(tasks_in(tmp_path)) == {SESSION, THREAD, "P-1", "P-2", "open-alpha.jsonl", "job-1"}


def test_a_format_can_be_forced(tmp_path):
    path = write(tmp_path / "a.jsonl", STORIES["codex"]())
    assert set(tasks_in(path, format="generic")) == {"a.jsonl"}


def test_bookkeeping_is_passed_over_only_in_an_agents_folder(tmp_path):
    (tmp_path / "codex/sessions").mkdir(parents=True)
    (tmp_path / "s/subagents/workflows/w1").mkdir(parents=True)
    assert formats.is_side_file(f"{tmp_path}/codex/history.jsonl")
    assert formats.is_side_file(f"{tmp_path}/codex/session_index.jsonl")
    assert formats.is_side_file(f"{tmp_path}/s/subagents/workflows/w1/journal.jsonl")
    assert not formats.is_side_file(f"{tmp_path}/history.jsonl")
    assert not formats.is_side_file(f"{tmp_path}/s/journal.jsonl")


def test_agent_folders_are_those_that_exist_each_once(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert formats.agent_folders() == []
    for folder in (".claude/projects", ".config/claude/projects", ".codex", "elsewhere/archived_sessions"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{tmp_path}/.claude")
    monkeypatch.setenv("CODEX_HOME", f"{tmp_path}/elsewhere")
    assert formats.agent_folders() == [
        ("Claude Code", f"{tmp_path}/.claude/projects"),
        ("Claude Code", f"{tmp_path}/.config/claude/projects"),
        ("Codex", f"{tmp_path}/elsewhere"),
    ]


def test_showing_a_record_does_not_load_the_skimming_decoder():
    script = (
        "import sys; from explorer import formats\n"
        "for name in formats.NAMES: formats.named(name)({'fields': {}}).summary({})\n"
        "sys.exit('msgspec' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
