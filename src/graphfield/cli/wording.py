"""The library's messages, in the terms of the command line."""

import re

_PHRASES = {
    r"Name the likelihood:": "Choose with --likelihood:",
    r"name (?:the|their) likelihood": "choose with --likelihood",
    r", or supply noise_sd and a prior with an amplitude": ", or give --noise-sd",
    r"replace it with NaN": "leave those cells empty",
    r"For labels, use 'bernoulli'": "For labels, use --likelihood bernoulli",
    r"needs trials": "needs --trials COLUMN",
    r"weight=(?:'weight')? or --weight": "--weight",
    r", or its ids in nodes=": "",
    r"use Graph\(geopandas\.read_file\(path\)\) or ": "",
    r"fraction=\S+ and skip=\d+ need (\d+)\. Raise fraction, or lower skip": r"it takes \1",
    r"\bn_jobs must be None, ": "--jobs must be ",
    r"\b(likelihood|prior|engine|inference)='(\w+)'": r"--\1 \2",
    r"^(exposure|trials) (?=does not go)": r"--\1 ",
    r"(?<![\w'])noise_sd(?![\w'])": "--noise-sd",
}

_QUOTED_OR_Y = re.compile(r"""(?<!\w)(?:'.*?'|".*?")(?!\w)|(?<!\S)(y)(?= )""")


def for_the_shell(message: str) -> str:
    """Replace the library's arguments with the command's options.

    >>> for_the_shell("Leave it out, or use likelihood='poisson'.")
    'Leave it out, or use --likelihood poisson.'
    """
    for phrase, replacement in _PHRASES.items():
        message = re.sub(phrase, replacement, message)
    return message


def about_column(message: str, column: object) -> str:
    """Say which column a message of `gf.fit` is about, where it speaks of y.

    >>> about_column("y is inf at node 'x y z'.", "speed")
    "Column 'speed' is inf at node 'x y z'."
    >>> about_column("The count is -1 at node 7.", "cases")
    "Column 'cases': The count is -1 at node 7."
    """

    def named(found: re.Match[str]) -> str:
        return f"{'column' if found.start() else 'Column'} {column!r}" if found[1] else found[0]

    message = for_the_shell(message)
    reworded = _QUOTED_OR_Y.sub(named, message)
    return reworded if reworded != message else f"Column {column!r}: {message}"
