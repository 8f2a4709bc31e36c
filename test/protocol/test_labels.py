"""What a robot makes of numbers, truth values and scores for a few classes."""

import itertools
import math
from types import SimpleNamespace as Plain

import pytest
from builders import robot

from pooling_swarm import Scenario
from pooling_swarm.protocol import Coordinator
from pooling_swarm.protocol.detector_types import reader_for
from pooling_swarm.protocol.robot.labels import Labels


def watching(names='red,blue,green'):
    return robot(hypotheses=names, max_likelihood_ratio=1000)


@pytest.mark.parametrize(
    ('names', 'number', 'meant'),
    [
        (['red', 'blue', 'green'], 0, 'red'),
        (['red', 'blue', 'green'], 2, 'green'),
        (['red', 'blue'], -1, None),
        (['red', 'blue'], 2, None),
        (['3', '1', '2'], 1, '1'),
        (['3', '1', '2'], 0, None),
        (['red', 'blue'], True, 'blue'),
        (['Yes', 'No'], True, 'Yes'),
        (['Yes', 'No'], 0, 'No'),
        (['fire', 'no_fire'], True, 'fire'),
        (['north', 'south'], False, 'north'),
        (['south', 'north'], False, 'south'),
        (['1', '0'], False, '0'),
        (['red', 'blue', 'green'], True, None),
    ],
)
def test_a_number_goes_by_name_where_the_names_allow_and_else_by_place(names, number, meant):
    a = watching(names)
    a.on_number(number, 0)
    assert [name for name, p in zip(names, a.belief, strict=True) if p > 0.8] == [meant][
        : bool(meant)
    ]
    assert bool(a.incidents.problems(0)) == (meant is None)


@pytest.mark.parametrize(
    ('detections', 'shares'),
    [
        ([[('blue', 0.8)]], [1, 8, 1]),
        ([[('blue', 0.2)]], [1, 2, 1]),
        ([[('GREEN', 0.6), ('red', 0.3)]], [3, 1, 6]),
        ([[('dog', 0.5), ('2', 0.4)]], [1, 1, 8]),
        ([[('red', 0.8)], [('dog', 0.99)], [('blue', 0.6)], []], [10, 7, 3]),
    ],
)
def test_a_frame_is_one_observation_and_unlisted_classes_share_the_rest(detections, shares):
    a = watching()
    a.on_things(detections, 0)
    assert a.observations == 1
    assert a.belief == pytest.approx([share / sum(shares) for share in shares])


@pytest.mark.parametrize('top', [1, 2, 3])
def test_the_top_few_of_a_classifier_that_knows_nothing_favour_no_hypothesis(top):
    labels, totals = Labels(Scenario(hypotheses='a,b,c,d')), [0.0] * 4
    for ranking in itertools.permutations('abcd', top):
        row = labels.likelihood([list(zip(ranking, (0.4, 0.3, 0.2), strict=False))])
        totals = [total + each / sum(row) for total, each in zip(totals, row, strict=True)]
    assert totals == pytest.approx([totals[0]] * 4)


@pytest.mark.parametrize('score', [math.nan, math.inf, -2.0, 0.0])
def test_a_score_that_is_no_probability_is_named(score):
    a = watching()
    a.on_things([[('red', score)]], 0)
    assert (a.observations, a.incidents.counts) == (0, {'invalid likelihood': 1})


def test_vision_messages_are_read_by_their_fields_and_an_empty_one_is_no_evidence():
    a, guess = watching('red,blue'), Plain(class_id='red', score=0.75)
    reader_for('vision_msgs/msg/Detection2DArray', {}.get)(a, Plain(detections=[]), 0)
    assert (a.observations, a.incidents.problems(0)) == (0, [])
    reader_for('vision_msgs/msg/Classification', {}.get)(a, Plain(results=[guess]), 0)
    frame = Plain(detections=[Plain(results=[Plain(hypothesis=guess)])])
    reader_for('vision_msgs/msg/Detection2DArray', {}.get)(a, frame, 0)
    assert a.belief == pytest.approx((0.9, 0.1))


