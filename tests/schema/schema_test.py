"""`trainer schema` beside an independent validator, and the page that is written from it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import reference
from jsonschema import Draft7Validator
from ruamel.yaml import YAML  # YAML 1.2, as editors read it: 1e-3 is a number.

ROOT = Path(__file__).resolve().parents[2]
TRAINER = os.environ["TRAINER"]
BASE = f"""
data: {{train: "{ROOT}/datasets/penguins.csv", target: species}}
optimizer: {{type: sgd, momentum: 0.9}}
train: {{epochs: 1}}
"""

# Each of these is stacked on BASE. The trainer and the schema must agree on it.
RIGHT = """
preset: tabular
preset: None
optimizer: adam
optimizer: AdamW
optimizer: null
optimizer: {learning_rate: 1e-3, nesterov: yes}
optimizer: {type: ADAM, beta1: 0.8, momentum: null}
optimizer: {type: null, epsilon: 1e-7}
optimizer: {class_name: Adam, module: keras.optimizers, config: {beta_1: 0.8, clipnorm: 1}}
optimizer: {className: Momentum, config: {learningRate: 0.1, momentum: 0.9}}
schedule: none
schedule: {type: multistep, milestones: [10, 20], warmup_steps: 5}
constraint: non_negative
constraint: [{type: clip_norm, threshold: 1}, unit_norm]
params: {match: "*.bias", lr_mult: 2}
params: [{match: "output.*", optimizer: lion, regularizer: {type: none}, init: he}]
params: [{match: "*", optimizer: {class_name: RMSprop, config: {centered: true}}}]
model: {hidden: 8, activation: GELU, dropout: null}
model: {hidden: []}
data: {validation: none, missing: [-200, "?"], header: auto, rename: {sex: {male: m}}}
data: {class_weights: {Adelie: 2}, cache: false, ignore: year}
train: {threads: auto, batch_size: 1e2, early_stopping: none, folds: 3}
expect: {validation_accuracy: {min: 0.9}, validation_loss: null}
sweep: {parameters: {model.hidden: [[4], [8]], optimizer: {momentum: {uniform: [0, 0.9]}}}}
"""
WRONG = """
optimiser: adam
preset: tabula
optimizer: adamz
optimizer: {type: adamz}
optimizer: {type: adam, momentum: 0.9}
optimizer: {type: Adam, learning_rat: 0.1}
optimizer: {learning_rat: 0.1}
optimizer: {momentum: 0.5, beta1: 0.5}
optimizer: {learning_rate: "1e-3"}
optimizer: {momentum: 1}
optimizer: {class_name: Adam, config: {beta_3: 0.8}}
optimizer: {class_name: Adam, learning_rate: 0.1}
optimizer: {className: Nothing}
schedule: {type: none, warmup_steps: 5}
constraint: [{type: clip_norm, treshold: 1}]
params: [{match: "*", lr_mul: 2}]
params: [null]
model: {hidden: [8, 0]}
model: {hidden: [1.5]}
model: {activation: rleu}
data: {validation: 1}
data: {class_weights: {Adelie: -1}}
train: {shuffle: maybe}
train: {early_stopping: {patients: 3}}
expect: {validation_accuracy: {minimum: 0.9}}
sweep: {parameters: {model.dropout: {uniform: [0]}}}
"""


class SchemaTest(unittest.TestCase):
    def setUp(self):
        self.schema = reference.load_schema(TRAINER)
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "base.yaml").write_text(BASE)

    def faults(self, file):
        config = YAML(typ="safe", pure=True).load(file)
        return [error.message for error in Draft7Validator(self.schema).iter_errors(config)]

    def try_setting(self, setting, *flags):
        file = self.folder / "run.yaml"
        file.write_text(f"extends: base.yaml\n{setting}\n")
        command = [TRAINER, "--config", file, *flags]
        return subprocess.run(command, capture_output=True, text=True), self.faults(file)

    def test_is_a_schema(self):
        Draft7Validator.check_schema(self.schema)

    def test_accepts_the_examples(self):
        examples = list((ROOT / "configs").rglob("*.yaml"))
        self.assertTrue(examples)
        for example in examples:
            self.assertEqual(self.faults(example), [], example)

    def test_accepts_resolved_configs(self):
        run = self.folder / "run"
        for setting in ("seed: 1", "preset: tabular"):
            finished, _ = self.try_setting(setting, "--out", run, "--overwrite")
            self.assertEqual(finished.returncode, 0, finished.stderr)
            for resolved in [run / "config.yaml", *run.glob("folds/*/config.yaml")]:
                self.assertEqual(self.faults(resolved), [], resolved)

    def test_accepts_what_the_trainer_accepts(self):
        for setting in RIGHT.strip().splitlines():
            with self.subTest(setting):
                finished, faults = self.try_setting(setting, "--dry-run")
                self.assertEqual(finished.returncode, 0, finished.stderr)
                self.assertEqual(faults, [])

    def test_refuses_what_the_trainer_refuses(self):
        for setting in WRONG.strip().splitlines():
            with self.subTest(setting):
                finished, faults = self.try_setting(setting, "--dry-run")
                self.assertEqual(finished.returncode, 2)
                self.assertNotEqual(faults, [])

    def test_reference_page_is_current(self):
        self.assertEqual(
            reference.PAGE.read_text(encoding="utf-8"),
            reference.current_page(self.schema),
            "run ./bootstrap reference",
        )


if __name__ == "__main__":
    unittest.main()
