"""Ways to read a chart's specification."""


def encodings(chart, channel):
    """Those of the layers that have a field on this channel, without the guides."""
    spec = chart.to_dict()
    found = (layer["encoding"].get(channel, {}) for layer in spec.get("spec", spec)["layer"])
    return [channel for channel in found if not channel.get("field", "_guide").endswith("_guide")]


def notes(chart):
    """The subtitle, however it is wrapped."""
    lines = chart.to_dict()["title"].get("subtitle", [])
    return lines if isinstance(lines, str) else " ".join(lines)
