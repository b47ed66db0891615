"""What compare.py finds for a workload. The latest of each is kept in build/, for report.py."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

LOG = Path(__file__).parents[1] / "build/measurements.jsonl"


@dataclass
class Measurement:
    name: str
    #: Our best time, and that of our first run.
    seconds: float
    first: float
    peers: dict[str, float] = field(default_factory=dict)
    differing: list[str] = field(default_factory=list)
    peak: int | None = None

    @property
    def ratio(self) -> float:
        """How many times faster than the fastest peer."""
        return min(self.peers.values()) / self.seconds

    @property
    def fastest_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    def __str__(self) -> str:
        row = f"{self.name:56}{self.seconds * 1e3:11.4g} ms"
        if self.peers:
            peers = ", ".join(f"{name} {time * 1e3:.4g}" for name, time in self.peers.items())
            row += f"{self.ratio:8.2f}x  {peers}"
        if self.peak is not None:
            row += f"  peak {self.peak / 1e6:.0f} MB"
        return row + (f"  DIFFERS FROM {', '.join(self.differing)}" if self.differing else "")

    def save(self) -> None:
        LOG.parent.mkdir(exist_ok=True)
        with LOG.open("a") as log:
            print(json.dumps(asdict(self)), file=log)


def load_measurements() -> dict[str, Measurement]:
    rows = map(json.loads, LOG.read_text().splitlines())
    return {row["name"]: Measurement(**row) for row in rows}
