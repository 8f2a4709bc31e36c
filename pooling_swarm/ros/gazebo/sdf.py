"""The arena of a scenario and a seed, as a Gazebo world. Only numbers are written into it."""

from itertools import groupby

from pooling_swarm.results.palette import Colour, colours_of
from pooling_swarm.ros.gazebo.world_file import merged
from pooling_swarm.scenario import Scenario
from pooling_swarm.worlds.arena.doorways import Blockage, Box, Viewpoints
from pooling_swarm.worlds.arena.floor import Floor, laid_floor
from pooling_swarm.worlds.arena.keys import CONTROL_PERIOD, RADIUS, Arena
from pooling_swarm.worlds.arena.ranging import BEAMS, BEARINGS
from pooling_swarm.worlds.arena.sites import MarkedSites
from pooling_swarm.worlds.gazebo import Body, Server
from pooling_swarm.worlds.run import WorldRun

BOX = 'pooling_swarm_box'

# The longest step at which Gazebo's default physics is stable with robots this small.
_STEP = 0.02
_WHEEL, _AXLE, _HEIGHT, _WALL = 0.02, 0.05, 0.04, 0.05
# Marks lie this far above the ground, so that they show on a floor that a world already has.
_PAINT = 0.001
_ROBOT, _GREY, _CONCRETE = (235, 235, 235), (70, 70, 70), (140, 140, 140)
_BOX_HEIGHT, _CARDBOARD = 0.12, (200, 140, 70)


def world_text(scenario: Scenario, *, window: bool, real_time_factor: float) -> str:
    size, colours = scenario.section(Arena).arena_size, colours_of(scenario.names)
    camera = scenario.section(Body).floor_sensor == 'camera'
    file = scenario.section(Server).world_file
    systems = _system('physics', 'Physics')
    if window:
        systems += _system('scene-broadcaster', 'SceneBroadcaster')
    if file:
        systems += _system('contact', 'Contact') + _system('user-commands', 'UserCommands')
    if camera or file:
        systems += _system('sensors', 'Sensors', '<render_engine>ogre2</render_engine>')
    if scenario.subjects.placed:
        poses, marks = Viewpoints(scenario).start_poses(), _bare(size)
    elif scenario.sensors.measuring:
        sites = MarkedSites(scenario)
        poses, marks = sites.start_poses(), _discs(sites, colours) + ('' if file else _bare(size))
    else:
        # In a user's world a camera reads the user's floor, and our tiles would hide it.
        marks = '' if file and camera else _tiles(laid_floor(scenario), colours)
        poses = WorldRun(scenario).poses
    robots = (
        _robot(slot, pose, (_camera(slot) * camera) + (_feelers(slot) if file else ''))
        for slot, pose in enumerate(poses)
    )
    text = f"""<?xml version="1.0"?>
<sdf version="1.9">
  <world name="arena">
    <physics name="fast" type="dart">
      <max_step_size>{_STEP}</max_step_size>
      <real_time_factor>{real_time_factor}</real_time_factor>
    </physics>{systems}
    <scene><grid>false</grid><background>0.9 0.9 0.9</background></scene>
    <light name="sun" type="directional">
      <visualize>false</visualize>
      <cast_shadows>false</cast_shadows>
      <diffuse>1 1 1 1</diffuse>
      <direction>0.3 0.4 -1</direction>
    </light>
    <model name="pooling_swarm_floor">
      <static>true</static>
      <link name="floor">
        <collision name="ground">
          <geometry><plane><normal>0 0 1</normal></plane></geometry>
        </collision>
        {marks}
        {'' if file else _walls(size)}
      </link>
    </model>
    {''.join(robots)}{_blockage(Box(scenario)) if scenario.section(Blockage).box_place else ''}
    {_window(size)}
  </world>
</sdf>
"""
    return merged(file, text) if file else text


def _system(file: str, name: str, settings: str = '') -> str:
    return f"""
    <plugin filename="gz-sim-{file}-system" name="gz::sim::systems::{name}">{settings}</plugin>"""


def _window(size: float) -> str:
    """The whole arena in view, with Gazebo's pause button and clock."""
    view = f'<camera_pose>0 {-0.75 * size} {0.7 * size} 0 0.87 1.5708</camera_pose>'
    docked = '<property key="state" type="string">docked</property>'
    plugins = [
        _panel('MinimalScene', docked, f'<engine>ogre2</engine><scene>scene</scene>{view}'),
        _panel('GzSceneManager', _floating(5, 5)),
        _panel('InteractiveViewControl', _floating(5, 5)),
        _panel('WorldControl', _floating(121, 72, 'left'), '<play_pause>true</play_pause>'),
        _panel('WorldStats', _floating(290, 110, 'right'), '<sim_time>true</sim_time>'),
    ]
    return f'<gui>{"".join(plugins)}</gui>'


