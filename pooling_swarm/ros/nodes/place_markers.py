"""The places and their verdicts, for RViz."""

from collections.abc import Mapping

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from pooling_swarm.places.shapes import Polygon, Shape
from pooling_swarm.results.palette import Colour, colours_of
from pooling_swarm.scenario import Scenario

_GREY = 150, 150, 150
_THICK, _THIN, _TEXT_HEIGHT = 0.12, 0.03, 0.3


def rgba(colour: Colour) -> ColorRGBA:
    red, green, blue = colour
    return ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0)


def markers_of(
    places: Mapping[str, tuple[Shape, str | None, str | None]], scenario: Scenario, frame: str
) -> MarkerArray:
    """Each place has its shape, its answer and its leaning. A mere leaning is drawn thin."""
    colours = dict(zip(scenario.names, colours_of(scenario.names), strict=True))
    markers = [Marker(action=Marker.DELETEALL)]
    for number, (name, (shape, answer, leaning)) in enumerate(places.items()):
        colour = rgba(colours[leaning] if leaning else _GREY)
        corners = [Point(x=float(x), y=float(y)) for x, y in (*shape.outline, shape.outline[0])]
        outline = Marker(
            ns='places', id=number, type=Marker.LINE_STRIP, color=colour, points=corners
        )
        outline.scale.x = _THICK if answer else _THIN
        state = answer or (f'{leaning}?' if leaning else 'unseen')
        label = Marker(ns='verdicts', id=number, type=Marker.TEXT_VIEW_FACING, color=colour)
        label.text, label.scale.z = f'{name}\n{state}', _TEXT_HEIGHT
        at = label.pose.position
        at.x, at.y, at.z = *map(float, shape.centre), _TEXT_HEIGHT
        markers += [outline, label]
    for marker in markers:
        marker.header.frame_id = frame
    return MarkerArray(markers=markers)


def shapes_in(message: MarkerArray) -> dict[str, Shape]:
    outlines = {each.id: each.points for each in message.markers if each.ns == 'places'}
    return {
        each.text.partition('\n')[0]: Polygon(tuple((at.x, at.y) for at in outlines[each.id][:-1]))
        for each in message.markers
        if each.ns == 'verdicts' and len(outlines.get(each.id, ())) > 3
    }
