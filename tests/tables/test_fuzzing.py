from tests.fuzzing import try_one


def test_any_bytes_give_a_table_a_spec_or_a_message(tmp_path):
    opened = [try_one(seed, tmp_path) is not None for seed in range(400)]
    assert 0.15 < sum(opened) / len(opened) < 0.85  # or the damage tests little
