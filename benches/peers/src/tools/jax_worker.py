"""The network under `jax.jit`, as a worker that speaks the protocol of `worker.rs`."""

import json
import os
import sys
import time
from typing import Any

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import jax
import jax.numpy as jnp

# On one core, handing a call to another thread only adds to its time.
jax.config.update("jax_cpu_enable_async_dispatch", False)

Layers = list[tuple[jax.Array, jax.Array]]
Result = tuple[jax.Array, Layers]


def loss(layers: Layers, inputs: jax.Array, labels: jax.Array) -> jax.Array:
    outputs = inputs @ layers[0][0] + layers[0][1]
    for weights, biases in layers[1:]:
        outputs = jax.nn.relu(outputs) @ weights + biases
    return -jnp.take_along_axis(jax.nn.log_softmax(outputs), labels[:, None], axis=1).mean()


value_and_grad = jax.jit(jax.value_and_grad(loss))


def repeat_in_python(calls: int, layers: Layers, inputs: jax.Array, labels: jax.Array) -> Result:
    for _ in range(calls):
        result = value_and_grad(layers, inputs, labels)
    return result


@jax.jit
def repeat_in_xla(calls: int, layers: Layers, inputs: jax.Array, labels: jax.Array) -> Result:
    """Leaves out the cost of a call from Python, as a training loop that is compiled whole does."""

    def turn(_: jax.Array, state: tuple[Result, jax.Array]) -> tuple[Result, jax.Array]:
        # The inputs depend on the last loss, or the compiler could lift the work out of the loop.
        (last_loss, _), inputs = state
        inputs = inputs.at[0, 0].add(0.0 * last_loss)
        return value_and_grad(layers, inputs, labels), inputs

    zeros = (jnp.float32(0), jax.tree.map(jnp.zeros_like, layers))
    return jax.lax.fori_loop(0, calls, turn, (zeros, inputs))[0]


def array(message: dict[str, Any]) -> jax.Array:
    return jnp.array(message["data"], jnp.float32).reshape(message["dim"])


def send(message: object) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    repeat = {"calls": repeat_in_python, "loop": repeat_in_xla}[sys.argv[1]]
    problem = json.loads(sys.stdin.readline())
    layers = [(array(weights), array(biases)) for weights, biases in problem["layers"]]
    arguments = layers, array(problem["inputs"]), jnp.array(problem["labels"])
    send([part.ravel().tolist() for part in jax.tree.leaves(repeat(2, *arguments))])
    for calls in map(int, sys.stdin):
        start = time.process_time()
        jax.block_until_ready(repeat(calls, *arguments))
        send((time.process_time() - start) / calls)


main()
