import datetime
import subprocess

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    rows = 400
    size = random.normal(size=rows).round(3)
    town = random.choice(["Oslo", "Zürich", "a long name, with a comma"], rows)
    days = random.integers(0, 900, rows)
    table = pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, size),
            "rooms": random.integers(1, 9, rows),
            "town": pd.Series(town).where(random.random(rows) > 0.1),
            "lift": random.random(rows) < 0.5,
            "day": [datetime.date(2020, 1, 1) + datetime.timedelta(int(day)) for day in days],
            "seen": pd.to_datetime(1_600_000_000 + 9_999 * days, unit="s", utc=True),
            "price": (3 * size + (town == "Oslo") + random.normal(0, 0.1, rows)).round(3),
        }
    )
    return table.assign(seen=table["seen"].dt.tz_convert("Asia/Kolkata"))


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    """Runs the command in a folder of its own, which has a run.yaml for rows.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.yaml").write_text("data: {train: rows.csv, target: price}\ntrain: {epochs: 3}")

    def run(*words, status=0, **options):
        done = subprocess.run(["trainer", *map(str, words)], capture_output=True, **options)
        assert done.returncode == status, done.stderr.decode()
        return (done.stderr if status else done.stdout).decode()

    return run
