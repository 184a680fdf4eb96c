"""Forecast scores, money figures and their uncertainty."""

from collections.abc import Mapping
from typing import Any

Figures = Mapping[str, Any]  # a summary, or a part of one, as it is in summary.json
