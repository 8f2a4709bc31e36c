"""The further questions that a node serves. Each is a swarm of its own, named after its file."""

import re
from collections.abc import Callable
from pathlib import Path

from pooling_swarm.errors import InputError
from pooling_swarm.scenario.draft import NAMING_KEYS, refusal
from pooling_swarm.scenario.files import read_keys
from pooling_swarm.scenario.scenario import Scenario

#: These mean nothing among other hypotheses.
_OF_THE_HYPOTHESES = ('prior', 'quality', *NAMING_KEYS)


def questions_of(
    scenario: Scenario, read: Callable[[str], dict[str, object]] = read_keys
) -> dict[str, Scenario]:
    """Each by its name. `read` gives the keys of a file, which outrank those of `scenario`."""
    questions: dict[str, Scenario] = {}
    for place, file in enumerate(scenario.live.questions or (), 1):
        name = Path(file).stem
        try:
            _check_name(name)
            if name in questions:
                raise InputError(f'another question is called {name}; rename one of the files')
            question = _question(scenario, name, place, read(file))
            for other, its in {'the main question': scenario, **questions}.items():
                _check_apart(question, its, other)
        except InputError as error:
            raise InputError(f'questions: {file}: {error}') from None
        questions[name] = question
    return questions


def question_named(scenario: Scenario, name: str) -> Scenario:
    """Where `scenario` lists no questions, this is one that has the usual swarm."""
    if questions := questions_of(scenario):
        if name not in questions:
            raise InputError(f'there is no question {name!r}; there are {", ".join(questions)}')
        return questions[name]
    _check_name(name)
    return scenario.replace(swarm=f'{scenario.live.swarm}/{name}')


def _check_name(name: str) -> None:
    if not re.fullmatch(r'[A-Za-z][A-Za-z0-9_]*', name) or '__' in name:
        raise InputError(
            f"{name!r} cannot name a question's topics; it must be a letter, and then letters, "
            'digits and single underscores'
        )


def _question(main: Scenario, name: str, place: int, own: dict[str, object]) -> Scenario:
    if own.get('questions'):
        raise InputError(
            'a question cannot have questions of its own, or name a scenario that has; '
            "it takes the node's other keys anyway"
        )
    dropped = ('questions', *(_OF_THE_HYPOTHESES if 'hypotheses' in own else ()))
    keys = {key: value for key, value in main.stated.items() if key not in dropped}
    keys['swarm'] = f'{main.live.swarm}/{name}'
    if own.get('link', main.radio.link) == 'udp':
        keys['link_port'] = main['link_port'] + place
    return Scenario(**keys | own)


def _check_apart(question: Scenario, other: Scenario, called: str) -> None:
    if question.live.swarm == other.live.swarm:
        raise refusal(question, 'swarm', f'{called} has it, and each needs its own')
    if question.radio.link == other.radio.link == 'udp' and all(
        question[key] == other[key] for key in ('link_port', 'link_interface', 'link_address')
    ):
        raise refusal(question, 'link_port', f'{called} has it, and each needs its own')