def test_labels_outside_the_hypotheses_reach_the_status_by_name_and_are_bounded():
    a = watching()
    for frame in range(500):
        a.on_things([[('dog', 0.9)], [('red', 0.9)], [(f'{frame}\n' * 99, 0.5)]], 0)
    a.on_evidence('dog', 0)
    coordinator = Coordinator(a.scenario)
    coordinator.receive(a.encode(*a.on_heartbeat(1)), 0)
    problem = coordinator.status(0)['problems'][0]
    assert problem.startswith("/a sees labels outside hypotheses: 'dog' (501), ")
    assert a.incidents.label_counts().endswith('others (496)')
    assert (a.observations, len(a.incidents.labels)) == (500, 100)
    assert 'labels' not in ''.join(a.problems(60))


def searching(names='person,none'):
    return robot(hypotheses=names, rule='tally', simulated_sensors=False)


@pytest.mark.parametrize(
    ('frame', 'meant'),
    [
        ([], 'none'),
        ([('chair', 0.9)], 'none'),
        ([('person', 0.3)], 'person'),
        ([('chair', 0.99), ('Person', 0.3), ('chair', 0.9)], 'person'),
        ([('person', 0.4), ('none', 0.6)], 'none'),
        ([('person', 0.4), ('car', 0.7)], 'car'),
    ],
)
def test_a_frame_names_the_top_thing_that_is_sought_and_else_absence(frame, meant):
    a = searching('person,car,none')
    a.on_detections(frame, 0)
    assert (a.observations, a.verdict(0).leaning) == (1, meant)


def test_a_thing_that_is_more_likely_something_else_is_not_found():
    a = searching()
    a.on_things([[('dog', 0.8), ('person', 0.1)]], 0)
    assert a.verdict(0).leaning == 'none'


def test_other_classes_are_a_problem_only_until_the_detector_has_spelt_one_of_ours():
    a = searching()
    a.on_detections([('people', 0.9)], 0)
    assert "outside hypotheses: 'people'" in ''.join(a.problems(0))
    a.on_detections([('person', 0.9)], 1)
    a.on_detections([('chair', 0.9)], 20)
    assert 'outside' not in ''.join(a.problems(20))


def test_a_number_past_the_list_shows_that_none_is_a_place_in_it():
    a = watching('red,blue')
    for now, number in enumerate([0, 17, 0, 1]):
        a.on_number(number, now)
    assert (a.observations, a.incidents.counts) == (1, {'class ids': 3})
    assert "name the hypotheses by the detector's ids" in ''.join(a.problems(3))


def test_once_class_ids_are_refused_the_frames_that_miss_do_not_count_either():
    a = searching()
    for now, frame in enumerate([[('0', 0.9), ('56', 0.8)], [('0', 0.9)], [], []]):
        a.on_detections(frame, now)
    assert (a.observations, a.incidents.counts) == (0, {'class ids': 4})


@pytest.mark.parametrize('frame', [[('0', 0.9)], [('0', 0.9), ('0', 0.8)]])
def test_what_an_object_detector_finds_is_never_absence_by_its_number(frame):
    """Most call a person 0, which by place would be `none`."""
    a = searching()
    for now in range(9):
        a.on_detections(frame, now)
    assert a.observations == 0
    assert "name the hypotheses by the detector's ids" in ''.join(a.problems(9))


def test_a_classifier_is_known_by_its_type_or_its_several_scores_and_may_call_absence_zero():
    a, b, message = searching(), searching(), Plain(results=[Plain(class_id='0', score=0.9)])
    reader_for('vision_msgs/msg/Classification', {}.get)(a, message, 0)
    b.on_detections([('0', 0.9), ('1', 0.1)], 0)
    assert a.verdict(0).leaning == b.verdict(0).leaning == 'none'


def test_hypotheses_that_are_named_by_class_ids_take_them_and_ignore_the_rest():
    a = searching('0,none')
    for now, frame in enumerate([[('56', 0.9)], [('0', 0.5), ('56', 0.9)], [('0', 0.5)], []]):
        a.on_detections(frame, now, subject=f'frame {now}')
    assert [a.verdict(4, f'frame {now}').leaning for now in range(4)] == ['none', '0', '0', 'none']


TYPES = {
    'yolo_msgs/msg/DetectionArray': {'header': '', 'detections': 'yolo_msgs/msg/Detection'},
    'yolo_msgs/msg/Detection': {'class_id': '', 'class_name': '', 'score': '', 'id': ''},
    'nav_msgs/msg/Path': {'header': '', 'poses': 'geometry_msgs/msg/PoseStamped'},
    'geometry_msgs/msg/PoseStamped': {'header': '', 'pose': ''},
}


