"""A feed-forward or convolutional network as an ONNX model that works in the data's own units."""

import json

import numpy as np

from nnsim.errors import NnsimError
from nnsim.export.exportable import class_names, input_shape, output_scaling, require_exportable
from nnsim.export.onnx_graph import Graph, Node
from nnsim.export.onnx_inputs import encoded, refused
from nnsim.export.onnx_layers import forward
from nnsim.model.document import Document
from nnsim.text import listed

OPSET, IR_VERSION = 14, 7  # of ONNX 1.9, from 2021
_INPUT, _OUTPUT = "input", "output"


def onnx_bytes(document: Document) -> bytes:
    require_exportable(document)
    _require_single_step(document)
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ImportError:
        raise NnsimError("To export to ONNX, install the `onnx` package: pip install onnx") from None

    graph, outputs = _graph(document), len(document.neurons("output"))
    body = helper.make_graph(
        [helper.make_node(node.operator, node.inputs, [node.output], **node.attributes) for node in graph.nodes],
        "network",
        [helper.make_tensor_value_info(_INPUT, TensorProto.FLOAT, ["batch", *input_shape(document)])],
        [helper.make_tensor_value_info(_OUTPUT, TensorProto.FLOAT, ["batch", outputs])],
        [numpy_helper.from_array(values, name) for name, values in graph.constants.items()],
    )
    model = helper.make_model(
        body, producer_name="nnsim", ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)]
    )
    helper.set_model_props(model, _metadata(document))
    content: bytes = model.SerializeToString()
    return content


def _require_single_step(document: Document) -> None:
    advice = "Export to PyTorch instead."
    for connection in (c for c in document.connections if c.delay and c.wired.any()):
        source, target = document.ends(connection)
        rows, columns = connection.wired.nonzero()
        wire = f"{source.neurons[rows[0]].name} → {target.neurons[columns[0]].name}"
        raise NnsimError(f"The wire {wire} is delayed, which the ONNX export cannot hold. {advice}")
    if document.unfolds:
        inputs = listed([neuron.name for neuron in document.neurons("input")])
        raise NnsimError(f"The inputs ({inputs}) take sequences, which the ONNX export cannot hold. {advice}")


def _graph(document: Document) -> Graph:
    graph = Graph(document.training.precision)
    rows = graph.add("Flatten", _INPUT) if len(input_shape(document)) > 1 else _INPUT
    y = forward(graph, document, encoded(graph, document, rows))
    if scaling := output_scaling(document):
        y = graph.arithmetic("Add", graph.arithmetic("Mul", y, scaling.spread), scaling.centre)
    choice = refused(graph, document.data.table, rows), graph.constant(np.nan, np.float32), graph.cast(y, "float32")
    graph.nodes.append(Node("Where", choice, _OUTPUT, {}))
    return graph


def _metadata(document: Document) -> dict[str, str]:
    table = document.data.table
    lists = {
        "input_names": table.input_names,
        "output_names": [neuron.name for neuron in document.neurons("output")],
        "class_names": class_names(document),
        "categories": table.categories,
    }
    return {"title": document.title} | {key: json.dumps(names, ensure_ascii=False) for key, names in lists.items()}
