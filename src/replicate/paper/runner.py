"""Run notebooks through papermill, all at once. As a script, refresh their stored outputs."""

import json
import logging
import platform
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from replicate.paper import ROOT

PACKAGES = ("relative-belief-replication", "numpy", "scipy", "pandas", "matplotlib", "papermill")
FOLDS = {  # for each tag, what folds a cell in JupyterLab, and how the site labels the fold
    "hide-input": {"jupyter": {"source_hidden": True}},
    "hide-cell": {"jupyter": {"source_hidden": True, "outputs_hidden": True}},
    "solution": {"mystnb": {"code_prompt_show": "Solution", "code_prompt_hide": "Solution"}},
}
LOCAL_SOCKETS = sys.platform != "win32"  # kernels that start together can race for a TCP port

logging.getLogger("papermill").addHandler(logging.NullHandler())  # failures are raised instead


class NotebookError(RuntimeError):
    """A notebook did not run to its end."""


def notebooks() -> list[Path]:
    return sorted((ROOT / "notebooks").glob("*.ipynb"))


def run(paths: Sequence[Path], parameters: dict[str, object]) -> dict[Path, NotebookNode]:
    with running(paths, parameters) as executed:
        return executed


@contextmanager
def running(
    paths: Sequence[Path], parameters: dict[str, object]
) -> Iterator[dict[Path, NotebookNode]]:
    """Execute the notebooks alongside the block, and wait for them. No kernel outlives it."""
    started = time.monotonic()
    print(f"Running {', '.join(path.name for path in paths)}", flush=True)
    kernels: list[AsyncKernelManager] = []
    executed: dict[Path, NotebookNode] = {}

    class Kernel(AsyncKernelManager):
        """This interpreter, whatever kernels the user has."""

        def __init__(self, **options: object) -> None:
            if LOCAL_SOCKETS:
                name = f"{scratch}/{id(self):x}"
                options |= {"transport": "ipc", "ip": name, "connection_file": f"{name}.json"}
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            kernels.append(self)

    # The path of a socket has room for 103 bytes.
    short = min(gettempdir(), "/tmp", key=len) if LOCAL_SOCKETS else None
    with TemporaryDirectory(dir=short) as scratch, ThreadPoolExecutor(len(paths)) as pool:
        futures = {}
        try:
            for path in paths:
                futures[pool.submit(_execute, path, parameters, Kernel)] = path
            yield executed
            for future in as_completed(futures):
                path = futures[future]
                executed[path] = future.result()
                seconds = time.monotonic() - started
                print(f"[{len(executed)}/{len(paths)}] {path.name} ({seconds:.1f} s)", flush=True)
        except KeyboardInterrupt:
            waiting = ", ".join(path.name for path in paths if path not in executed)
            raise KeyboardInterrupt(f"before the end of {waiting}") from None
        finally:
            while wait(futures, timeout=0.05).not_done:  # a kernel may still be starting
                for kernel in kernels:
                    _kill(kernel)


def _kill(kernel: AsyncKernelManager) -> None:
    if process := getattr(kernel.provisioner, "process", None):
        process.kill()


def _execute(
    path: Path, parameters: dict[str, object], kernel: type[AsyncKernelManager]
) -> NotebookNode:
    """Run one notebook, and raise `NotebookError` if it does not reach its end."""
    loop = ensure_event_loop()  # papermill would open one for this thread and leave it open
    try:
        notebook: NotebookNode = papermill.execute_notebook(
            nbformat.read(path, as_version=4),
            None,
            parameters,
            kernel_name="python3",
            progress_bar=False,
            kernel_manager_class=kernel,
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        raise NotebookError(f"{path.name}: {error.ename}: {error.evalue}") from error
    except Exception as error:  # a dead kernel, or a file that is no notebook
        raise NotebookError(f"{path.name}: {type(error).__name__}: {error}") from error
    finally:
        loop.close()
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    if any(output.output_type == "error" for output in outputs):  # papermill lets this one pass
        raise NotebookError(f"{path.name}: a cell called sys.exit()")
    return notebook


def record(executed: dict[Path, NotebookNode], folder: Path) -> None:
    """Keep the notebooks as they ran, and say what they ran on."""
    folder.mkdir()
    for path, notebook in executed.items():
        nbformat.write(notebook, folder / path.name)
    environment = {"platform": platform.platform(), "python": platform.python_version()}
    environment |= {name: version(name) for name in PACKAGES}
    (folder / "environment.json").write_text(json.dumps(environment, indent=2) + "\n")


def store(path: Path, notebook: NotebookNode) -> None:
    """Save an executed notebook without the times and versions that differ from run to run."""
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        for tag in tags:
            cell.metadata |= FOLDS.get(tag, {})
    nbformat.write(notebook, path)


if __name__ == "__main__":
    try:
        for path, notebook in run([Path(name) for name in sys.argv[1:]] or notebooks(), {}).items():
            store(path, notebook)
    except NotebookError as error:
        sys.exit(f"error: {error}")
