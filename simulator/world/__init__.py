"""Level text -> Level -> MDP arrays."""
