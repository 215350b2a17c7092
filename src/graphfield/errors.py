"""The errors that users meet."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """The input cannot be used. The message names the place and the remedy."""


class MissingExtraError(InputError, ImportError):
    """An optional dependency is not installed."""


class ConvergenceError(InputError):
    """A numerical method did not reach its accuracy, so there is no result to return."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}, which is not installed. Install graphfield "
            f"with the extra '{extra}': pip install \".[{extra}]\" in its source folder."
        ) from error
