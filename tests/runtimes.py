"""Runs what nnsim exports, under ONNX Runtime and PyTorch."""

import numpy as np
import onnx
import onnxruntime

import nnsim
from nnsim.data.passage import passage_outputs, row_passage, row_text
from nnsim.engine.reading import read
from nnsim.export.onnx_model import onnx_bytes
from nnsim.export.torch_script import torch_source


def session_of(doc):
    content = onnx_bytes(doc)
    onnx.checker.check_model(content, full_check=True)
    return onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])


def training_rows(doc):
    """As a user would give them: in the data's own units and labels."""
    table, rows = doc.data.table, np.flatnonzero(~doc.data.table.test)
    targets = np.array(table.classes)[table.targets.astype(int)] if table.classes else table.targets
    if not (sequences := table.sequences):
        return [expected(doc, row)[0] for row in rows], targets[rows].tolist()
    steps = np.array(sequences.names)[sequences.values[:, 0]] if sequences.vocabulary else sequences.values
    inputs = [steps[sequences.span(row)].tolist() for row in rows]
    inputs = list(zip(table.inputs[rows].tolist(), inputs, strict=True)) if table.image else inputs
    return inputs, [targets[sequences.span(row) if sequences.every_step else row].tolist() for row in rows]


def executed(doc, name="exported"):
    script = {"__name__": name}
    exec(torch_source(doc), script)
    return script


def expected(doc, row):
    table = doc.data.table
    if doc.has_sequences:
        values = table.sequences.values[table.sequences.span(row)]
        example = row_text(table, row) + " Zebra’s" if table.sequences.vocabulary else values.ravel().tolist()
    else:
        values = enumerate(table.inputs[row].tolist())
        example = [table.labels_of(n)[int(value)] if table.labels_of(n) else value for n, value in values]
    return example, nnsim.predict(doc, example).outputs


def check_onnx_sequences(doc):
    """Each is given twice, as a batch, and is compared at every step."""
    session, table = session_of(doc), doc.data.table
    for row in range(min(len(table), 4)):
        passage = row_passage(table, row)
        steps = (
            passage.values[:, 0].astype(np.int64) if table.sequences.vocabulary else passage.values.astype(np.float32)
        )
        given = {
            "input": steps,
            **({"picture": passage.picture.reshape(table.image).astype(np.float32)} if table.image else {}),
        }
        (outputs,) = session.run(None, {name: np.stack([values] * 2) for name, values in given.items()})
        np.testing.assert_allclose(
            outputs[1], passage_outputs(table, passage, read(doc, passage).y), rtol=1e-5, atol=1e-5
        )
