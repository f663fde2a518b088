"""Settings in plain words, for a reader who has not met their flags."""

from typing import NamedTuple

from simulator.explain.names import sentence
from simulator.settings import ALL_SETTINGS


class Wording(NamedTuple):
    name: str
    advice: str


_FALLS = "With time or visits it halves after the half-life; linear and factor follow the episodes."
_WORDINGS = {
    "step": ("Reward of a step", "Paid for each move onto grass. Below 0 it hurries the agent along."),
    "pit": ("Reward of a fall", "Paid for falling into a pit. The worse it is, the wider a berth SARSA gives."),
    "terminal": ("Reward of the goal", "Paid for reaching a terminal that has no reward of its own."),
    "slip": ("Chance of a slip", "How often a move veers off. The more it does, the riskier an edge is."),
    "payout": ("The goal pays on", "A terminal pays on arrival, or on one more move that exits from it."),
    "moves": ("Moves", "2 is right and left, 4 adds up and down, 8 the diagonals, and 9 staying put."),
    "bump": ("Reward of a bump", "Paid for a blocked move, in place of the cell's reward."),
    "slip-to": ("A slip goes to", "The two neighbouring directions, or evenly to all the others."),
    "gusts": ("Chance of a gust", "How often the wind pushes one cell more or one less."),
    "ends": ("An episode ends at", "A terminal; or, with items, also when the last item or chest is collected."),
    "seed": ("Random seed", "The same seed gives the same run. Try another to see what was luck."),
    "gamma": ("Discount γ", "What a reward is worth if it comes a step later. Low values are short-sighted."),
    "exploration": (
        "Explores by",
        "Random moves (ε-greedy), favouring good ones (softmax) or little tried ones (UCB).",
    ),
    "epsilon": ("Random moves ε", "The chance of a random move. More finds new ways, and more accidents."),
    "epsilon-decay": ("ε falls with", f"Explore less as the run goes on. {_FALLS}"),
    "epsilon-floor": ("Least ε", "A falling ε stops here, so that the agent never quite stops exploring."),
    "temperature": ("Temperature", "Hot chooses almost evenly among the moves; 0 always takes the best."),
    "temperature-decay": ("It cools with", f"Explore less as the run goes on. {_FALLS}"),
    "temperature-floor": ("Least temperature", "A falling temperature stops here."),
    "ucb-c": ("Curiosity c", "The weight of the bonus for little tried moves. More explores for longer."),
    "alpha": (
        "Step size α",
        "How far a value moves towards its target. Large is quick but noisy; decay and 1/k fall with visits.",
    ),
    "alpha-decay": ("α falls with", f"Smaller steps let the values settle. {_FALLS}"),
    "alpha-floor": ("Least α", "A falling α stops here, so that the learner can still follow a change."),
    "half-life": ("Half-life", "The episodes or visits after which a falling value is halved."),
    "decay-episodes": ("Episodes to fall", "The episodes in which a linear fall reaches its least value."),
    "decay-factor": ("Factor of the fall", "A falling value is multiplied by this after each episode."),
    "sampling": ("Learns from", "Episodes that the agent walks, or states and moves drawn evenly from the whole map."),
    "policy": ("Policy to evaluate", "A random one, the optimal one, or the other learner's greedy policy."),
    "features": ("Keeps values in", "A table has a number for each cell. Features share numbers between cells."),
    "block-size": ("Side of a tile", "In cells. Larger tiles spread what is learned further, and blur it."),
    "tilings": ("Tilings", "How many offset grids of tiles are laid over the map. More see finer detail."),
    "initial-q": ("First guess", "Every value starts here. A high guess makes the agent try everything."),
    "max-steps": ("Longest episode", "An episode is cut off after so many steps. Auto grows with the level."),
    "sweeps": (
        "Sweeps are",
        "Synchronous reads the last sweep's values; in-place reads the newest, and is often quicker.",
    ),
    "initial-values": ("First values", "Zero or random. The planner reaches the same answer from either."),
    "tolerance": ("Stops within", "The planner stops when no value changes by more than this in a sweep."),
    "n-steps": ("Steps ahead n", "Real rewards in a target before the estimate. More carries news further back."),
    "planning-steps": (
        "Replays a step",
        "Remembered moves learned from after each real one. More needs fewer episodes.",
    ),
    "kappa": (
        "Curiosity κ",
        "Planning adds κ√τ to the reward of a move untried for τ steps, to find what has changed.",
    ),
    "theta": ("Least priority θ", "A move is queued for replay if its error is larger than this."),
    "lambda": ("Trace decay λ", "How far back along the trail an update reaches: 0 is one step, 1 the whole episode."),
    "traces": ("Traces are", "On a revisit, a replacing trace returns to 1, and an accumulating one gains 1."),
    "evaluation-episodes": ("Episodes a round", "Episodes of evaluation before each improvement of the policy."),
    "policy-alpha": ("Policy's step size", "How far each update shifts the chances of the moves."),
    "baseline": ("Baseline", "Subtract V(S) from each return, which makes the updates less noisy."),
    "returns": ("Counts returns of", "A state's first visit in an episode, or every visit."),
}


def wording(name: str) -> Wording:
    """A setting that is not listed goes by its flag and its line of help."""
    plain = sentence(name.replace("-", " ")), f"{sentence(ALL_SETTINGS[name].help)}."
    return Wording(*_WORDINGS.get(name, plain))
