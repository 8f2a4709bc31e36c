"""The one schema behind YAML files, ROS parameters, launch arguments and flags."""

from pooling_swarm.scenario.catalogue import all_keys, find_key, refuse_typos, standard_keys
from pooling_swarm.scenario.draft import refusal
from pooling_swarm.scenario.files import read_keys, write_keys
from pooling_swarm.scenario.keys import Key, Section, derived, key
from pooling_swarm.scenario.scenario import Scenario
from pooling_swarm.scenario.sections import KEYS

__all__ = [
    'KEYS',
    'Key',
    'Scenario',
    'Section',
    'all_keys',
    'derived',
    'find_key',
    'key',
    'read_keys',
    'refusal',
    'refuse_typos',
    'standard_keys',
    'write_keys',
]
