"""A node's scenario as ROS parameters."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from pooling_swarm.errors import InputError
from pooling_swarm.ros.settings.keys import node_scenario, told
from pooling_swarm.ros.settings.roles import ROLES
from pooling_swarm.ros.settings.sources import Sources
from pooling_swarm.scenario import Scenario, all_keys
from pooling_swarm.scenario.unused import unused_notice

# By the whole process, so that a crowd of nodes says each once.
_named_as_unused: set[str] = set()
_said: set[str] = set()


class ScenarioParameters:
    """The node must declare its overrides automatically: that is how they arrive untyped."""

    def __init__(self, node: Node, role: str, keys: Mapping[str, object], sources: Sources) -> None:
        self._node, self._role = node, ROLES[role]
        given = {name: each.value for name, each in node.get_parameters_by_prefix('').items()}
        for name in given.keys() & all_keys().keys():
            node.undeclare_parameter(name)

        def warn(text: str) -> None:
            if text not in _said:
                _said.add(text)
                node.get_logger().warning(text)

        sources = replace(sources, inherited=given)
        stated = sources.for_node(node.get_fully_qualified_name(), warn)
        self.scenario = node_scenario(role, told(role, {**keys, **stated}))

    def declare(self, retune: Callable[[Scenario], None], fixed: Collection[str]) -> None:
        """Show the role's keys, and pass each valid change to `retune`. The `fixed` have none."""
        self._retune = retune
        values = self.scenario.as_dict()
        if len(self.scenario.question.priors) > 1:  # A ROS parameter holds no list of lists.
            values['prior'] = json.dumps(values['prior'])
        self._live = [name for name in self._role.live if name not in fixed]
        declarations = [
            (name, values[name], _describe(name, values[name], name in self._live))
            for name in self._role.parameters(self.scenario)
        ]
        self._node.declare_parameters('', declarations, ignore_override=True)
        self._node.add_on_set_parameters_callback(self._on_set)
        self._stale = self._refreshing = False
        self._name_unused_keys()

    def refresh(self) -> None:
        """After a change, show each value in its own type, and what now follows from it.

        That states nothing: a value that was derived goes on following.
        """
        if not self._stale:
            return
        self._stale, self._refreshing = False, True
        values = self.scenario.as_dict()
        # To set a parameter to no value would delete it.
        self._node.set_parameters_atomically(
            [Parameter(name, value=values[name]) for name in self._live if values[name] is not None]
        )
        self._refreshing = False

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {each.name: each.value for each in parameters if each.name in self._live}
        if None in changes.values():
            reason = "a key cannot be deleted; one whose default is derived returns to it with ''"
            return SetParametersResult(successful=False, reason=reason)
        if changes and not self._refreshing:
            try:
                scenario = self.scenario.replace(**changes)
                self._retune(scenario)
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self.scenario, self._stale = scenario, True
            self._name_unused_keys()
        return SetParametersResult(successful=True)

    def _name_unused_keys(self) -> None:
        if names := [name for name in self.scenario.unused_keys if name not in _named_as_unused]:
            _named_as_unused.update(names)
            self._node.get_logger().warning(unused_notice(self.scenario, names))


def _describe(name: str, value: object, live: bool) -> ParameterDescriptor:
    key = all_keys()[name]
    descriptor = ParameterDescriptor(
        description=key.meaning,
        additional_constraints=key.kind.allowed
        + ('' if live else '; fixed at start, because the rest of the swarm relies on it'),
        read_only=not live,
        dynamic_typing=True,  # So that 1 does for 1.0, and auto for a weight.
    )
    if key.kind.bounds:
        low, high = key.kind.bounds
        if isinstance(key.kind.convert(high) if value is None else value, int):
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        else:
            span = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [span]
    return descriptor