def _panel(name: str, placing: str, settings: str = '') -> str:
    bare = '<property key="showTitleBar" type="bool">false</property>'
    return f"""
      <plugin filename="{name}" name="{name}">
        <gz-gui><title>{name}</title>{bare}{placing}</gz-gui>{settings}
      </plugin>"""


def _floating(width: int, height: int, corner: str = '') -> str:
    lines = ''.join(f'<line own="{edge}" target="{edge}"/>' for edge in (corner, 'bottom'))
    return (
        '<property key="state" type="string">floating</property>'
        f'<property key="width" type="double">{width}</property>'
        f'<property key="height" type="double">{height}</property>'
        + (f'<anchors target="MinimalScene">{lines}</anchors>' if corner else '')
    )


def _tiles(floor: Floor, colours: list[Colour]) -> str:
    """One box for each run of equal tiles in a row."""
    tile, parts = floor.size / len(floor.tiles), []
    for row, line in enumerate(floor.tiles.tolist()):
        column = 0
        for colour, run in groupby(line):
            length = len(list(run))
            x, y = (place * tile - floor.size / 2 for place in (column + length / 2, row + 0.5))
            box = _box(x, y, _PAINT - 0.005, length * tile, tile, 0.01)
            parts.append(_mark(f'tiles_{row}_{column}', box, colours[colour]))
            column += length
    return ''.join(parts)


def _discs(sites: MarkedSites, colours: list[Colour]) -> str:
    disc = f'<cylinder><radius>{sites.radius}</radius><length>{2 * _PAINT}</length></cylinder>'
    return ''.join(
        _mark(f'site_{site}', f'<pose>{x} {y} 0 0 0 0</pose><geometry>{disc}</geometry>', colour)
        for site, ((x, y), colour) in enumerate(zip(sites.centres, colours, strict=True))
    )


def _bare(size: float) -> str:
    return _mark('bare', _box(0, 0, -0.005, size, size, 0.01), _CONCRETE)


def _mark(name: str, shape: str, colour: Colour) -> str:
    """It glows, so no shadow fools a camera."""
    glow = f'<material><emissive>{_linear(colour)}</emissive></material>'
    return f'\n        <visual name="{name}">{shape}{glow}</visual>'


def _walls(size: float) -> str:
    middle, length = (size + _WALL) / 2, size + 2 * _WALL
    boxes = [_box(side * middle, 0, _WALL / 2, _WALL, length, _WALL) for side in (-1, 1)]
    boxes += [_box(0, side * middle, _WALL / 2, length, _WALL, _WALL) for side in (-1, 1)]
    return ''.join(_solid(f'wall_{number}', box, _GREY) for number, box in enumerate(boxes))


def _blockage(box: Box) -> str:
    """Its origin is as high as a robot's, so that one order places either."""
    (x, y), shape = box.at(0), _box(0, 0, _BOX_HEIGHT / 2 - _WHEEL, *box.size, _BOX_HEIGHT)
    return f"""
    <model name="{BOX}">
      <static>true</static><pose>{x} {y} {_WHEEL} 0 0 0</pose>
      <link name="box">{_solid('box', shape, _CARDBOARD)}</link>
    </model>"""


def _robot(slot: int, pose: list[float], sensors: str) -> str:
    x, y, heading = pose
    body = f"""<pose>0 0 0.01 0 0 0</pose>
          <geometry><cylinder><radius>{RADIUS}</radius><length>{_HEIGHT}</length></cylinder></geometry>"""
    nose = _box(RADIUS / 2, 0, 0.03, RADIUS, 0.01, 0.004)
    return f"""
    <model name="robot_{slot}">
      <pose>{x} {y} {_WHEEL} 0 0 {heading}</pose>
      <link name="base_link">
        {_inertia(0.15, 1e-4)}{_solid('body', body, _ROBOT)}
        <visual name="nose">{nose}{_paint(_GREY)}</visual>{_skid(1)}{_skid(-1)}
        {sensors}
      </link>{_wheel('left', 1)}{_wheel('right', -1)}{_drive(slot)}
    </model>"""


