"""Robots stand on the nodes of a graph, and meet only along its edges."""

from pooling_swarm.worlds.graph.churn import rewiring
from pooling_swarm.worlds.graph.drawing import picture
from pooling_swarm.worlds.graph.ground import begin, create, move
from pooling_swarm.worlds.graph.keys import Graph, check, of_run, robots_on_graph
from pooling_swarm.worlds.graph.neighbours import draw_listeners, draw_pools, layout, may_meet
from pooling_swarm.worlds.well_mixed import actual, next_observer, reach, size_in_bytes

KEYS = Graph.declared()

DEFAULTS = {'robots': robots_on_graph}
