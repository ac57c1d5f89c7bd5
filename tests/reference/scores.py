"""Write scores.json: scikit-learn's metrics and PyTorch's losses for fixed predictions.

python scores.py
"""

import json
from pathlib import Path

import numpy as np
import torch
from sklearn import metrics
from torch.nn import functional

ROWS = 40
RNG = np.random.default_rng(0)


def logits(width):
    # Halves, so that some scores tie.
    return torch.tensor((RNG.standard_normal((ROWS, width)) * 3).round() / 2)


def classification(classes):
    outputs, truth = logits(classes), RNG.integers(classes, size=ROWS)
    probabilities = outputs.softmax(dim=1).numpy()
    chosen = probabilities.argmax(axis=1)
    ranked = probabilities.astype(np.float32)
    areas = [metrics.roc_auc_score(truth == c, ranked[:, c]) for c in range(classes)]
    labels = torch.tensor(truth)
    return {
        "task": "classification",
        "outputs": outputs.tolist(),
        "predictions": probabilities.tolist(),
        "truth": truth[:, None].tolist(),
        "confusion": metrics.confusion_matrix(truth, chosen).tolist(),
        "metrics": {
            "accuracy": metrics.accuracy_score(truth, chosen),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, chosen),
            "macro_f1": metrics.f1_score(truth, chosen, average="macro"),
            "roc_auc": np.mean(areas),
            "log_loss": metrics.log_loss(truth, probabilities),
        },
        "losses": [
            [
                {"type": "cross_entropy", "label_smoothing": share},
                functional.cross_entropy(outputs, labels, label_smoothing=share).item(),
            ]
            for share in (0, 0.2)
        ],
    }


def multilabel():
    outputs, truth = logits(3), RNG.integers(2, size=(ROWS, 3))
    probabilities = outputs.sigmoid().numpy()
    loss = functional.binary_cross_entropy_with_logits(outputs, torch.tensor(truth * 1.0))
    return {
        "task": "multilabel",
        "outputs": outputs.tolist(),
        "predictions": probabilities.tolist(),
        "truth": truth.tolist(),
        "metrics": {
            "accuracy": metrics.accuracy_score(truth, probabilities > 0.5),
            "macro_f1": metrics.f1_score(truth, probabilities > 0.5, average="macro"),
            "roc_auc": metrics.roc_auc_score(truth, probabilities),
            "log_loss": metrics.log_loss(truth.ravel(), probabilities.ravel()),
        },
        "losses": [["binary_cross_entropy", loss.item()]],
    }


def regression():
    outputs = logits(2)
    truth = outputs + logits(2) / 2
    return {
        "task": "regression",
        "outputs": outputs.tolist(),
        "predictions": outputs.tolist(),
        "truth": truth.tolist(),
        "metrics": {
            "rmse": metrics.root_mean_squared_error(truth, outputs),
            "mae": metrics.mean_absolute_error(truth, outputs),
            "r2": metrics.r2_score(truth, outputs),
        },
        "losses": [
            ["squared", functional.mse_loss(outputs, truth).item()],
            ["absolute", functional.l1_loss(outputs, truth).item()],
            [
                {"type": "huber", "delta": 0.6},
                functional.huber_loss(outputs, truth, delta=0.6).item(),
            ],
        ],
    }


if __name__ == "__main__":
    cases = [classification(2), classification(4), multilabel(), regression()]
    text = ",\n".join(map(json.dumps, cases))
    (Path(__file__).parent / "scores.json").write_text(f"[{text}]\n")
