"""The one kind of network that learned motion matching needs, in torch and as ONNX."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from .model_folder import OPSET

_IR_VERSION = 8  # the one that came with the opset, so that older runtimes read the files


class Spread(NamedTuple):
    """The middle of some rows, and how far they stray from it."""

    mean: Tensor
    scale: Tensor

    @classmethod
    def of(cls, rows: Tensor, least: float) -> "Spread":
        return cls(rows.mean(dim=0), rows.std(dim=0).clamp(min=least))


class Network(nn.Module):
    """Dense layers with ELU between them. It takes and gives metres and seconds, and normalises inside."""

    def __init__(self, inputs: Spread, hidden: Sequence[int], outputs: Spread) -> None:
        super().__init__()
        self.inputs = inputs
        self.outputs = outputs
        self.layers = [nn.Linear(*pair) for pair in pairwise([len(inputs.mean), *hidden, len(outputs.mean)])]
        self.stack = nn.Sequential(*[part for layer in self.layers for part in (layer, nn.ELU())][:-1])

    def forward(self, rows: Tensor) -> Tensor:
        return self.stack((rows - self.inputs.mean) / self.inputs.scale) * self.outputs.scale + self.outputs.mean

    def as_onnx(self, name: str) -> bytes:
        """Written directly, since torch's exporter would need a further package for so plain a graph."""
        steps: list[tuple[str, list[Tensor]]] = [("Sub", [self.inputs.mean]), ("Div", [self.inputs.scale])]
        for layer in self.layers:
            steps += [("Gemm", [layer.weight.T, layer.bias]), ("Elu", [])]
        steps[-1:] = [("Mul", [self.outputs.scale]), ("Add", [self.outputs.mean])]
        wires = ["input", *(f"step{number}" for number in range(1, len(steps))), "output"]
        nodes = []
        constants = []
        for (operation, tensors), (before, after) in zip(steps, pairwise(wires), strict=True):
            own = [numpy_helper.from_array(tensor.detach().numpy(), f"{after}_{k}") for k, tensor in enumerate(tensors)]
            nodes.append(helper.make_node(operation, [before, *(constant.name for constant in own)], [after]))
            constants += own
        takes, gives = (
            [helper.make_tensor_value_info(wire, onnx.TensorProto.FLOAT, ["rows", len(spread.mean)])]
            for wire, spread in (("input", self.inputs), ("output", self.outputs))
        )
        graph = helper.make_graph(nodes, name, takes, gives, constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=_IR_VERSION)
        onnx.checker.check_model(model)
        return bytes(model.SerializeToString())


def as_tensor(values: object) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
