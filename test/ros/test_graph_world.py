from support.forks import cli_json


def test_a_rewired_edge_list_validates_on_real_nodes(tmp_path):
    # Past ten robots, the order of their names is no longer that of their numbers.
    (tmp_path / 'edges.txt').write_text(''.join(f'{n // 2} {n}\n' for n in range(2, 13)))
    flags = '--graph edges.txt --pools-per-round 2 --evidence-rate 0.2 --seed 1 --runs 1'
    result = cli_json('validate', *flags.split(), '--graph-churn', 0.2, cwd=tmp_path)
    assert (result['matching'], result['scenario']['robots']) == (1, 12)
