"""A document's learning rule and settings, as a PyTorch training loop."""

from nnsim.export.exportable import activation_groups
from nnsim.export.python_text import arrays_literal, block, columns_of, docstring
from nnsim.export.torch_module import ModuleSource
from nnsim.model.document import Document
from nnsim.model.flat import unflatten

_MASK = """for name, parameter in model.named_parameters():
    if name in LEARNED and parameter.grad is not None:
        parameter.grad *= tensor(LEARNED[name])"""


def training_functions(document: Document, masked: bool) -> list[str]:
    if document.training.by_gradient:
        return [_loss(document), _optimiser(document), _descent(document, masked)]
    return [_perceptron(document, masked)]


def _loss(document: Document) -> str:
    outputs, loss = document.neurons("output"), document.training.loss
    if loss == "cross_entropy":
        terms = []
        for activation, places in activation_groups(outputs).items():
            a, t = (columns_of(name, places, len(outputs)) for name in "at")
            log_odds = activation.kind.log_odds
            function = "cross_entropy" if log_odds is None else "binary_cross_entropy_with_logits"
            terms.append(f'F.{function}({"" if log_odds in (None, 1) else f"{log_odds} * "}{a}, {t}, reduction="sum")')
        total = " + ".join(terms)
    else:
        total = "((activate(a) - t) ** 2).sum()" + {"squared": "", "half_squared": " / 2"}[loss]
    return block("def summed_loss(a, t):", f"return {total}")


def progress_so_far(document: Document) -> str:
    """The epochs made, and what the optimiser remembers, under PyTorch's names."""
    lines, moments = [f"epochs_done = {document.progress.epoch}"], document.progress.memory.moments
    if document.training.by_gradient and moments:
        names = {"sgd": {"momentum_buffer": -1}, "adam": {"exp_avg": 1, "exp_avg_sq": 1}}[document.training.optimizer]
        for (name, sign), moment in zip(names.items(), moments, strict=True):
            blocks = [each.copy() for each in document.blocks]
            for each, values in zip(blocks, unflatten(document, sign * moment), strict=True):
                each["value"] = values
            arrays = ModuleSource(document.with_blocks(blocks)).weights
            lines.append(f"MEMORY[{name!r}] = {arrays_literal(arrays)}")
        lines.insert(1, "MEMORY = {}")
    return "\n".join(lines)


def _optimiser(document: Document) -> str:
    settings, memory = document.training, document.progress.memory
    kind = {"sgd": f"SGD(model.parameters(), momentum={settings.momentum})", "adam": "Adam(model.parameters())"}
    steps = f' | {{"step": tensor({memory.steps})}}' if settings.optimizer == "adam" else ""
    recall = block(
        "for name, parameter in model.named_parameters():",
        f"optimiser.state[parameter] = {{key: tensor(each[name]).clone() for key, each in MEMORY.items()}}{steps}",
    )
    return block(
        "def resumed_optimiser():",
        f"optimiser = torch.optim.{kind[settings.optimizer]}",
        *([recall] if memory.moments else []),
        "return optimiser",
    )


