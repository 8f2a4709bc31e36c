"""The `markers` node: the floor, the robots coloured by belief and their pools, for RViz."""

from collections.abc import Iterable
from itertools import combinations

from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from pooling_swarm.arrays import Floats, Integers
from pooling_swarm.protocol.observer import Observer
from pooling_swarm.results.palette import Colour, colours_of, pale, shade
from pooling_swarm.ros.nodes.peer_node import PeerNode
from pooling_swarm.ros.nodes.place_markers import rgba
from pooling_swarm.ros.nodes.readings import FRAME
from pooling_swarm.ros.settings.keys import in_gazebo
from pooling_swarm.ros.timers import steady_clock
from pooling_swarm.ros.topics import LATCHED
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.sites import MarkedSites
from pooling_swarm.worlds.run import WorldRun

_SECONDS_BETWEEN_PICTURES = 0.2
_MOST_TILES = 100_000


class MarkersNode(PeerNode[Observer]):
    role = 'markers'

    def make_peer(self, scenario: Scenario) -> Observer:
        return Observer(scenario)

    def connect(self) -> None:
        scenario = self.peer.scenario
        self._colours = colours_of(scenario.names)
        if in_gazebo(scenario) and scenario.sensors.measuring:
            self._picture = MarkedSites(scenario).picture()
        else:
            self._world = WorldRun(scenario)
            self._picture = self._world.picture()
        self._floor = self.create_publisher(MarkerArray, f'{scenario.live.swarm}/floor', LATCHED)
        self._swarm = self.create_publisher(MarkerArray, f'{scenario.live.swarm}/markers', 1)
        if self._picture.sites is not None:
            self._floor.publish(MarkerArray(markers=self._sites(self._picture.sites)))
        self._truth: int | None = None
        # For each robot: the pools it has adopted, and when that count last changed.
        self._pooled: dict[str, tuple[int, float]] = {}
        self.create_timer(_SECONDS_BETWEEN_PICTURES, self._draw, clock=steady_clock())

    def _draw(self) -> None:
        truth = self.peer.scenario.truth_in(self.peer.round)
        tiles = self._picture.tiles
        if truth != self._truth and tiles is not None and tiles.size <= _MOST_TILES:
            self._truth = truth
            self._floor.publish(MarkerArray(markers=[self._tiles(tiles)]))
        if self._swarm.get_subscription_count():
            self._swarm.publish(MarkerArray(markers=self._robots_and_pools(self.now())))

    def _tiles(self, tiles: Integers) -> Marker:
        size, shown = self._picture.size, self._world.shown(self.peer.round)
        tile = size / len(tiles)
        centres = [(place + 0.5) * tile - size / 2 for place in range(len(tiles))]
        points = [Point(x=x, y=y, z=-0.005) for y in centres for x in centres]
        colours = (pale(self._colours[shown[each]]) for each in tiles.flat)
        return _marker('floor', Marker.CUBE_LIST, (tile, tile, 0.01), points, colours)

    def _sites(self, sites: Floats) -> list[Marker]:
        discs = []
        for site, (x, y, radius) in enumerate(sites.tolist()):
            disc = Marker(ns='sites', id=site, type=Marker.CYLINDER)
            disc.header.frame_id, disc.color = FRAME, rgba(pale(self._colours[site]))
            disc.pose.position.x, disc.pose.position.y = x, y
            disc.scale.x, disc.scale.y, disc.scale.z = 2 * radius, 2 * radius, 0.001
            discs.append(disc)
        return discs

    def _robots_and_pools(self, now: float) -> list[Marker]:
        opinions, radius = self.peer.census.opinions, self._picture.robot_radius
        places = {name: opinion.place for name, opinion in opinions.items() if opinion.place}
        points = {name: Point(x=1.0 * at.x, y=1.0 * at.y, z=radius) for name, at in places.items()}
        before, self._pooled = self._pooled, {}
        pairs: set[tuple[str, str]] = set()
        for name, place in places.items():
            pools, since = before.get(name, (0, now))
            since = since if pools == opinions[name].pools else now
            self._pooled[name] = opinions[name].pools, since
            if now - since < 1 / self.peer.scenario.live.round_rate:
                pairs.update(combinations(sorted({name, *place.partners} & points.keys()), 2))
        shades = (shade(self._colours, opinions[name].belief) for name in points)
        ends = [points[name] for pair in pairs for name in pair]
        return [
            _marker('robots', Marker.SPHERE_LIST, (2 * radius,) * 3, [*points.values()], shades),
            _marker('pools', Marker.LINE_LIST, (0.006, 0.0, 0.0), ends, [(0, 0, 0)] * len(ends)),
        ]


def _marker(
    name: str, kind: int, scale: tuple[float, ...], points: list[Point], colours: Iterable[Colour]
) -> Marker:
    marker = Marker(
        ns=name, type=kind, points=points, action=Marker.ADD if points else Marker.DELETE
    )
    marker.header.frame_id = FRAME
    marker.scale.x, marker.scale.y, marker.scale.z = scale
    marker.color.a = 1.0
    marker.colors = [rgba(colour) for colour in colours]
    return marker
