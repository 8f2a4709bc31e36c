import numpy as np
from PIL import Image
from support.forks import cli_json


def test_an_image_floor_validates_on_real_nodes(tmp_path):
    # Specks make the copy that each node is given a long one.
    pixels = np.random.default_rng(1).random((200, 200)) < 0.97
    pixels[:, :20] = ~pixels[:, :20]
    Image.fromarray(pixels).save(tmp_path / 'my floor.png')
    flags = ['--floor', 'my floor.png', '--robots', 4, '--evidence-rate', 1, '--seed', 1]
    result = cli_json('validate', *flags, '--runs', 1, cwd=tmp_path)
    assert (result['matching'], result['scenario']['truth']) == (1, 'white')
