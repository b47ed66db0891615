"""R as a peer. It times itself, so that its start and the passing of data do not count."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .workload import Timed


def run_r(call: str, setup: str = "", **arrays: np.ndarray) -> Timed:
    """Time `call`, after `setup`, with each array as an R variable. It must give numbers."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for name, array in arrays.items():
            np.asarray(array, float).T.tofile(Path(folder, name))
            values = f"readBin('{name}', 'double', {array.size})"
            shaped = f"matrix({values}, {len(array)})" if array.ndim == 2 else values
            lines.append(f"{name} <- {shaped}")
        lines += [
            setup,
            f"seconds <- system.time(result <- {call})[['elapsed']]",
            "writeBin(c(seconds, as.double(result)), 'result')",
        ]
        Path(folder, "peer.R").write_text("\n".join(lines))
        subprocess.run(["Rscript", "peer.R"], cwd=folder, check=True, capture_output=True)
        written = np.fromfile(Path(folder, "result"))
    return Timed(written[1:], written[0])
