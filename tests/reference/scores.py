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


def calibration_error(truth, probabilities):
    """Over ten bins of one width."""
    bins = np.minimum((probabilities * 10).astype(int), 9)
    return np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth)


def decisions(truth, chosen, average):
    found = metrics.precision_recall_fscore_support(truth, chosen, average=average, zero_division=0)
    return dict(zip(("precision", "recall", "f1"), found[:3], strict=True))


def classification(classes):
    outputs, truth = logits(classes), RNG.integers(classes, size=ROWS)
    probabilities = outputs.softmax(dim=1).numpy()
    chosen = probabilities.argmax(axis=1)
    ranked = probabilities.astype(np.float32)
    areas = [metrics.roc_auc_score(truth == c, ranked[:, c]) for c in range(classes)]
    precisions = [metrics.average_precision_score(truth == c, ranked[:, c]) for c in range(classes)]
    is_binary = classes == 2
    confidence = (
        (truth, probabilities[:, 1]) if is_binary else (truth == chosen, probabilities.max(1))
    )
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
            "average_precision": precisions[1] if is_binary else np.mean(precisions),
            **decisions(truth, chosen, "binary" if is_binary else "macro"),
            "brier": metrics.brier_score_loss(truth, probabilities),
            "calibration_error": calibration_error(*confidence),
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
            "average_precision": metrics.average_precision_score(truth, probabilities),
            **decisions(truth, probabilities > 0.5, "macro"),
            "brier": metrics.brier_score_loss(truth.ravel(), probabilities.ravel()),
            "calibration_error": calibration_error(truth.ravel(), probabilities.ravel()),
        },
        "losses": [["binary_cross_entropy", loss.item()]],
    }


def regression():
    outputs = logits(2)
    truth = (outputs + logits(2) / 2).clamp(min=0)
    amounts = truth.ravel(), outputs.exp().ravel()
    levels = [0.2, 0.7]
    pinballs = [
        metrics.mean_pinball_loss(truth[:, 0], outputs[:, i], alpha=levels[i]) for i in (0, 1)
    ]
    return {
        "task": "regression",
        "outputs": outputs.tolist(),
        "predictions": outputs.tolist(),
        "truth": truth.tolist(),
        "metrics": {
            "rmse": metrics.root_mean_squared_error(truth, outputs),
            "mae": metrics.mean_absolute_error(truth, outputs),
            "r2": metrics.r2_score(truth, outputs),
            "rmsle": metrics.root_mean_squared_log_error(truth, outputs.clamp(min=0)),
        },
        "losses": [
            ["squared", functional.mse_loss(outputs, truth).item()],
            ["absolute", functional.l1_loss(outputs, truth).item()],
            [
                {"type": "huber", "delta": 0.6},
                functional.huber_loss(outputs, truth, delta=0.6).item(),
            ],
            ["poisson", metrics.mean_poisson_deviance(*amounts)],
            [{"type": "tweedie", "power": 1.3}, metrics.mean_tweedie_deviance(*amounts, power=1.3)],
            [{"type": "quantile", "quantiles": levels}, np.mean(pinballs)],
        ],
    }


if __name__ == "__main__":
    cases = [classification(2), classification(4), multilabel(), regression()]
    text = ",\n".join(map(json.dumps, cases))
    (Path(__file__).parent / "scores.json").write_text(f"[{text}]\n")
