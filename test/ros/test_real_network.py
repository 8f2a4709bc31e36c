import pytest
from support.radio_lab import require_namespaces, run_lab


@pytest.mark.slow
def test_real_dds_survives_loss_a_partition_and_crashes():
    require_namespaces()
    steps = run_lab('coordinator', ['loss', 'partition', 'crashes'])
    assert list(steps) == ['connect', 'majority decides', 'all decide', 'recover', 'all live']
