"""PyTorch and Keras."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from labelcheck.script.records import NO_ROWS, Site
from labelcheck.script.tables import as_array, find, is_table, row_hashes
from labelcheck.script.watching.adapters import estimators, metrics
from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.locating import Operand, selection
from labelcheck.script.watching.tracing import Tracer
from labelspec.kinds.script import FitEvent


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    if target.name == "evaluate" and target.is_of("keras", "tf_keras"):
        return _evaluate
    if not (torch := sys.modules.get("torch")) or not hasattr(torch, "nn"):
        return None
    if target.name == "backward" and isinstance(target.owner, torch.Tensor):
        return _backward
    is_function = target.module == "torch.nn.functional" and target.name.endswith(
        ("loss", "entropy")
    )
    if is_function or (target.module == "torch.nn.modules.loss" and target.name == "__call__"):
        return _loss
    is_network = isinstance(target.owner, torch.nn.Module) and target.name in (
        "__call__",
        "forward",
    )
    return _forward if is_network and next(target.owner.parameters(), None) is not None else None


def _evaluate(call: Call) -> Any:
    features, labels = call.slot(0, "x"), call.slot(1, "y")
    if features is None or labels is None:
        return call.run()
    predicted = call.rewatch(call.owner.predict)(call[features], verbose=0)
    return metrics.record_score(call, labels, predicted, "evaluate", None, call.run)


def _forward(call: Call) -> Any:
    slot = call.slot(0, "x", "input")
    given = None if slot is None else call.tracer.given(call.site, call[slot], "predicted")[1]
    call.target.function = call.target.function.__call__  # Its layers are no models of their own.
    result = estimators.record_prediction(call, call.owner, given, call.run())
    call.tracer.notes["network", next(reversed(call.tracer.recording.predicts))] = call.owner
    return result


def _loss(call: Call) -> Any:
    predicted, labels = call.get(0, "input"), call.slot(1, "target")
    if labels is None or not call.tracer.tags.get(predicted):
        return call.run()
    if predicted.requires_grad:  # Until `backward` is called, it may yet be a score.
        call[labels], truth = call.tracer.given(call.site, call[labels], "labels")
        step = metrics.emit(call.tracer, call.site, "loss", truth, predicted)
        return metrics.reported(call.tracer, step, call.run())
    return metrics.record_score(call, labels, predicted, "loss", None, call.run)


def _backward(call: Call) -> Any:
    """The predictions behind a loss were made in order to fit their rows."""
    tracer, recording = call.tracer, call.tracer.recording
    found = tracer.tags.get(call.owner)
    for step in found.node.all_predicts if found else ():
        if (network := tracer.notes.pop(("network", step), None)) is None:
            continue
        predict, labels = recording.predicts[step], []
        for score in [*recording.scores.values()][-5:]:
            if step in score.predicts:
                labels.append(recording.scores.pop(score.step).labels)
        before = tracer.tags.get(network)
        fits = before.node.fits if before else ()
        seen = tracer.notes.get(("seen", fits[:1]), NO_ROWS)
        if np.isin(predict.rows, seen).all():
            continue  # A later epoch adds no rows.
        steps = (*predict.inputs, *labels[:1])
        inputs = [recording.nodes[it] for it in (*steps, *fits[-1:])]
        node = tracer.add(call.site, inputs, "fit", rows=predict.rows)
        node.fits, model = (*fits, node.step), type(network).__name__
        recording.fits[node.step] = FitEvent(
            node.step, call.site.place, predict.rows, model, model, steps
        )
        tracer.notes["seen", node.fits[:1]] = np.union1d(seen, predict.rows)
        tracer.tags.set(network, node)
    return call.run()


def batches(tracer: Tracer, site: Site, items: Iterable[Any]) -> Iterable[Any]:
    """A data loader's batches are traced to its tables."""
    found = tracer.tags.get(items) if "torch" in sys.modules else None
    if not found or type(items).__name__ not in ("DataLoader", "enumerate", "tqdm"):
        return items
    sources = [
        node
        for node in tracer.recording.ancestors([found.node.step])
        if node.site.name == "DataLoader"
    ]
    tensors = tracer.notes.get(("loader", sources[-1].step)) if sources else None
    return _traced_batches(tracer, site, items, tensors) if tensors else items


def note_loader(tracer: Tracer, site: Site, loader: Any) -> None:
    found = tracer.tags.get(loader)
    if site.name != "DataLoader" or not found:
        return
    dataset = loader.dataset
    while hasattr(dataset, "dataset"):  # A subset.
        dataset = dataset.dataset
    tensors = [it for it in tracer.operands([*vars(dataset).items()]) if it.node.is_table]
    tracer.notes["loader", found.node.step] = tensors, [row_hashes(it.table) for it in tensors]


def _traced_batches(
    tracer: Tracer, site: Site, items: Iterable[Any], tensors: tuple[list[Operand], list[Any]]
) -> Iterator[Any]:
    for item in items:
        parts = [*_tensors_in(item)]
        if parts and len(parts) <= len(tensors[0]):
            keys = [
                (row_hashes(as_array(part)), it)
                for part, it in zip(parts, tensors[1], strict=False)
            ]
            positions = find(*(np.sum(side, axis=0) for side in zip(*keys, strict=True)))
            positions = positions if (positions >= 0).all() else find(*keys[0])
            for part, source in zip(parts, tensors[0], strict=False):
                if (positions >= 0).all():
                    location = selection(source, positions)._replace(positions=None)
                    tracer.table(site, part, [source], location, "batch")
        yield item


def _tensors_in(item: Any) -> Iterator[Any]:
    if is_table(item):
        yield item
    elif isinstance(item, list | tuple | dict):
        for part in item.values() if isinstance(item, dict) else item:
            yield from _tensors_in(part)
