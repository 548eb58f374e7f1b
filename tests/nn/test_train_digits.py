import pytest

from examples import train_digits


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_network_learns_over_95_percent_of_held_out_digits(dtype, device):
    assert train_digits.train(dtype, device) > 0.95


def test_the_script_shows_progress_and_prints_both_accuracies(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["train_digits.py", "--epochs", "1"])
    train_digits.main()
    printed = capsys.readouterr()
    assert printed.out.count("held-out digits") == 2
    assert "loss=" in printed.err
