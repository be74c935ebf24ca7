import pytest

from frame_metrics._report.draft import Draft


@pytest.fixture
def without_charts(monkeypatch):
    """The charts of rows take most of a small report's time, and no finding rests on them."""
    monkeypatch.setattr(Draft, "draw", lambda *args, **keywords: None)
