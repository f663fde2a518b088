"""Level text -> Level -> MDP arrays. Begin with tiles.py and level.py; dynamics.py builds the arrays."""
