"""What an experiment returns, and how that reaches the documentation."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.tables import markdown


@dataclass(frozen=True)
class Result:
    """A picture, and the numbers to compare with the published ones."""

    figure: Figure
    table: pd.DataFrame

    def publish(self, name: str, docs: Path) -> None:
        """Write `figures/<name>.png`, and replace the table that `experiments.md` marks by name."""
        (docs / "figures").mkdir(parents=True, exist_ok=True)
        _save_small(self.figure, docs / "figures" / f"{name}.png")
        if (page := docs / "experiments.md").exists():
            marked = re.compile(rf"(<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
            table = markdown(self.table)
            text = marked.sub(lambda start: f"{start[1]}\n{table}\n\n", page.read_text("utf-8"))
            page.write_text(text, "utf-8")


def _save_small(figure: Figure, path: Path) -> None:
    """A palette of 256 colours takes a third of the bytes."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    picture = Image.open(buffer).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
