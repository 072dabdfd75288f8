"""The shapes of the charts, as SVG paths. Templates give them their labels and looks.

Strips are drawn in clock minutes across, and stretch to any width without distorting text.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hearthbeat.arrays import Floats, runs
from hearthbeat.routine.trail import SLOT_MINUTES
from hearthbeat.routine.usual import Usual

RADAR_RADIUS = 100
RADAR_HUB = 12  # so that a still hour is a visible ring, not a point
HOUR_ANGLES = (np.arange(24) + 0.5) / 24 * 2 * np.pi


def strip(spans: Iterable[tuple[int, int]], height: float) -> str:
    """A horizontal line at `height` over each span."""
    at_height = f" {height}H"
    return "".join([f"M{start}{at_height}{end}" for start, end in spans])


def columns(movement: Floats) -> str:
    """A column of up to ten units, standing on y = 10, for each slot with movement."""
    slots = np.flatnonzero(movement)
    centres = (slots * SLOT_MINUTES + SLOT_MINUTES // 2).tolist()
    heights = np.minimum(movement[slots] + 1, 10).astype(int).tolist()
    return "".join(f"M{x} 10v-{height}" for x, height in zip(centres, heights, strict=True))


@dataclass(frozen=True)
class Radar:
    day: str
    usual: str
    band: str
    forecast: str = ""


def _points(values: Floats, full_scale: float) -> list[str]:
    radii = RADAR_HUB + (RADAR_RADIUS - RADAR_HUB) * np.nan_to_num(values) / full_scale
    across, down = radii * np.sin(HOUR_ANGLES), -radii * np.cos(HOUR_ANGLES)
    return [f"{x:.0f} {y:.0f}" for x, y in zip(across, down, strict=True)]


def _ring(values: Floats, full_scale: float) -> str:
    """Broken where an hour is missing."""
    points, known = _points(values, full_scale), ~np.isnan(values)
    if known.all():
        return f"M{'L'.join(points)}Z"
    return "".join(f"M{'L'.join(points[start:end])}h0" for start, end in runs(known))


def forecast_radar(hourly: Floats, mean: Floats, forecast: Floats, full_scale: float) -> Radar:
    day, usual, expected = (_ring(values, full_scale) for values in (hourly, mean, forecast))
    return Radar(day, usual, "", expected)


def radar(hourly: Floats, usual: Usual | None, full_scale: float) -> Radar:
    """Midnight is at the top."""
    day = _ring(hourly, full_scale)
    if usual is None or np.isnan(usual.median).all():
        return Radar(day, "", "")
    band = "".join(_ring(np.nan_to_num(edge), full_scale) for edge in (usual.high, usual.low))
    return Radar(day, _ring(usual.median, full_scale), band)
