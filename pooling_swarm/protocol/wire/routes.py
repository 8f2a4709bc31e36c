"""Who sends each kind of message, and who hears it. Every transport follows this."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from pooling_swarm.protocol.wire.messages import (
    Heartbeat,
    Message,
    Opinion,
    Pool,
    Reading,
    Ready,
    Sensed,
    Step,
    Tick,
)
from pooling_swarm.rules import feels_time, rule_of
from pooling_swarm.scenario import Scenario

Role = Literal['coordinated robot', 'gossiping robot', 'coordinator', 'environment', 'observer']

_ROBOTS: set[Role] = {'coordinated robot', 'gossiping robot'}


class Route(NamedTuple):
    channel: str
    senders: set[Role]
    listeners: set[Role]
    in_use: Callable[[Scenario], object] = lambda scenario: True
    #: Whether each robot has a channel of its own, for the messages that are addressed to it.
    personal: bool = False


def _lockstep(scenario: Scenario) -> bool:
    return scenario.live.lockstep


def has_ticks(scenario: Scenario) -> bool:
    """In lock-step the round is the only clock, so whoever needs the time is told of each."""
    return _lockstep(scenario) and (feels_time(scenario) or rule_of(scenario).READS_RECORDS)


ROUTES: dict[type[Message], Route] = {
    Opinion: Route('opinions', _ROBOTS, {'gossiping robot', 'coordinator', 'observer'}),
    Heartbeat: Route(
        'calls', {'coordinator'}, {*_ROBOTS, 'coordinator', 'environment', 'observer'}
    ),
    Pool: Route('pool', {'coordinator'}, {'coordinated robot'}, personal=True),
    Ready: Route(
        'sensors',
        {'environment'},
        {'coordinator'},
        lambda scenario: scenario.live.simulated_sensors,
    ),
    Tick: Route('ticks', {'coordinator'}, {'coordinated robot'}, has_ticks),
    Step: Route('steps', {'coordinator'}, {'environment'}, _lockstep),
    Sensed: Route('sensors', {'environment'}, {'coordinator'}, _lockstep),
}


def heard_by(role: Role, scenario: Scenario) -> list[type[Message]]:
    routes = ROUTES.items()
    return [kind for kind, route in routes if role in route.listeners and route.in_use(scenario)]


def sent_by(role: Role, scenario: Scenario) -> list[type[Message]]:
    routes = ROUTES.items()
    return [kind for kind, route in routes if role in route.senders and route.in_use(scenario)]


def addressees(message: Message) -> list[str] | None:
    """The robots that a message is for, or None if it is for all who hear its kind."""
    if isinstance(message, Pool):
        return [quote.robot for quote in message.adopters]
    return [message.robot] if isinstance(message, Reading) else None
