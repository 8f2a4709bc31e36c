"""No command takes a flag and then ignores it."""

import argparse
import inspect
import re
from importlib import import_module

import pytest

from pooling_swarm.cli import COMMANDS, options, recorded, run_command, web
from pooling_swarm.rules import RULES
from pooling_swarm.scenario import KEYS, Scenario, all_keys


def parser_of(name):
    command, parser = (
        import_module(f'pooling_swarm.cli.{name.replace("-", "_")}'),
        argparse.ArgumentParser(),
    )
    command.configure(parser)
    return command, parser


@pytest.mark.parametrize('name', COMMANDS)
def test_every_command_reads_each_flag_of_its_own(name):
    command, parser = parser_of(name)
    source = ''.join(map(inspect.getsource, (command, recorded, options, web)))
    for action in parser._actions:
        if action.dest not in (*all_keys(), 'help', 'use_sim_time'):
            assert re.search(rf"options(\.|, '){action.dest}\b", source), action.dest


@pytest.mark.parametrize(
    'command',
    [
        'ask --hypotheses pallet,person',
        'ask --risk 1e-9',
        'watch --noise 0.2',
        'watch --robots 3',
        'simulate --link-port 5000',
        'simulate --walk false',
        'sweep --vary weight=0.2,0.3 --out unused.csv --headless',
        'tune --link-interface lo',
        'compare --world-file room.sdf',
        'run --link-port 5000',
        'validate --link-address broadcast',
    ],
)
def test_a_key_that_a_command_has_no_use_for_is_refused(refusal, command):
    flag = [word for word in command.split() if word.startswith('--')][-1]
    assert f'{flag} is not allowed' in refusal(*command.split())


@pytest.mark.parametrize('name', ['round_rate', 'comm_range', 'movement'])
def test_help_gives_the_default_that_a_patrol_has(name):
    value = str(Scenario(world='patrol')[name]).removesuffix('.0')
    assert (
        f' {value} on a patrol'
        in parser_of('run')[1]._option_string_actions['--' + name.replace('_', '-')].help
    )


@pytest.fixture
def check(monkeypatch, tmp_path, capsys):
    """Runs a command only as far as its check of the flags, and gives what it has said."""

    def checked(*arguments, real=options.check_use, **keywords):
        real(*arguments, **keywords)
        raise BrokenPipeError

    def check(command):
        with pytest.raises(BrokenPipeError):
            run_command(command.split())
        return capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(options, 'check_use', checked)
    monkeypatch.setattr('pooling_swarm.ros.launch.supervisor.require_ros', lambda: None)
    return check


SIMULATING = ['simulate', 'sweep --vary robots=3 --out s.csv', 'tune', 'compare --rules sprod']
LIVE = ['run', 'validate']


@pytest.mark.parametrize('command', [*SIMULATING, *LIVE, 'ask', 'watch', 'watch --link udp'])
def test_no_command_takes_the_flag_of_another_rule_or_world(check, refusal, command):
    """Even at its default. Each has the rule sprod, or tally where it watches real robots."""
    ours = RULES.extension('tally').keys if 'udp' in command else ()
    foreign = [key for name, key in all_keys().items() if name not in KEYS and key not in ours]
    # A floor or a graph chooses its world.
    tried = [key for key in foreign if key.default and key.name not in ('floor', 'graph')]
    assert len(tried) > 20
    for key in tried:
        flag = '--' + key.name.replace('_', '-')
        assert f'{flag} is not allowed' in refusal(*command.split(), flag, key.default)


@pytest.mark.parametrize(
    ('command', 'cause'),
    [
        ('simulate --rule tally --alpha 0.2', 'rule tally does not use alpha'),
        ('simulate --processes 2', 'only live nodes use processes'),
        ('simulate --simulated-sensors false', 'no bearing'),
        ('simulate --outage 3 --message-loss 0.1', 'without partition_rate or crash_rate'),
        ('run --view-range 3', 'without places or place_size, nothing uses view_range'),
        ('validate --lockstep false', 'always compared in lock-step'),
        ('sweep --out s.csv --vary trim=0.1,0.2', 'rule sprod does not use trim'),
        ('sweep --out s.csv --vary link_port=5000,5001', 'no bearing'),
        ('sweep --out s.csv --vary rule=ledger,voter --weight 0.5', 'does not use weight'),
        ('sweep --out s.csv --vary weight=0.2,0.3 --weight 0.5', 'that key is varied'),
        ('tune --pool-size 4', 'what tune chooses'),
        ('tune --rule tally --noise 0.1 --alpha 0.2', 'rule tally does not use alpha'),
        ('compare --rule tally', 'with --rules'),
        ('compare --rules ledger,voter --weight 0.5', 'does not use weight'),
        ('compare --rules ledger,sprod:weight=0.4 --weight 0.5', 'brings its own'),
        ('compare --rules ledger:weight=0.5', 'rule ledger does not use weight'),
        ('league --out table --rules sprod:trim=0.1', 'rule sprod does not use trim'),
        ('watch --link udp --noise 0.2', 'no bearing'),
        ('watch --link-interface wlan0', 'it needs --link udp'),
    ],
)
def test_a_flag_that_would_change_nothing_is_refused_with_the_cause(
    monkeypatch, tmp_path, refusal, command, cause
):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal(*command.split())


@pytest.mark.parametrize(
    'command',
    [
        'compare --trim 0.2 --weight 0.5 --risk 0.01',
        'compare --rules tally --alpha 0.2',
        'sweep --out s.csv --vary rule=ledger,robust --trim 0.2',
        'sweep --out s.csv --vary world=well_mixed,arena --vary fill=0.6,0.7',
        'sweep --out s.csv --vary crash_rate=0,0.01 --outage 3',
        'tune --noise 0.1 --processes 2 --out tuned.yaml',
        'tune --rule tally --alpha 0.2',
        'run --processes 2 --swarm other',
    ],
)
def test_a_flag_is_taken_if_anything_in_play_uses_it(check, command):
    assert check(command) == ''


@pytest.mark.parametrize('command', SIMULATING)
def test_the_unused_keys_of_a_file_are_only_named(check, tmp_path, command):
    (tmp_path / 'lab.yaml').write_text('fill: 0.6\nprocesses: 2\ntrim: 0.2\nwalk: true\n')
    assert check(f'{command} lab.yaml').splitlines() == [
        'world well_mixed does not use fill',
        'only live nodes use processes',
        'rule sprod does not use trim',
    ]