def _drive(slot: int) -> str:
    wheels = f"""
      <left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
      <wheel_separation>{_AXLE}</wheel_separation><wheel_radius>{_WHEEL}</wheel_radius>
      <topic>/robot_{slot}/cmd_vel</topic><odom_publish_frequency>0.001</odom_publish_frequency>"""
    # The true pose, in the arena's frame. The wheels' own odometry would start at 0 and drift.
    odometry = f"""
      <odom_topic>/robot_{slot}/odom</odom_topic><odom_frame>map</odom_frame>
      <odom_publish_frequency>{1 / CONTROL_PERIOD}</odom_publish_frequency>"""
    return _system('diff-drive', 'DiffDrive', wheels) + _system(
        'odometry-publisher', 'OdometryPublisher', odometry
    )


def _wheel(name: str, side: int) -> str:
    # A sphere touches the floor at one point, so the robot turns as the axle's length says.
    return f"""
      <link name="{name}_wheel">
        <pose>0 {side * _AXLE / 2} 0 0 0 0</pose>{_inertia(0.02, 4e-6)}
        <collision name="tyre">
          <geometry><sphere><radius>{_WHEEL}</radius></sphere></geometry>
        </collision>
      </link>
      <joint name="{name}_axle" type="revolute">
        <parent>base_link</parent><child>{name}_wheel</child><axis><xyz>0 1 0</xyz></axis>
      </joint>"""


def _skid(end: int) -> str:
    """Half a millimetre clear of the floor, so that the wheels carry the weight."""
    return f"""
        <collision name="skid_{end + 1}">
          <pose>{end * 0.025} 0 {0.0055 - _WHEEL} 0 0 0</pose>
          <geometry><sphere><radius>0.005</radius></sphere></geometry>
          <surface><friction><ode><mu>0</mu><mu2>0</mu2></ode></friction></surface>
        </collision>"""


def _camera(slot: int) -> str:
    return f"""<sensor name="floor_camera" type="camera">
          <pose>0 0 -0.011 0 1.5708 0</pose>
          <topic>/robot_{slot}/image</topic><update_rate>1</update_rate><always_on>true</always_on>
          <camera>
            <horizontal_fov>0.8</horizontal_fov>
            <image><width>8</width><height>8</height><format>R8G8B8</format></image>
            <clip><near>0.001</near><far>0.1</far></clip>
          </camera>
        </sensor>"""


def _feelers(slot: int) -> str:
    """For obstacles that only Gazebo knows of. A lidar does not see the body that it is in."""
    return f"""<sensor name="lidar" type="gpu_lidar">
          <topic>/robot_{slot}/scan</topic><always_on>true</always_on>
          <update_rate>{1 / CONTROL_PERIOD}</update_rate>
          <lidar>
            <scan><horizontal>
              <samples>{BEAMS}</samples>
              <min_angle>{BEARINGS[0]}</min_angle><max_angle>{BEARINGS[-1]}</max_angle>
            </horizontal></scan>
            <range><min>{RADIUS / 2}</min><max>10</max></range>
          </lidar>
        </sensor>
        <sensor name="bumper" type="contact">
          <contact><collision>body</collision><topic>/robot_{slot}/contacts</topic></contact>
        </sensor>"""


def _inertia(mass: float, moment: float) -> str:
    moments = ''.join(f'<i{axis}>{moment}</i{axis}>' for axis in ('xx', 'yy', 'zz'))
    return f'<inertial><mass>{mass}</mass><inertia>{moments}</inertia></inertial>'


def _solid(name: str, shape: str, colour: Colour) -> str:
    return f"""
        <collision name="{name}">{shape}</collision>
        <visual name="{name}_look">{shape}{_paint(colour)}</visual>"""


def _box(x: float, y: float, z: float, length: float, width: float, height: float) -> str:
    return (
        f'<pose>{x:.9g} {y:.9g} {z:.9g} 0 0 0</pose>'
        f'<geometry><box><size>{length:.9g} {width:.9g} {height:.9g}</size></box></geometry>'
    )


def _paint(colour: Colour) -> str:
    light = _linear(colour)
    return f'<material><ambient>{light}</ambient><diffuse>{light}</diffuse></material>'


def _linear(colour: Colour) -> str:
    """Gazebo takes light as linear, and its pictures come out in sRGB."""
    return ' '.join(f'{(part / 255) ** 2.2:.4f}' for part in colour) + ' 1'
