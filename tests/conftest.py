from pathlib import Path

import pytest

from explorer.demo.ledger import LedgerWriter

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Every test has its own home and cache, so none can reach a real agent folder."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("EVEX_CACHE_DIR", str(home / "cache"))
    return home / "cache"


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the shared samples are not beside this checkout")
    return SAMPLES


@pytest.fixture
def ledger(tmp_path):
    return LedgerWriter(tmp_path / "project" / ".towow")
