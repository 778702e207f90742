"""Whole processes, from start to exit."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

from benchmarks.timing import Race

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
IMPORTS = "import numpy, pandas, scipy.stats, matplotlib.pyplot"


def races():
    with tempfile.TemporaryDirectory() as folder:

        def race(name, ours, theirs, target, times=1):
            def run(command, times):
                for _ in range(times):
                    words = [sys.executable, *shlex.split(command)]
                    subprocess.run(words, cwd=folder, check=True, capture_output=True)

            return Race(name, lambda: run(ours, 1), lambda: run(theirs, times), target, None)

        yield race(
            "import replicate, beside import arviz", "-c 'import replicate'", "-c 'import arviz'", 2
        )
        check = (
            "-m replicate check bernoulli --n 20 --successes 17 --prior beta(5,20) --hypothesis .25"
        )
        yield race(
            "check on statistics, beside import scipy.stats",
            check,
            "-c 'import scipy.stats'",
            1 / 1.5,
        )

        kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
        empty = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(IMPORTS)], metadata=kernel
        )
        nbformat.write(empty, Path(folder, "imports.ipynb"))
        baseline, count = (
            "-m papermill imports.ipynb out.ipynb",
            len(list(NOTEBOOKS.glob("*.ipynb"))),
        )
        notebook = shlex.quote(str(NOTEBOOKS / "bernoulli.ipynb"))
        one = f"-m papermill {notebook} out.ipynb -p n 500 -p successes 41"
        yield race("One notebook, beside one that only imports", one, baseline, 0.5)
        name = f"reproduce, beside {count} notebooks that only import"
        yield race(name, "-m replicate reproduce --out out", baseline, 1, count)

        gain = np.random.default_rng().normal(0.3, 1, 10**7).round(6)
        pd.DataFrame({"gain": gain}).to_csv(Path(folder, "big.csv"), index=False)
        read = "-c 'import pandas; pandas.read_csv(\"big.csv\")'"
        for prior in (
            "location-scale --prior normal_gamma(0,1,5,5)",
            "normal-location --sd 1 --prior norm(0,1)",
            "normal-location --sd 1 --prior cauchy(0,1)",
        ):
            name = f"check on 1e7 rows, {prior.split()[-1]}, beside pandas"
            yield race(name, f"-m replicate check {prior} --data big.csv --hypothesis 0", read, 0.5)
