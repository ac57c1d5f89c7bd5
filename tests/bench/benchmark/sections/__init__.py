"""Each section prints Markdown tables; its docstring is their caption."""

from . import (
    accuracy,
    gpu,
    jobs,
    kernels,
    large_file,
    optimizer,
    parallel,
    presets,
    rules,
    scaling,
    throughput,
    time_limits,
    waiting,
)

SECTIONS = {
    "limits": kernels.limits,
    "products": kernels.products,
    "throughput": throughput.throughput,
    "threads": throughput.threads,
    "optimizer": optimizer.optimizer,
    "jobs": jobs.jobs,
    "waiting": waiting.waiting,
    "time-limits": time_limits.time_limits,
    "reading": large_file.reading,
    "predict": large_file.predict,
    "scaling": scaling.scaling,
    "parallel": parallel.parallel,
    "rules": rules.rules,
    "presets": presets.presets,
    "gpu": gpu.gpu_steps,
    "gpu-preset": gpu.gpu_preset,
    "accuracy": accuracy.accuracy,
}
