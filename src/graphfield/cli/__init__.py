"""The command line. It loads NumPy and pandas only once a command runs."""

from collections.abc import Sequence

from graphfield.cli.app import app
from graphfield.cli.streams import say
from graphfield.cli.wording import for_the_shell
from graphfield.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: with status 0, or with 2 and a message if the input is bad."""
    try:
        app(arguments, prog_name="graphfield")
    except InputError as error:
        say(f"Error: {for_the_shell(str(error))}")
        raise SystemExit(2) from None
