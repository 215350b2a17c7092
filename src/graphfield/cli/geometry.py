"""``graphfield dimension``."""

from pathlib import Path

from graphfield.cli.inputs import load_graph
from graphfield.cli.outputs import check_outputs
from graphfield.cli.streams import answer, say
from graphfield.geometry import dimension
from graphfield.io.files import naming


def measure(path: Path, weight: str, plot: Path | None) -> None:
    """Print the dimension of a graph, and draw the line that it comes from."""
    check_outputs({"--plot": plot}, [path])
    if plot is not None:
        from graphfield.plots.canvas import check_picture_path, new_figure, save_picture

        check_picture_path(plot)
    graph = load_graph(path, weight)
    for note in graph.notes:
        say(note)
    with naming(path):
        result = dimension(graph)
    answer(str(result))
    if plot is not None:
        figure = new_figure(shown=False)
        result.plot(figure.subplots())
        save_picture(figure, plot)
