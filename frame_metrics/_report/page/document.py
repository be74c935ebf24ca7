"""The page itself."""

from frame_metrics._report.content import Content


def render(content: Content) -> str:
    raise NotImplementedError