def test_any_list_of_things_with_a_class_and_a_score_is_read_and_by_name_if_it_can_be():
    a, read = searching(), reader_for('yolo_msgs/msg/DetectionArray', TYPES.get)
    read(a, Plain(detections=[Plain(class_id=0, class_name='person', score=0.7)]), 0)
    assert a.verdict(0).leaning == 'person'
    assert reader_for('nav_msgs/msg/Path', TYPES.get) is None


def test_a_single_detection_is_read_with_or_without_a_position_where_there_are_no_places():
    a, thing = watching('red,blue'), Plain(results=[Plain(class_id='red', score=0.75)])
    for kind in ('Detection2D', 'Detection3D'):
        (reply,) = reader_for(f'vision_msgs/msg/{kind}', {}.get)(a, thing, 0)
    assert reply.belief == pytest.approx((0.9, 0.1))


@pytest.mark.parametrize(
    ('box', 'pose', 'place'),
    [
        ((0, 0, 0), (2.5, 0, 0), '2_0'),
        ((0, 1.5, 0), (2.5, 1.5, 1), '0_1'),
        ((0, 0, 0), None, '0_0'),
    ],
)
def test_a_thing_is_where_its_box_is_or_else_where_its_result_is(box, pose, place):
    def at(point):
        return Plain(position=Plain(**dict(zip('xyz', point, strict=True))))

    guess = Plain(hypothesis=Plain(class_id='H1', score=0.9), pose=Plain(pose=at(pose or box)))
    thing = Plain(header=Plain(frame_id=''), bbox=Plain(center=at(box)), results=[guess])
    a = robot(rule='tally', place_size=1)
    reader_for('vision_msgs/msg/Detection3D', {}.get)(a, thing, 0)
    assert list(a.verdicts(0)) == [f'cell_{place}']


@pytest.mark.parametrize('kind', ['Int8', 'UInt8', 'Int16', 'UInt16', 'Int32', 'Int64', 'UInt64'])
def test_every_kind_of_whole_number_is_read(kind):
    a = watching()
    reader_for(f'std_msgs/msg/{kind}', {}.get)(a, Plain(data=2), 0)
    assert a.verdict(0).leaning == 'green'


@pytest.mark.parametrize('field', ['name', 'score'])
def test_a_list_of_things_with_only_a_name_or_only_a_score_is_no_detection(field):
    assert reader_for('list', {'list': {'things': 'thing'}, 'thing': {field: ''}}.get) is None


@pytest.mark.parametrize('score', [-0.1, math.inf, math.nan])
def test_one_score_that_is_negative_or_not_finite_spoils_its_frame_and_zero_does_not(score):
    a = watching()
    for each in (score, 0):
        a.on_classes([('red', 0.5), ('blue', 0.25), ('green', 0.25), ('dog', each)], 0)
    assert (a.observations, a.incidents.counts) == (1, {'invalid likelihood': 1})


def test_a_frame_of_unknown_things_is_a_problem_and_an_empty_one_is_not():
    a = watching()
    for frame in ([('dog', 0.9)], []):
        a.on_detections(frame, 0)
    assert a.incidents.counts == {'unknown name': 1, 'nothing detected': 1}


def test_the_first_number_past_the_hypotheses_shows_that_numbers_are_class_ids():
    a = watching()
    assert [len(a.on_number(number, 0)) for number in (2, 3, 2)] == [1, 0, 0]
    assert a.incidents.counts == {'class ids': 2}


def test_an_object_may_be_given_by_any_place_but_that_of_absence():
    a = searching('none,person')
    a.on_detections([('1', 0.9)], 0)
    assert (a.verdict(0).leaning, a.incidents.counts) == ('person', {})


def test_the_likelihood_of_a_frame_is_the_mean_of_its_things():
    things = [[('H1', 0.75), ('H2', 0.25)], [('H1', 0.25), ('H2', 0.75)]]
    assert Labels(Scenario()).likelihood(things) == [0.5, 0.5]


def test_a_long_label_is_shown_by_its_first_24_characters():
    a = watching()
    a.on_evidence('x' * 30, 0)
    assert a.incidents.label_counts() == f"'{'x' * 24}' (1)"


def test_a_known_name_that_is_dropped_for_another_reason_is_no_stray_label():
    a = robot(sensing=False)
    a.on_evidence('H1', 0)
    assert not a.incidents.has_labels(0)
