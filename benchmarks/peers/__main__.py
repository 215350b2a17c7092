"""Run graphfield and its peers on the same data, and print the results as Markdown.

Times run from the data in memory to every node's estimate and uncertainty, tuning included. They
leave out starting the process, and compiling that is done once for all fits. Peak memory is the
whole process's. A figure in brackets is the ratio to graphfield's.
"""

import argparse
import sys
from collections.abc import Sequence

from benchmarks.peers import contests
from benchmarks.peers.roster import OURS, PEERS
from benchmarks.peers.running import Referee
from benchmarks.peers.standings import standings
from benchmarks.problems import MissingData


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    problems = f"default: {' '.join(contests.DEFAULT)}; a mesh may have any size"
    parser.add_argument("problems", nargs="*", default=contests.DEFAULT, help=problems)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: all")
    parser.add_argument("--limit", type=float, default=120, help="seconds a run (default: 120)")
    parser.add_argument("--seed", type=int, default=0, help="of the data and splits (default: 0)")
    options = parser.parse_args(arguments)
    try:
        builders = {name: contests.builder(name) for name in options.problems}
    except ValueError as error:
        parser.error(str(error))

    referee, entrants = Referee(options.limit), [OURS, *(PEERS[name] for name in options.peers)]
    for name, build in builders.items():
        try:
            contest = build(options.seed)
        except MissingData as error:
            print(f"### {name}\n\nSkipped. {error}\n")
            continue
        outcomes = []
        for entrant in entrants:
            if contest.task.kind in entrant.methods:
                print(f"{name}: {entrant.name}", file=sys.stderr)
                outcomes.append((entrant, referee.run(entrant, contest)))
        print(standings(contest, outcomes), flush=True)


if __name__ == "__main__":
    main()
