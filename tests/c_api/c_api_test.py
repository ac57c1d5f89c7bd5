"""Calls the C API through ctypes, and holds it to `trainer predict`."""

import csv
import ctypes
import math
import os
import random
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_double, c_float, c_int32, c_size_t, c_void_p
from pathlib import Path

LIBRARY = ctypes.CDLL(os.environ["LIBRARY"], mode=os.RTLD_NOW)
for name in ("last_error", "input_name", "input_kind", "output_name", "task"):
    getattr(LIBRARY, f"descent_{name}").restype = c_char_p
COLUMNS = ["size", "gauge", "town", "constant", "day", "note"]
SETTINGS = """
data: {train: rows.csv, target: y, columns: {note: text}, generate: {}}
model: {hidden: [8], number_embedding: piecewise_linear}
train: {epochs: 2, folds: 2}
decision: {threshold: 0.3}
"""


def random_row(draw):
    size = round(draw.gauss(1000, 1), 3)
    return [
        math.nan if draw.random() < 0.1 else size,
        draw.choice([-999, -999, 1, 2.5, 3, 4, 5.5, 6]) + 0.0,
        draw.choice(["Oslo", " oslo", "Zürich", "", f"rare{draw.randrange(500)}"]),
        1.0,
        f"2024-0{draw.randint(1, 9)}-1{draw.randint(0, 9)}",
        f"word{draw.randrange(9)} and w{draw.randrange(40)}",
        "high" if size + draw.gauss(0, 1) > 1000 else "low",
    ]


def write_rows(path, seed):
    draw = random.Random(seed)
    rows = [random_row(draw) for _ in range(600)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*COLUMNS, "y"], *rows])
    return [row[:-1] for row in rows]


def trainer(folder, *words):
    command = [os.environ["TRAINER"], *words, "--quiet"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8")
    return list(csv.DictReader(done.stdout.splitlines()))


def predict(model, rows):
    predictor = c_void_p()
    assert LIBRARY.descent_create_predictor(model, byref(predictor)) == 0
    cells = [cell for row in rows for cell in row]
    numbers = (c_double * len(cells))(*(0 if isinstance(cell, str) else cell for cell in cells))
    texts = (c_char_p * len(cells))(*(c.encode() if isinstance(c, str) else None for c in cells))
    outputs, classes = (c_double * (2 * len(rows)))(), (c_int32 * len(rows))()
    status = LIBRARY.descent_predict(
        predictor, c_size_t(len(rows)), numbers, texts, outputs, classes
    )
    LIBRARY.descent_free_predictor(predictor)
    return LIBRARY.descent_last_error().decode() if status else (list(outputs), list(classes))


class CApiTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_rows(self.folder / "rows.csv", seed=0)
        self.rows = write_rows(self.folder / "new.csv", seed=1)
        (self.folder / "run.yaml").write_text(SETTINGS)

    def load(self, *settings):
        trainer(self.folder, "--config", "run.yaml", "--out", "run", *settings)
        content = (self.folder / "run/model.safetensors").read_bytes()
        model = c_void_p()
        self.assertEqual(
            LIBRARY.descent_load_memory(content, c_size_t(len(content)), byref(model)), 0
        )
        self.addCleanup(LIBRARY.descent_free_model, model)
        return model, trainer(self.folder, "predict", "run", "new.csv")

    def test_threads_share_a_model_and_agree_with_the_command(self):
        model, expected = self.load()
        names = [LIBRARY.descent_input_name(model, c_size_t(i)) for i in range(7)]
        self.assertEqual(names, [*(name.encode() for name in COLUMNS), None])
        self.assertEqual(LIBRARY.descent_input_kind(model, c_size_t(3)), b"ignored")
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: predict(model, self.rows), range(8)))
        outputs, classes = results[0]
        self.assertTrue(all(result == results[0] for result in results))
        for row, said, index in zip(expected, outputs[::2], classes, strict=True):
            self.assertAlmostEqual(float(row["probability_high"]), said, 6)
            self.assertEqual(row["prediction"], ["high", "low"][index])

    def test_a_matrix_of_floats_gives_the_same(self):
        model, expected = self.load("--set", "data.inputs=[size, gauge]")
        cells = [cell if isinstance(cell, float) else 0 for row in self.rows for cell in row]
        predictor, outputs = c_void_p(), (c_float * 1200)()
        LIBRARY.descent_create_predictor(model, byref(predictor))
        inputs = (c_float * len(cells))(*cells)
        self.assertEqual(
            LIBRARY.descent_predict_matrix(predictor, c_size_t(600), inputs, outputs), 0
        )
        for row, said in zip(expected, outputs[::2], strict=True):
            self.assertAlmostEqual(float(row["probability_high"]), said, 3)

    def test_a_failure_is_a_status_and_a_message(self):
        model, _ = self.load()
        self.rows[299][0] = "tall"
        self.assertRegex(predict(model, self.rows), "^row 300: column 'size'.*'tall'")
        other = c_void_p(1)
        self.assertEqual(LIBRARY.descent_load_file(b"nowhere", byref(other)), 2)
        self.assertIn(b"nowhere", LIBRARY.descent_last_error())
        self.assertIsNone(other.value)
        self.assertEqual(LIBRARY.descent_load_memory(b"junk", c_size_t(4), byref(other)), 2)
        self.assertEqual(LIBRARY.descent_create_predictor(None, byref(other)), 2)


if __name__ == "__main__":
    unittest.main()
