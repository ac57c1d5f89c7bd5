"""WORKLOAD ROWS: prints the seconds of the best epoch, compiled whole, on data in memory."""

import sys
import time
from itertools import pairwise

import jax
import jax.numpy as jnp
import optax

from ..workloads import EPOCHS, WORKLOADS

WORKLOAD = WORKLOADS[sys.argv[1]]._replace(rows=int(sys.argv[2]))
ADAM = optax.adam(1e-3)


def loss(layers, inputs, labels):
    for weight, bias in layers[:-1]:
        inputs = jax.nn.relu(inputs @ weight + bias)
    weight, bias = layers[-1]
    return optax.softmax_cross_entropy_with_integer_labels(inputs @ weight + bias, labels).mean()


@jax.jit
def epoch(carry, key, inputs, labels):
    def step(carry, rows):
        layers, state = carry
        updates, state = ADAM.update(jax.grad(loss)(layers, inputs[rows], labels[rows]), state)
        return (optax.apply_updates(layers, updates), state), None

    batches = jax.random.permutation(key, WORKLOAD.rows).reshape(-1, WORKLOAD.batch)
    return jax.lax.scan(step, carry, batches)[0]


def main() -> None:
    inputs, labels = map(jnp.asarray, WORKLOAD.make_data())
    key = jax.random.key(0)
    layers = [
        (jax.random.normal(key, (fan_in, fan_out)) * fan_in**-0.5, jnp.zeros(fan_out))
        for fan_in, fan_out in pairwise(WORKLOAD.widths)
    ]
    carry = (layers, ADAM.init(layers))
    seconds = []
    for shuffle in list(jax.random.split(key, EPOCHS)):
        start = time.perf_counter()
        carry = jax.block_until_ready(epoch(carry, shuffle, inputs, labels))
        seconds.append(time.perf_counter() - start)
    print(min(seconds[1:]))


main()
