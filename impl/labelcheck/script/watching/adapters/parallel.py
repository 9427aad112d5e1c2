"""Threads, pools and compilers, which would take the user's code out of our sight."""

import ast
import multiprocessing.pool
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.process import BaseProcess
from types import CodeType, FunctionType, MethodType
from typing import Any

from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.tracing import Tracer

_HANDS_OVER = {"submit", "Thread", "delayed", "map", "starmap", "apply_async", "partial"}
_HANDS_OVER |= {"to_thread", "imap", "imap_unordered"}
_LIBRARIES = {"concurrent", "threading", "joblib", "sklearn", "multiprocessing", "functools"}
_LIBRARIES |= {"asyncio"}


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    name, library = target.name, target.library
    if library == "concurrent" and name.endswith("PoolExecutor"):
        return lambda call: ThreadPoolExecutor(
            1, "", *_initializer(call, name == "ProcessPoolExecutor")
        )
    if library == "multiprocessing" and name in ("Pool", "ThreadPool"):
        return lambda call: multiprocessing.pool.ThreadPool(1, *_initializer(call, False))
    if library == "joblib" and name == "Parallel":
        return lambda call: target.function(**call.keywords | {"n_jobs": 1})
    if name == "start" and isinstance(target.owner, threading.Thread):
        return _start
    if name == "start" and isinstance(target.owner, BaseProcess):
        return _leave
    if name in _HANDS_OVER and library in _LIBRARIES:
        return _hand_over
    return _compile if library == "numba" else None


def _initializer(call: Call, is_third: bool) -> tuple[Any, Any]:
    return call.get(1 + is_third, "initializer"), call.get(2 + is_third, "initargs") or ()


def _hand_over(call: Call) -> Any:
    """A method such as `model.fit` is watched when it is called for the script."""
    for slot in call.slots():
        if isinstance(call[slot], MethodType):
            call[slot] = call.rewatch(call[slot])
    return call.target.function(*call.arguments, **call.keywords)


def _start(call: Call) -> None:
    """Each thread counts its own steps, so that their names do not depend on who runs first."""
    thread, state, number = call.owner, call.tracer.thread, call.tracer.step(call.site, "thread")
    run = thread.run

    def numbered() -> None:
        state.number = number
        run()

    thread.run = numbered
    call.run()


def _leave(call: Call) -> None:
    call.tracer.recording.unwatched.append(
        f"the process that {call.site.place} starts cannot be watched; use a pool or a thread"
    )
    call.run()


def _compile(call: Call) -> Any:
    """Numba gets the function as it was written."""
    for slot in call.slots():
        if isinstance(function := call[slot], FunctionType) and (code := _original(call, function)):
            call[slot] = FunctionType(
                code, function.__globals__, None, function.__defaults__, function.__closure__
            )
    return call.run()


def _original(call: Call, function: FunctionType) -> CodeType | None:
    hooked = function.__code__
    waiting: list[CodeType] = [*call.tracer.notes.get(("code", hooked.co_filename), [])]
    while waiting:
        code = waiting.pop()
        if (code.co_name, code.co_firstlineno) == (hooked.co_name, hooked.co_firstlineno):
            return code
        waiting += [it for it in code.co_consts if isinstance(it, CodeType)]
    return None


def note_source(tracer: Tracer, tree: ast.Module, filename: str) -> None:
    if any(isinstance(node, ast.FunctionDef | ast.Lambda) for node in ast.walk(tree)):
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code = compile(ast.fix_missing_locations(tree), filename, "exec", flags, dont_inherit=True)
        tracer.notes.setdefault(("code", filename), []).append(code)