def _descent(document: Document, masked: bool) -> str:
    settings = document.training
    penalties = [f"{settings.l1} * w.abs().sum()"] * bool(settings.l1)
    penalties += [f"{settings.l2} * (w**2).sum() / 2"] * bool(settings.l2)
    update = [
        "loss = summed_loss(a, t)",
        "total += loss.item()",
        *["loss = loss / len(batch)"] * (settings.reduction == "mean"),
    ]
    if penalties:
        update += [
            'weights = [w for name, w in model.named_parameters() if name.endswith("weight")]',
            f"loss = loss + sum({' + '.join(penalties)} for w in weights)",
        ]
    update += ["optimiser.zero_grad()", "loss.backward()", *[_MASK] * masked]
    if settings.clip:
        update.append(f"nn.utils.clip_grad_norm_(model.parameters(), {settings.clip})")
    rate = _rate(document)
    if settings.optimizer == "sgd" and settings.momentum:
        scaling = block(
            "for parameter in model.parameters():", block("if parameter.grad is not None:", f"parameter.grad *= {rate}")
        )
        update += ["# The momentum carries on the last change, so the rate goes into the gradient.", scaling]
        rate = "1"
    notes = ["Each call starts a new epoch."]
    notes += ["Unlike nnsim, it does not shift the pictures."] * bool(settings.shift and document.picture)
    return _train(
        document,
        docstring("Goes on with gradient descent.", _what_it_takes(document), *notes),
        [f'optimiser.param_groups[0]["lr"] = {rate}'],
        [*update, "optimiser.step()"],
        'print(f"epoch {epochs_done}: loss {total / len(inputs):.6g}")',
    )


def _perceptron(document: Document, masked: bool) -> str:
    errors = ["errors = t - activate(a)"]
    if document.training.rule == "perceptron_margin":
        errors = ["signs = torch.where(t > 0, 1.0, -1.0)", "errors = signs * (signs * a.round(decimals=9) <= 0)"]
    update = [
        *errors,
        "total += errors.any(dim=1).sum().item()",
        "model.zero_grad()",
        "(errors * a).sum().backward()  # the slope of a against a weight is its input, so this gives error * input",
        *[_MASK] * masked,
        "for parameter in model.parameters():",
        "    if parameter.grad is not None:",
        f"        moved = (parameter.data + {_rate(document)} * parameter.grad).round(decimals=12)",
        "        parameter.data = torch.where(parameter.grad != 0, moved, parameter.data)",
    ]
    summary = docstring("Goes on with the perceptron rule: w += rate * error * input.", _what_it_takes(document))
    return _train(document, summary, [], update, 'print(f"epoch {epochs_done}: mistakes {total}")')


def _rate(document: Document) -> str:
    """As `Training.rate_in`, going on from the document's epoch."""
    if document.training.schedule == "constant":
        return "rate"
    share = f"min(epochs_done / {document.training.epochs}, 1)"
    return f"rate * max(0.02, (1 + math.cos(math.pi * {share})) / 2)"


def _what_it_takes(document: Document) -> str:
    table = document.data.table
    if table.sequences is None:
        return "It takes a row in the data's own units and labels for each example, and a target for each."
    example = "a picture and its words" if table.image else "a sequence"
    return f"Each input is {example}, with a target for {'every' if table.sequences.every_step else 'its last'} step."


def _train(document: Document, summary: str, each_epoch: list[str], update: list[str], report: str) -> str:
    settings, table = document.training, document.data.table
    set_up = ["global epochs_done"]
    if table.sequences is None:
        set_up.append("inputs, targets = encode(inputs), encode_targets(targets)")
        present = ["a, t = model(inputs[batch]), targets[batch]"]
    else:
        given = "encode_picture(inputs[row][0]), encode(inputs[row][1])" if table.image else "encode(inputs[row])"
        wanted = "flat(targets[row])[0] - flat(inputs[row])[-1]" if table.sequences.by_changes else "targets[row]"
        present = [
            f"a = torch.cat([model({given}){'' if table.sequences.every_step else '[-1:]'} for row in batch])",
            f"t = torch.cat([encode_targets({wanted}) for row in batch])",
        ]
    order = f"torch.{'randperm' if settings.shuffle else 'arange'}(len(inputs))"
    batches = f"{order}.split({'len(inputs)' if settings.batch == 'all' else settings.batch})"
    return block(
        f"def train(inputs, targets, epochs=1, rate={settings.learning_rate}):",
        summary,
        *set_up,
        block(
            "for _ in range(epochs):",
            *each_epoch,
            "total = 0",
            block(f"for batch in {batches}:", *present, *update),
            "epochs_done += 1",
            report,
        ),
    )
