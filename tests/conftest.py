import pytest

from bellman_tui.render.canvas import alphabet

pytest.register_assert_rewrite("arithmetic", "driving")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Every test has its own working folder and lesson record, and plain colours."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bellman_tui.teach.record.user_data_path", lambda name: tmp_path / name)
    for name in "NO_COLOR", "TEXTUAL_THEME", "BELLMAN_ASCII", "BELLMAN_LIGHT":
        monkeypatch.delenv(name, raising=False)
    yield
    alphabet.use_ascii(False)


@pytest.fixture
def cli():
    from click.testing import CliRunner

    from bellman_tui.cli import main

    return lambda *arguments, **options: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False, **options
    )
