from overround.storage import keep, recall


def test_a_change_to_any_byte_or_to_the_length_is_seen(tmp_path):
    path = tmp_path / "kept"
    keep(path, b"forecasts")
    assert recall(path) == b"forecasts"
    whole = path.read_bytes()
    for i, byte in enumerate(whole):
        for damaged in (whole[:i], bytes(i), whole[:i] + bytes([byte ^ 1]) + whole[i + 1 :]):
            path.write_bytes(damaged)
            assert recall(path) is None
